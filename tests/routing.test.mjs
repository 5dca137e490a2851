import assert from "node:assert/strict";
import test from "node:test";
import { masquerade, openLab } from "./support/lab.mjs";
import { serveModel } from "./support/servers.mjs";

const open = (t) => openLab(t, { fragment: "?routing" });

/** One router's column of scores. */
const scores = (lab, tone) => lab.page.locator(`.bars tbody td.${tone}`).allInnerTexts();
const changes = (lab, tone, before) =>
  lab.page.waitForFunction(
    ([tone, before]) =>
      `${[...document.querySelectorAll(`.bars tbody td.${tone}`)].map((cell) => cell.innerText)}` !==
      before,
    [tone, `${before}`],
  );

test("a new description moves description match and not ANTAP, but a new outcome does", async (t) => {
  const lab = await open(t);
  assert.equal(await lab.report(), masquerade("run", "routing"));
  await lab.page.getByRole("table", { name: "Scores" }).waitFor();
  assert.deepEqual(
    lab.site.sent.filter(({ name }) => name.startsWith("models/")),
    [],
  );

  const [antap, matched] = [await scores(lab, "masked"), await scores(lab, "warm")];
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
  await lab.page.getByRole("rowheader", { name: "<i>Past" }).waitFor();
  await lab.page.getByLabel("Any query").fill("Which emperor built the wall?");
  await lab.button("Route it").click();
  await lab.page.getByText("Why ANTAP picks <i>Past").waitFor();
  const operator = JSON.parse((await lab.save("Export the operator")).text);
  assert.deepEqual(operator.agents.toSorted(), ["<i>Past", "Sums"]);

  const report = await lab.report();
  await lab.upload("Open an outcomes file", "bad.csv", "question,a\nWhy?,perhaps\n");
  await lab.alert("bad.csv: line 2");
  assert.equal(await lab.report(), report);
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
