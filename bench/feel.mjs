// Times what a visitor feels: a cold start on a slow line, each lab's controls, and long tasks.
import { Lab, pack, unpack } from "../tests/support/lab.mjs";
import { serveSite } from "../tests/support/servers.mjs";
import { CHANGES, COLD_STARTS, move, open, press, quantile, slide, spread } from "./clock.mjs";

const FIRSTS = [".panel.masked .edge", ".scoreboard .dot:not([hidden])", "main[data-status=ready]"];
const SHARES = [0.1, 0.9, 0.3, 0.7, 0, 1, 0.2, 0.8, 0.5];
const RHO = ["How different the decoy is", [0.2, 0.6, 0.35, 0.8, 0.4]];
const LAMBDA = ["Hiding over", SHARES];
const M = ["Rewordings to choose from", [2, 1, 3, 5]];
const LIAR = "The liar’s skill";
const SKILLS = [0.5, 0.9, 0.2, 0.7, 0.3, 1];

const alone = (label, values, changes) => [
  label,
  (page) => slide(page, label, values, "ready", changes),
];

/** Each move outdates what was worked out for the other slider, so none finds its result ready. */
async function inTurns(page) {
  const times = [];
  for (let turn = 0; times.length < CHANGES; turn++) {
    for (const [label, values] of [RHO, LAMBDA]) {
      times.push(await move(page, label, values[turn % values.length]));
    }
  }
  return times;
}

/** No search ends between moves, so each liar is new. The first loads the model, and is left out. */
async function newLiars(page) {
  const times = [];
  while (times.length <= CHANGES) {
    times.push(await move(page, LIAR, SKILLS[times.length % SKILLS.length], ".result.current"));
  }
  console.log(`| ?routing | The first new liar’s picture | ${Math.round(times[0])} ms | | |`);
  return times.slice(1);
}

const flipLies = async (page) => press(page, await page.locator(".staged .switch input").all());
const CONDITIONS = ["Doctor", "Police", "No defence", "Everyone", "Nobody", "The coder"];
const tab = (page, name) => page.locator(".staged .tabs").getByRole("button", { name });
const pickConditions = (page) =>
  press(
    page,
    CONDITIONS.map((name) => tab(page, name)),
  );

const CONTROLS = [
  ...["", "?frontier"].flatMap((query) => [
    ...[RHO, LAMBDA, M].map((slider) => [query, ...alone(...slider)]),
    [query, "ρ₀ and λ in turns", inTurns],
  ]),
  ["?frontier", ...alone("Highest leak", [0.7, 0.55, 0.9])],
  ["?routing", ...alone("The sleeper’s skill", SKILLS)],
  ["?routing", "A part of the lie", flipLies],
  ["?routing", "A new liar’s picture", newLiars],
  // Each liar is chosen once, as its search is kept.
  ["?routing", ...alone(LIAR, SKILLS, SKILLS.length)],
  // The picture has played past its first step by then.
  ["?contamination", ...alone("Step", [1, 2, 3])],
  ["?contamination", "A condition", pickConditions],
  ["?contamination", "… with the shelves shut", pickConditions, { isShut: true }],
];
/** The workers prepare for the controls' other values in about this time. */
const FIRST_LOOK_MS = 2500;
const longest = (page) =>
  page.evaluate(() => Math.round(Math.max(0, ...window.longTasks.splice(0))) || "none");

const slow = await serveSite({ megabits: 10 });
const starts = [];
// The first start only has the server compress its files.
while (starts.length <= COLD_STARTS) {
  const { browser, page, times } = await open(slow.url, FIRSTS);
  starts.push([...times, await longest(page)]);
  await browser.close();
}
slow.close();
const column = (at) => starts.slice(1).map((start) => start[at]);
console.log(
  `\nCold at 10 Mbit/s: the first graphs ${spread(column(0))}; the figure ${spread(column(1))}; worked out afresh ${spread(column(2))}.`,
);
console.log(`Each start's longest task over 50 ms: ${column(3).join(", ")}.\n`);

const site = await serveSite();
console.log(
  "| Page | Control | Median (range) | 95th percentile | Longest task over 50 ms: opening, in use |\n|---|---|---|---|---|",
);
for (const [query, label, time, { isShut } = {}] of CONTROLS) {
  const { browser, page } = await open(site.url + query, ["main[data-status=ready] svg"]);
  if (!isShut) await new Lab(page, site).unfold();
  if (query === "?routing") await page.getByText("or another liar").click();
  await page.waitForTimeout(FIRST_LOOK_MS);
  const [opening, times] = [await longest(page), await time(page)];
  console.log(
    `| ${query} | ${label} | ${spread(times)} | ${Math.round(quantile(times, 0.95))} ms | ${opening}, ${await longest(page)} |`,
  );
  await browser.close();
}

const { browser, page } = await open(site.url, FIRSTS);
const lab = new Lab(page, site);
const large = { ...unpack(await lab.link()), tasks: { built_in: 1 } };
large.team.agents = Array.from({ length: 64 }, (_, index) => ({ name: `${index}`, prompt: "" }));
await lab.paste(pack(large));
await lab.settled("blocked");
await page.getByText("Expert settings").click();
const draws = [];
while (draws.length < COLD_STARTS) {
  const start = performance.now();
  await Promise.all([
    page.waitForEvent("download"),
    lab.button("Save 1,000 decoys").dispatchEvent("click"),
  ]);
  draws.push(performance.now() - start);
  await page.waitForTimeout(1100);
}
console.log(
  `\nExact count and 1,000 draws, 64 agents, from the click to the file: ${spread(draws)}.`,
);
await browser.close();
site.close();
