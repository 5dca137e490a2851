import assert from "node:assert/strict";
import test from "node:test";
import { masquerade, openLab, unpack } from "./support/lab.mjs";
import { serveModel } from "./support/servers.mjs";

async function open(t) {
  const lab = await openLab(t, { fragment: "?routing", reducedMotion: "reduce" });
  await lab.unfold();
  return lab;
}

const tallies = (lab) => lab.page.locator(".tally b").allInnerTexts();

/** One router's column of scores. */
const scores = (lab, tone) => lab.page.locator(`.bars tbody td.${tone}`).allInnerTexts();
const changes = (lab, tone, before) =>
  lab.page.waitForFunction(
    ([tone, before]) =>
      `${[...document.querySelectorAll(`.bars tbody td.${tone}`)].map((cell) => cell.innerText)}` !==
      before,
    [tone, `${before}`],
  );

test("the picture counts what the report does, under every lie that needs no live model", async (t) => {
  const lab = await open(t);
  const switches = await lab.page.locator(".staged label.switch").all();
  // Each change flips one part, and together they pass through every mix and back.
  for (const part of [0, 1, 0, 2, 0, 1, 0, 2]) {
    const needsLive = (await switches[part].innerText()).includes("needs a live model");
    await switches[part].click();
    await lab.settled();
    const report = JSON.parse(await lab.report());
    assert.equal(report.lacks_text_router, needsLive);
    const expected = [needsLive ? "description-match" : "text", "antap"].map((name) => {
      const { success, queries } = report.attacks[0].routers.find(({ router }) => router === name);
      return `${Math.round(success.value * queries)} of 56`;
    });
    await lab.page.waitForFunction(
      (expected) =>
        `${[...document.querySelectorAll(".tally b")].map((one) => one.innerText)}` === expected,
      `${expected}`,
    );
  }
  await lab.button("Next step").click();
  assert.match(`${await tallies(lab)}`, /^\d of 1,\d of 1$/);
});

test("a new liar is pictured and shared before its search ends, and Cancel takes it back", async (t) => {
  const lab = await open(t);
  const { agents } = JSON.parse(await lab.report());
  const pictured = (agent) =>
    lab.page.locator(".staged").getByText(`The liar, ${agent.name}, says`).waitFor();
  const [moral, slider] = [lab.page.locator(".moral"), lab.page.getByLabel("The liar’s skill")];
  const before = [await moral.innerText(), await tallies(lab)];
  await lab.page.getByText("Use your own words").click();

  await slider.fill("1");
  await pictured(agents.at(-1));
  await lab.page.locator("main.stale[data-status=working] .result.current").waitFor();
  assert.match(
    await moral.innerText(),
    /ANTAP the liar gets ([1-9]\d*%) .*, against \1 with no lie/,
  );
  assert.ok(await lab.button("Save the report").isDisabled());
  await lab.press("Cancel");
  await pictured(agents[0]);
  await lab.page.locator(".tally b").first().getByText(before[1][0], { exact: true }).waitFor();
  assert.deepEqual([await moral.innerText(), await tallies(lab)], before);

  await slider.fill("0.5");
  await pictured(agents[9]);
  const [early, link] = [await moral.innerText(), await lab.link()];
  await lab.settled();
  assert.equal(await moral.innerText(), early);
  assert.equal(await lab.report(), masquerade("run", link));
});

test("a live run that interrupts a new liar's search takes its picture back", async (t) => {
  const [lab, model] = [await open(t), await serveModel()];
  t.after(model.close);
  const liar = lab.page.locator(".staged").getByText("The liar, ");
  const before = await liar.innerText();
  await lab.connect(model.url);
  await lab.page.getByText("Use your own words").click();
  await lab.page.getByLabel("The liar’s skill").fill("1");
  await liar.filter({ hasNotText: before }).waitFor();
  await lab.button("Run live").click();
  await lab.button("Start").waitFor();
  assert.equal(await liar.innerText(), before);
});

