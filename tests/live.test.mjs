import assert from "node:assert/strict";
import test from "node:test";
import { masquerade, openLab, pack, unpack } from "./support/lab.mjs";
import { serveModel } from "./support/servers.mjs";

const KEY = "CANARY-7731";

async function openWithModel(t, reply) {
  const model = await serveModel(reply);
  t.after(model.close);
  const lab = await openLab(t);
  await lab.set("Rewordings to choose from", 1);
  await lab.set("Tasks to run", 1);
  return { lab, model };
}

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
  assert.equal(model.calls.length, 0);
});

test("a refused key or a server that is down is named, and the work stays", async (t) => {
  const refusal = { status: 401, body: { error: { message: `Wrong key ${KEY}` } } };
  const { lab, model } = await openWithModel(t, () => refusal);
  const results = await lab.results();
  await lab.startLive(model.url, { key: KEY });
  await lab.alert("refused the key (HTTP 401: Wrong key [hidden])");
  await lab.startLive("http://127.0.0.1:9/v1", { key: KEY });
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
