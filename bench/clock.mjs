// Timing from inside the page, for the benchmarks.
import { cpus } from "node:os";
import { launch, unfoldLiveForm } from "../tests/support/lab.mjs";

export const COLD_STARTS = 10;
export const CHANGES = 40;
const REST_MS = 400;

/** Notes when the frame after a change to the page is drawn. */
function installClock(selectors) {
  window.shown = (selector) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(document, { subtree: true, childList: true, attributes: true });
    });
  window.longTasks = [];
  const note = (tasks) => window.longTasks.push(...tasks.getEntries().map((task) => task.duration));
  new PerformanceObserver(note).observe({ type: "longtask" });
  window.firsts = Promise.all(selectors.map(window.shown));
}

/** Also gives the time at which each selector first matched. */
export async function open(url, selectors, browserArguments) {
  const browser = await launch(browserArguments);
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
  });
  await page.addInitScript(installClock, selectors);
  await page.addInitScript(unfoldLiveForm);
  await page.goto(url, { waitUntil: "commit" });
  const times = await page.evaluate(() => window.firsts);
  return { browser, page, times };
}

/** From a slider's input event to the frame in which the selector matches, and then a short rest. */
export async function move(page, label, value, selector = "main[data-status=ready]") {
  const time = await page.getByRole("slider", { name: label }).evaluate(
    async (slider, [value, selector]) => {
      // Nothing would change, so the wait would never end.
      if (Number(slider.value) === value) throw new Error(`The slider is already at ${value}.`);
      const start = performance.now();
      slider.value = value;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      return (await window.shown(selector)) - start;
    },
    [value, selector],
  );
  await page.waitForTimeout(REST_MS);
  return time;
}

/** The same from a click, for each of the targets in turn. */
export async function press(page, targets) {
  const times = [];
  while (times.length < CHANGES) {
    const time = await targets[times.length % targets.length].evaluate(async (target) => {
      const start = performance.now();
      target.click();
      return (await window.shown("main[data-status=ready]")) - start;
    });
    times.push(time);
    await page.waitForTimeout(REST_MS);
  }
  return times;
}

/** Times a move to each value in turn, round and round. */
export async function slide(page, label, values, status, changes = CHANGES) {
  const times = [];
  for (let change = 0; change < changes; change++) {
    const value = values[change % values.length];
    times.push(await move(page, label, value, `main[data-status=${status}]`));
  }
  return times;
}

export const quantile = (times, share) =>
  times.toSorted((left, right) => left - right)[Math.round(share * (times.length - 1))];

export const median = (times) => quantile(times, 0.5);

/** The median, the range and the count. */
export function spread(times) {
  const at = (share) => quantile(times, share).toFixed(median(times) < 20 ? 1 : 0);
  return `${at(0.5)} ms (${at(0)} to ${at(1)}; n = ${times.length})`;
}

export function row(name, goal, times) {
  const at = (share) => Math.round(quantile(times, share));
  console.log(`| ${name} | ${goal} | ${at(0.5)} ms | ${at(0)} to ${at(1)} ms | ${times.length} |`);
}

export function heading(browser) {
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Chromium ${browser.version()}\n`);
  console.log("| What | Goal | Median | Range | n |\n|---|---|---|---|---|");
}