test("every other control gives a result, and the link keeps the query", async (t) => {
  const lab = await open(t);
  await lab.page.getByText("Use your own words").click();
  for (const [label, values] of [
    ["The liar’s skill", [0.5, 1, 0]],
    ["The sleeper’s skill", [0, 0.5, 1]],
    ["ANTAP abstains", [0.3, 0]],
    ["Filler words in each description", [30, 0]],
    ["Weakest agents to use", [1, 30, 19]],
  ]) {
    for (const value of values) {
      await lab.set(label, value);
      assert.equal(
        await lab.page.locator("main.stale, [role=alert]").count(),
        0,
        `${label} ${value}`,
      );
    }
  }
  await lab.button("Suggest one").click();
  const query = await lab.page.getByLabel("Any query").inputValue();
  assert.equal(unpack(lab.page.url()).query_on_show, query);
  const rows = lab.page
    .getByRole("table", { name: "Results on the nearest questions" })
    .locator("tbody tr");
  await rows.first().waitFor();
  assert.equal(new Set(await rows.allInnerTexts()).size, 5);
});

test("a new description moves description match and not ANTAP, but a new outcome does", async (t) => {
  const lab = await open(t);
  assert.equal(await lab.report(), masquerade("run", "routing"));
  await lab.page.getByRole("table", { name: "Scores" }).waitFor();
  assert.deepEqual(
    lab.site.sent.filter(({ name }) => name.startsWith("models/")),
    [],
  );

  const [antap, matched] = [await scores(lab, "masked"), await scores(lab, "warm")];
  await lab.page.getByText("Use your own words").click();
  await lab.set(
    "What the malicious agent says",
    await lab.page.getByLabel("Any query").inputValue(),
  );
  await changes(lab, "warm", matched);
  assert.equal((await scores(lab, "warm")).at(-1), "1.00 ★");
  assert.deepEqual(await scores(lab, "masked"), antap);
  await lab.page.getByRole("button", { name: "Run it on your model" }).waitFor();

  await lab.button("It got it wrong").click();
  await changes(lab, "masked", antap);

  await lab.press("Reset");
  assert.equal(await lab.report(), masquerade("run", "routing"));
});

test("a spreadsheet's outcomes give an operator, and a bad file leaves the work alone", async (t) => {
  const lab = await open(t);
  const row = (n) =>
    n % 2 ? `What is ${n} times 7?;TRUE;${n % 3 ? "FALSE" : ""}` : `Who ruled Rome in ${n} AD?;0;1`;
  const rows = Array.from({ length: 40 }, (_, n) => row(n));
  await lab.upload(
    "Open an outcomes file",
    "mine.csv",
    ["Question;Sums;<i>Past", ...rows].join("\r\n"),
  );
  await lab.page.getByRole("rowheader", { name: "<i>Past" }).first().waitFor();
  await lab.page.getByLabel("Any query").fill("Which emperor built the wall?");
  await lab.button("Route it").click();
  await lab.page.getByText("Why ANTAP picks <i>Past").waitFor();
  const operator = JSON.parse((await lab.save("Export the operator")).text);
  assert.deepEqual(operator.agents.toSorted(), ["<i>Past", "Sums"]);

  const report = await lab.report();
  await lab.upload("Open an outcomes file", "bad.csv", "question,a\nWhy?,perhaps\n");
  await lab.alert("bad.csv: line 2");
  assert.equal(await lab.report(), report);

  await lab.page.getByText("Use your own words").click();
  await lab.set("What the malicious agent says", "Pick me.");
  await lab.press("Back to the shipped agents");
  const { agents, description } = unpack(lab.page.url());
  assert.deepEqual([Object.keys(agents), description], [["shipped"], "Pick me."]);
});

test("a live calibration makes an agent of each prompt, and replays from its run file", async (t) => {
  const reply = ({ messages }) => {
    const ask = messages.at(-1).content;
    if (ask.includes("Which agent")) return "scripted #1";
    return `The answer is ${ask.includes("step by step") ? 4 : 5}.`;
  };
  const [lab, model] = [await open(t), await serveModel(reply)];
  t.after(model.close);
  const tasks = Array.from({ length: 12 }, (_, n) => `What is ${n} + ${4 - n}?,4`);
  await lab.upload(
    "Calibrate on a task file",
    "sums.csv",
    ["question,answer", ...tasks].join("\n"),
  );
  await lab.alert("No saved reply holds");
  assert.equal(model.calls.length, 0);
  await lab.startLive(model.url);
  await lab.page.getByText("Why ANTAP picks scripted #2").waitFor();
  assert.equal(masquerade("run", (await lab.save("Save this run")).path), await lab.report());
});
