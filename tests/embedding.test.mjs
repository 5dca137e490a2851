import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import test from "node:test";
import { fixture, openLab } from "./support/lab.mjs";
import { serveModel } from "./support/servers.mjs";

const WEIGHTS = "models/all-MiniLM-L6-v2.int8.onnx";

const dot = (left, right) => left.reduce((sum, value, index) => sum + value * right[index], 0);

test("the worker's vectors match the fp32 model, after a bad download, and come from the cache next time", async (t) => {
  const reference = JSON.parse(await fixture("minilm-fp32.json"));
  const model = await serveModel(() => reference.map(({ text }) => text).join("\n"));
  t.after(model.close);
  let requests = 0;
  const swap = (name) => (name === WEIGHTS && ++requests === 1 ? "index.html" : name);
  const lab = await openLab(t, { swap });
  await lab.set("Tasks to run", 1);

  await lab.startLive(model.url);
  await lab.alert("all-MiniLM-L6-v2.int8.onnx does not match its pinned hash");
  const calls = model.calls.length;
  await lab.startLive(model.url);
  await lab.liveDone();
  assert.equal(model.calls.length, calls);

  const lines = (await lab.save("Save this run")).text.trim().split("\n").map(JSON.parse);
  const vectors = new Map(lines.map((line) => line.vector).filter(Boolean));
  const cosines = reference.map(({ text, vector }) => {
    const key = createHash("sha256").update(text).digest("hex").slice(0, 32);
    const ours = [...new Int8Array(Buffer.from(vectors.get(key), "base64"))];
    return dot(ours, vector) / Math.sqrt(dot(ours, ours));
  });
  const mean = cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
  t.diagnostic(`mean cosine ${mean.toFixed(4)}`);
  assert.ok(mean >= 0.98, String(cosines));

  await lab.page.reload();
  // Another question, as the saved run has the vectors of the first.
  await lab.set("Tasks to run", 2, "blocked");
  await lab.startLive(model.url);
  await lab.liveDone();
  assert.equal(requests, 2);
});
