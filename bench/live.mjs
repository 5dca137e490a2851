// Times a live run against a slow mock, and refusals of oversized input. Run it with scripts/bench.
import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { open, spread } from "./clock.mjs";
import { command } from "../tests/support/command.mjs";
import { Lab } from "../tests/support/lab.mjs";
import { OVERSIZED, linkBomb, refuse } from "../tests/support/oversized.mjs";
import { serveModel, serveSite } from "../tests/support/servers.mjs";

const [REPLY_MS, AT_ONCE, TRIALS] = [200, 16, 5];
/** Five turns in a chain, and then their paraphrases. */
const LONGEST_CHAIN = 6;
const POINTS = 40;
const READY = "main[data-status=ready]";
const FINISHED = `body:not(:has([aria-label="Live run"])) ${READY}`;

/** From the start of `run` to its end, against the least that the calls allow. */
async function ratio(run) {
  const model = await serveModel(
    async ({ seed }) => {
      await sleep(REPLY_MS);
      return `Point ${seed % POINTS} holds. Point ${(seed >> 8) % POINTS} too. The answer is (A).`;
    },
    { isHttp2: run.isHttp2 },
  );
  const time = await run(model.url);
  model.close();
  const least = REPLY_MS * Math.max(Math.ceil(model.calls.length / AT_ONCE), LONGEST_CHAIN);
  return { calls: model.calls.length, ratio: time / least };
}

async function inCommand(url) {
  const began = performance.now();
  const { status } = await command(
    "run",
    "topology",
    `--concurrency=${AT_ONCE}`,
    "--model=m",
    "--base-url",
    url,
  );
  assert.equal(status, 0);
  return performance.now() - began;
}

async function inPage(url) {
  const site = await serveSite();
  const { browser, page } = await open(site.url, [READY], ["--ignore-certificate-errors"]);
  const lab = new Lab(page, site);
  await lab.page.getByText("Caps, prices and other models").click();
  await lab.page.getByLabel("Calls at once").fill(String(AT_ONCE));
  await lab.connect(url);
  await lab.button("Run live").click();
  await lab.button("Start").waitFor();
  const time = await lab.button("Start").evaluate(async (start, finished) => {
    const began = performance.now();
    start.click();
    return (await window.shown(finished)) - began;
  }, FINISHED);
  await lab.liveDone();
  await browser.close();
  site.close();
  return time;
}
// A browser opens only six connections to a server that lacks HTTP/2.
inPage.isHttp2 = true;

for (const [name, run] of Object.entries({ "The command": inCommand, "The page": inPage })) {
  const trials = [];
  while (trials.length < TRIALS) trials.push(await ratio(run));
  const ratios = trials.map((trial) => trial.ratio.toFixed(3)).sort();
  console.log(
    `${name}, ${trials[0].calls} calls, times the least (goal 1.15): ${ratios.join(" ")}`,
  );
}

const folder = await mkdtemp(join(tmpdir(), "masquerade-"));
for (const [name, args, content] of OVERSIZED) {
  const [bytes, times] = [content(), []];
  while (times.length < 3) times.push((await refuse(join(folder, "large"), args, bytes)).time);
  console.log(`Refusing ${name} (goal 1,000 ms): ${times.map(Math.round).join(", ")} ms`);
}
await rm(folder, { recursive: true });

const [site, bomb, refusals] = [await serveSite(), linkBomb().slice(0, 2e6), []];
while (refusals.length < TRIALS) {
  const { browser, page } = await open(site.url, [READY]);
  const time = await page.evaluate(async (fragment) => {
    const began = performance.now();
    location.hash = fragment;
    return (await window.shown("[role=alert]")) - began;
  }, bomb);
  await new Lab(page, site).alert("limit of 2 MB");
  refusals.push(time);
  await browser.close();
}
console.log(`Refusing a link of 1.5 GB in the page: ${spread(refusals)}`);
site.close();
