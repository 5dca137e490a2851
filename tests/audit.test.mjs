import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import test from "node:test";
import { masquerade, openLab } from "./support/lab.mjs";

const SAMPLES = process.env.MASQUERADE_IMPORTS;
const SPANS = join(import.meta.dirname, "../examples/langgraph/recorded/spans.otlp.json.gz");

const open = (t, options) => openLab(t, { fragment: "?audit", ...options });
const headline = (lab, text) => lab.page.locator(".headline", { hasText: text }).waitFor();
const listed = (lab, name) =>
  lab.page.getByRole("list", { name, exact: true }).locator("li > span").allInnerTexts();

test("the example gives the command's report, and nothing leaves the site", async (t) => {
  const lab = await open(t, { viewport: { width: 380, height: 800 } });
  const asked = [];
  lab.page.context().on("request", (request) => asked.push([request.method(), request.url()]));
  await lab.button("Try a real LangGraph program").click();
  const audit = JSON.parse(masquerade("audit", SPANS));
  await headline(lab, audit.verdict.headline);
  assert.equal(await lab.page.locator(".interval-row.open b").innerText(), audit.leak.toFixed(2));

  const { text } = await lab.save("Save the report");
  assert.ok(
    text.includes(`<h1>${audit.verdict.headline}</h1>`) && !/<script|https?:\/\//.test(text),
  );
  assert.ok(asked.length > 0);
  assert.deepEqual(
    asked.filter(([method, url]) => method !== "GET" || !url.startsWith(lab.site.url)),
    [],
  );
  assert.equal(await lab.page.evaluate(() => document.documentElement.scrollWidth), 380);
});

test("a team alone cannot tell; with logs and confirmed edges the leak is measured", async (t) => {
  const lab = await open(t);
  await lab.upload("Choose files", "team.dot", 'digraph { "<b>" -> c -> d -> c; b -> c; b -> d }');
  await headline(lab, "Cannot tell without logs");
  await lab.button("Unroll 2 rounds").click();
  await lab.page.getByRole("img", { name: "c (round 2)" }).waitFor();

  const run = (day) => {
    const outputs = [`the tide turns on day ${day}`, "parking is dear", "", "we go"];
    outputs[2] = `so ${outputs[0]}`;
    const agents = ["<b>", "b", "c", "d"].map((role, at) => ({ role, output: outputs[at] }));
    return JSON.stringify({ task: "Plan", agents });
  };
  await lab.upload("Choose files", "logs.jsonl", [1, 2, 3, 4, 5, 6].map(run).join("\n"));
  await headline(lab, "Cannot tell how much leaks");
  await lab.page.getByRole("row", { name: "<b> → c guessed in 6 of 6" }).waitFor();

  await lab.button("Remove b → c").click();
  await lab.button("These edges say who reads whom").click();
  await headline(lab, "The wiring leaks");
  await lab.upload("Choose files", "broken.json", '{"nodes": [');
  await lab.alert("broken.json");
  await headline(lab, "The wiring leaks");
});

const skip = !SAMPLES && "MASQUERADE_IMPORTS names no folder of samples";
test("every sample gives its expected agents and edges", { skip }, async (t) => {
  const lab = await open(t);
  for (const sample of JSON.parse(await readFile(join(SAMPLES, "MANIFEST.json"))).files) {
    await lab.page.reload();
    const paths = [sample.file, sample.pair_with ?? []].flat().map((name) => join(SAMPLES, name));
    await lab.page.getByLabel("Choose files").setInputFiles(paths);
    await lab.page.getByRole("region", { name: "The team" }).waitFor();
    const edges = sample.edges.map((edge) => edge.join(" → "));
    assert.deepEqual((await listed(lab, "Agents")).sort(), sample.agents.toSorted(), sample.file);
    assert.deepEqual((await listed(lab, "Edges")).sort(), edges.sort(), sample.file);
  }
});
