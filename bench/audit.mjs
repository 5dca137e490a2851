// Times an audit of 1,000 and 10,000 runs of 6 agents, in the command and the page. Run it with scripts/bench.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveSite } from "../tests/support/servers.mjs";
import { open } from "./clock.mjs";

const RECORDINGS = join(import.meta.dirname, "../public/recordings");
const COMMAND = join(import.meta.dirname, "../target/release/masquerade");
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

/** The peak memory of the tab's process, which its workers share. It reads Linux's /proc. */
async function peakMegabytes(browser) {
  const { processInfo } = await (
    await browser.newBrowserCDPSession()
  ).send("SystemInfo.getProcessInfo");
  const tabs = processInfo.filter(({ type }) => type === "renderer");
  const states = await Promise.all(
    tabs.map(({ id }) => readFile(`/proc/${id}/status`, "utf8").catch(() => "")),
  );
  return Math.round(Math.max(...states.map((state) => state.match(/VmHWM:\s*(\d+)/)?.[1])) / 1000);
}

const since = (start) => ((performance.now() - start) / 1000).toFixed(1);

/** To the first findings, which come on standard error, and to the verdict. */
async function inCommand(path) {
  const start = performance.now();
  const child = spawn(COMMAND, ["audit", path], { stdio: ["ignore", "ignore", "pipe"] });
  const first = once(child.stderr, "data").then(() => since(start));
  await once(child, "exit");
  return `findings in ${await first} s, verdict in ${since(start)} s`;
}

/** From choosing the file to the same two, with the model's loading. */
async function inPage(site, path) {
  const { browser, page } = await open(`${site.url}?audit`, ["main[data-status=ready]"]);
  await page.evaluate(() => (window.longTasks.length = 0));
  const start = performance.now();
  await page.getByLabel("Choose files").setInputFiles(path);
  await page.locator(".finding").first().waitFor({ timeout: 0 });
  const first = since(start);
  await page.locator("main[data-status=ready] .interval-row").first().waitFor({ timeout: 0 });
  const seconds = since(start);
  const [tasks, peak] = [await page.evaluate(() => window.longTasks), await peakMegabytes(browser)];
  await browser.close();
  return `findings in ${first} s, verdict in ${seconds} s, ${peak} MB, tasks over 50 ms: [${tasks}]`;
}

const site = await serveSite();
const folder = await mkdtemp(join(tmpdir(), "masquerade-"));
for (const [runs, trials] of Object.entries(TRIALS)) {
  const path = join(folder, `${runs}.jsonl`);
  await writeFile(path, Array.from({ length: runs }, run).join("\n"));
  console.log(`audit, ${runs} runs of 6 agents`);
  for (let trial = 0; trial < trials; trial++) {
    console.log(`  in the command: ${await inCommand(path)}`);
    console.log(`  in the page: ${await inPage(site, path)}`);
  }
}
site.close();
await rm(folder, { recursive: true });
