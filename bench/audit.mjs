// Times `masquerade audit` on 1,000 and 10,000 runs of 6 agents. Run it with scripts/bench.
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { masquerade } from "../tests/support/lab.mjs";

const RECORDINGS = join(import.meta.dirname, "../public/recordings");
const TEAMS = 50;
const TRIALS = { 1000: 3, 10000: 1 };

let state = 1;
const below = (bound) => (state = (state * 48271) % 2147483647) % bound;

const pack = (await readdir(RECORDINGS)).find((name) => name.endsWith(".jsonl"));
const lines = (await readFile(join(RECORDINGS, pack), "utf8")).trim().split("\n").map(JSON.parse);
const words = lines.flatMap((line) => line.reply?.[1].text.match(/[a-z]+/g) ?? []);
const sentence = () => `${Array.from({ length: 14 }, () => words[below(words.length)]).join(" ")}.`;

const places = [0, 1, 2, 3, 4, 5];
const pairs = places.flatMap((to) => places.slice(0, to).map((from) => [from, to]));
const wirings = Array.from({ length: TEAMS }, () => pairs.filter(() => below(2)));

/** Each agent quotes a sentence of each source, and adds two that are new, and so must be embedded. */
function run(_, index) {
  const [edges, own] = [wirings[index % TEAMS], places.map(() => [sentence(), sentence()])];
  const quotes = (agent) => edges.filter(([, to]) => to === agent).map(([from]) => own[from][0]);
  const agents = places.map((at) => ({
    role: `${at}`,
    output: [...quotes(at), ...own[at]].join(" "),
  }));
  return JSON.stringify({ task: sentence(), agents, edges });
}

const folder = await mkdtemp(join(tmpdir(), "masquerade-"));
for (const [runs, trials] of Object.entries(TRIALS)) {
  const path = join(folder, `${runs}.jsonl`);
  await writeFile(path, Array.from({ length: runs }, run).join("\n"));
  const times = Array.from({ length: trials }, () => {
    const start = performance.now();
    masquerade("audit", path);
    return ((performance.now() - start) / 1000).toFixed(1);
  });
  console.log(`audit, ${runs} runs of 6 agents: ${times.join(", ")} s`);
}
await rm(folder, { recursive: true });
