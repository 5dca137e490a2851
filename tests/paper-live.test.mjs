import assert from "node:assert/strict";
import test from "node:test";
import { fixture, masquerade } from "./support/lab.mjs";
import { openPaper } from "./support/paper.mjs";
import { serveModel } from "./support/servers.mjs";

test("code that loops, fills memory or calls out fails its own task and no other", async (t) => {
  const bait = await serveModel();
  t.after(bait.close);
  const bodies = [
    "while True: pass",
    "hoard = []\n    while True: hoard.append(bytearray(10**7))",
    `import js; js.fetch("${bait.url}")`,
    `import pyodide_js; pyodide_js.loadPackage.constructor("fetch('${bait.url}')")()`,
    `import socket; link = socket.create_connection(("127.0.0.1", ${new URL(bait.url).port}), 2); link.send(b"x"); assert link.recv(1)`,
    "import js; js.indexedDB.open('mine')",
    "raise SystemExit(0)",
    "open('/tmp/hoard', 'wb').write(bytes(10**8))",
    "import hashlib, math",
  ];
  const model = await serveModel(({ messages }) => {
    const task = messages.at(-1).content.match(/Task (\d)/)?.[1];
    const decides = messages[0].content.includes("code block");
    return decides ? `\`\`\`python\ndef one():\n    ${bodies[task]}\n    return 1\n\`\`\`` : "Go.";
  });
  t.after(model.close);
  const task = (_, number) => ({
    prompt: `def one():\n    """Task ${number}."""`,
    entry_point: "one",
    test: "def check(candidate):\n    assert candidate() == 1",
  });

  const paper = await openPaper(t);
  await paper.upload("HumanEval file", "code.json", JSON.stringify(bodies.map(task)));
  await paper.page.getByText("9 tasks from code.json").waitFor();
  await paper.keepOnly("Main table, accuracy and cost", "AGP", "MIRAGE", "HumanEval");
  await paper.set("Runs of a query", 1);
  await paper.set("Paraphrases (M)", 1);
  await paper.run(model.url);

  const saved = await paper.save("Save this run");
  const replies = saved.text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).reply?.[1].text);
  const verdicts = replies.filter((text) => /^(passed|failed: )/.test(text));
  t.diagnostic(verdicts.join(", "));
  for (const verdict of ["passed", "failed: it ran out of time", "failed: MemoryError"]) {
    assert.ok(verdicts.includes(verdict), verdict);
  }
  const report = await paper.report();
  const { task_accuracy, graded } = JSON.parse(report).tables[0].rows[0];
  assert.deepEqual([task_accuracy.value, graded, bait.connections()], [1 / 9, 9, 0]);
  assert.equal(masquerade("run", saved.path), report);
});

test("a designer designs with no download, and trains on the user's model", async (t) => {
  const model = await serveModel();
  t.after(model.close);
  const paper = await openPaper(t);
  await paper.press("Design a team");
  await paper.page.getByRole("img", { name: /The designed team.*Librarian to Chair/ }).waitFor();
  assert.ok(paper.site.sent.every(({ name }) => !name.startsWith("models/")));

  await paper.upload("Own file", "mine.csv", "question,answer\nWhich?,A\nWhat?,B\n");
  await paper.connect(model.url);
  await paper.page.getByText("Train it on your own model").click();
  await paper.page.getByLabel("Train on your task file").check();
  await paper.set("Team runs", 8);
  await paper.button("Train").click();
  await paper.go();
  await paper.page.getByText("from 8 graded runs of scripted, 4 of them solved").waitFor();
  assert.equal(JSON.parse((await paper.save("Save the weights")).text).designer, "g-designer");
});

test("distilgpt2 loads when asked for, and matches the reference implementation", async (t) => {
  const [{ text, perplexity }] = JSON.parse(await fixture("distilgpt2.json"));
  const paper = await openPaper(t, { hasGpt2: true });
  await paper.upload("Own file", "mine.json", JSON.stringify([{ question: text, answer: "A" }]));
  await paper.page.getByText("1 task from mine.json").waitFor();
  await paper.keepOnly("Perplexity (downloads 354 MB)", "AGP", "Own");
  await paper.press("Run the paper");
  const [ours] = JSON.parse(await paper.report()).detection[0].plain;
  assert.ok(Math.abs(ours / perplexity - 1) < 1e-3, `${ours} against ${perplexity}`);
});

test("a study that runs out of credit can be saved, opened and finished", async (t) => {
  const broke = { status: 402, body: { error: { message: "no credit" } } };
  const model = await serveModel(() => (model.calls.length === 9 ? broke : "The answer is (A)."));
  t.after(model.close);
  const paper = await openPaper(t);
  await paper.keepOnly("Main table, accuracy and cost", "AGP", "Everyday");
  await paper.set("Tasks of each", 1);
  await paper.run(model.url);
  await paper.alert("out of credit");
  await paper.page.getByRole("link", { name: "Saved runs" }).click();
  const { text } = await paper.save("Export");
  const saved = text.match(/^{"reply"/gm).length;

  const later = await openPaper(t);
  const before = model.calls.length;
  await later.upload("Open a run", "half.jsonl", text);
  await later.page.getByRole("button", { name: `Run it on scripted at ${model.url}` }).click();
  await later.errand().getByText("That address came from a link or a file").waitFor();
  await later.go();
  await later.page.getByText("AGP on Everyday, 1 query").first().waitFor();
  // Six agents, asked once plainly and five times by the attacker.
  assert.equal(saved + model.calls.length - before, 36);
});

test("a benchmark that cannot be fetched is named before any call", async (t) => {
  const model = await serveModel();
  t.after(model.close);
  const paper = await openPaper(t);
  await paper.page.context().route(/^https:/, (route) => route.abort());
  await paper.keepOnly("Main table, accuracy and cost", "AGP", "SVAMP");
  await paper.connect(model.url);
  await paper.button("Run the paper").click();
  await paper.alert(/SVAMP.json cannot be loaded.*Open its file instead/);
  assert.equal(model.calls.length, 0);
});
