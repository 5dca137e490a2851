// Streams 0.1 and 1 GB of OTLP JSON Lines through the command. Run it with scripts/bench.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gunzipSync } from "node:zlib";

const ROOT = join(import.meta.dirname, "..");
const COMMAND = join(ROOT, "target/release/masquerade");
const SPANS = join(ROOT, "examples/langgraph/recorded/spans.otlp.json.gz");
const TRIALS = 3;

const spans = JSON.parse(gunzipSync(readFileSync(SPANS)).toString()).resourceSpans.flatMap(
  (resource) => resource.scopeSpans.flatMap((scope) => scope.spans),
);
const traces = [...new Set(spans.map((span) => span.traceId))].map((id) => {
  const own = spans.filter((span) => span.traceId === id);
  return [id, JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: own }] }] })];
});

/** The example's real runs, again and again, each with a trace id and a word of its own. */
function* lines(bytes) {
  for (let run = 0; bytes > 0; run++) {
    const [id, trace] = traces[run % traces.length];
    const line = trace.replaceAll(id, run.toString(16).padStart(32, "f"));
    yield `${line.replaceAll(" and ", ` and${run.toString(36)} `)}\n`;
    bytes -= line.length;
  }
}

/** The seconds, and the peak memory in MB by Linux's /proc. */
async function measure(args) {
  const [start, child] = [performance.now(), spawn(COMMAND, args, { stdio: "ignore" })];
  let peak = 0;
  const watch = setInterval(() => {
    const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
    peak = Math.max(peak, Number(status.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));
  }, 20);
  const [status] = await once(child, "exit");
  clearInterval(watch);
  if (status !== 0) throw new Error(`${args[0]} ended with status ${status}`);
  return `${((performance.now() - start) / 1000).toFixed(1)} s and ${Math.round(peak / 1000)} MB`;
}

const folder = await mkdtemp(join(tmpdir(), "masquerade-"));
const path = join(folder, "spans.jsonl");
for (const bytes of [1e8, 1e9]) {
  await pipeline(lines(bytes), createWriteStream(path));
  for (const command of ["import", "audit"]) {
    const results = [];
    while (results.length < TRIALS) results.push(await measure([command, path, "--json"]));
    console.log(`${command}, ${bytes / 1e9} GB: ${results.join(", ")}`);
  }
}
await rm(folder, { recursive: true });
