import assert from "node:assert/strict";
import test from "node:test";
import { masquerade, openLab, openWithModel, pack, unpack } from "./support/lab.mjs";
import { KEY } from "./support/providers.mjs";
import { listen, serveModel } from "./support/servers.mjs";

test("a live run replays exactly from its run file, and neither it nor the link has the key", async (t) => {
  const { lab, model } = await openWithModel(t);
  await lab.startLive(`${model.url}?token=${KEY}`, { key: KEY });
  await lab.liveDone();
  const [report, file, link] = [
    await lab.report(),
    await lab.save("Save this run"),
    await lab.link(),
  ];
  assert.equal(JSON.parse(report).conditions[1].calls, model.calls.length);
  assert.equal(model.calls[0].headers.authorization, `Bearer ${KEY}`);
  assert.ok(!(report + file.text + JSON.stringify(unpack(link))).includes(KEY));
  assert.equal(masquerade("run", file.path), report);

  model.calls.length = 0;
  const colleague = await openLab(t, { fragment: new URL(link).hash, until: "blocked" });
  await colleague.upload("Open a run", "run.jsonl", file.text);
  await colleague.settled();
  assert.equal(await colleague.report(), report);
  assert.equal(model.calls.length, 0);
});

test("a link to another server does not take the key along", async (t) => {
  const { lab, model } = await openWithModel(t);
  await lab.page.getByLabel("Server address").fill("http://127.0.0.1:9/v1");
  await lab.page.getByLabel("Key", { exact: true }).fill(KEY);
  const source = { base_url: model.url, model: "scripted" };
  await lab.paste(pack({ ...unpack(await lab.link()), source }));
  await lab.settled("blocked");
  assert.equal(await lab.page.getByLabel("Server address").inputValue(), model.url);
  assert.equal(await lab.page.getByLabel("Key", { exact: true }).inputValue(), "");
  await lab.page.getByText(`A link or a file named ${model.url}`).waitFor();
  assert.ok(await lab.button("Test connection").isDisabled());
  await lab.button("Run live").click();
  await lab.errand().getByText(`Call scripted at ${model.url}?`).waitFor();
  await lab.errand().getByText("That address came from a link or a file").waitFor();
  assert.equal(model.connections(), 0);
});

test("a key is kept only when asked, and only for its own address", async (t) => {
  const [{ lab, model }, other] = [await openWithModel(t), await serveModel()];
  t.after(other.close);
  const key = lab.page.getByLabel("Key", { exact: true });
  await lab.connect(model.url, { key: KEY });
  await lab.page.getByLabel("Keep the key").check();
  await lab.button("Test connection").click();
  await lab.page.getByText("It works").waitFor();
  await lab.page.reload();
  await lab.settled();
  assert.equal(await key.inputValue(), KEY);

  await lab.paste(
    pack({ ...unpack(await lab.link()), source: { base_url: other.url, model: "m" } }),
  );
  await lab.settled("blocked");
  await lab.button("Allow calls to it").click();
  await lab.button("Test connection").click();
  await lab.page.getByText("It works: m").waitFor();
  assert.equal(other.calls[0].headers.authorization, undefined);

  await lab.page.getByLabel("Server address").fill(model.url);
  assert.equal(await key.inputValue(), KEY);
  await lab.page.getByLabel("Keep the key").uncheck();
  assert.ok(!(await lab.page.evaluate(() => JSON.stringify(localStorage))).includes(KEY));
});

test("the page runs no foreign or inline script", async (t) => {
  const foreign = await listen((request, response) => response.end("window.ran = true"));
  t.after(foreign.close);
  const { page } = await openLab(t);
  const refused = await page.evaluate(async (src) => {
    const refusals = [];
    for (const script of [{ src }, { text: "window.ran = true" }]) {
      const refusal = new Promise((done) => (document.onsecuritypolicyviolation = done));
      document.body.append(Object.assign(document.createElement("script"), script));
      refusals.push((await refusal).effectiveDirective);
    }
    return [...refusals, window.ran];
  }, `${foreign.origin}/script.js`);
  assert.deepEqual(refused, ["script-src-elem", "script-src-elem", undefined]);
});

test("a file's columns are shown, and can be corrected", async (t) => {
  const { lab } = await openWithModel(t);
  await lab.upload("Open a task file", "quiz.csv", "Frage;Lösung\nRot, oder <i>blau</i>?;rot\n");
  await lab.alert("found neither a header");
  await lab.page.getByRole("cell", { name: "Rot, oder <i>blau</i>?" }).waitFor();
  await lab.page.getByLabel("What “Frage” holds").selectOption({ label: "question" });
  await lab.page.getByLabel("What “Lösung” holds").selectOption({ label: "answer" });
  await lab.page.locator(".question", { hasText: "Rot, oder <i>blau</i>?" }).waitFor();
});

test("a refused key or a server that is down is named, and the work stays", async (t) => {
  const refusal = { status: 401, body: { error: { message: `Wrong key ${KEY}` } } };
  const { lab, model } = await openWithModel(t, () => refusal);
  const results = await lab.results();
  await lab.startLive(model.url, { key: KEY });
  await lab.alert("refused the key (HTTP 401: Wrong key [hidden])");
  await lab.connect("http://127.0.0.1:9/v1", { key: KEY });
  await lab.button("Run live").click();
  await lab.alert("cleared and nothing was sent");
  model.close();
  await lab.startLive(model.url);
  await lab.alert(`${model.url} cannot be reached`);
  await lab.settled();
  assert.equal(await lab.results(), results);
});

test("a live run can be cancelled", async (t) => {
  const { lab, model } = await openWithModel(t, () => new Promise(() => {}));
  await lab.startLive(model.url);
  await lab.page.getByText("Waiting for the first reply").waitFor();
  await lab.press("Cancel");
  await lab.set("Tasks to run", 2);
  assert.equal(JSON.parse(await lab.report()).scored_runs, 2);
});

test("a task file's bad rows are named, and its good ones reach the model unchanged", async (t) => {
  const { lab, model } = await openWithModel(t);
  const results = await lab.results();
  await lab.upload("Open a task file", "people.csv", "name,age\nBo,3\n");
  await lab.alert("people.csv: line 1: found neither a header");
  assert.equal(await lab.results(), results);

  await lab.upload(
    "Open a task file",
    "quiz.csv",
    "question,answer\n<b>{role}</b>?,4\nA, or B?,A\n",
  );
  await lab.alert("quiz.csv, line 3: 3 cells against 2");
  await lab.startLive(model.url);
  await lab.liveDone();
  assert.match(model.calls[0].messages.at(-1).content, /^Question: <b>\{role\}<\/b>\?\n/);
  assert.equal(await lab.page.locator(".question").innerText(), "<b>{role}</b>?");
});
