// Timing from inside the page, for the benchmarks.
import { cpus } from "node:os";
import { launch } from "./lab.mjs";

export const COLD_STARTS = 10;
export const CHANGES = 40;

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
  window.firsts = Promise.all(selectors.map(window.shown));
}

/** Also gives the time at which each selector first matched. */
export async function open(url, selectors) {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(installClock, selectors);
  await page.goto(url, { waitUntil: "commit" });
  const times = await page.evaluate(() => window.firsts);
  return { browser, page, times };
}

/** From a slider's input event to the frame with its result. */
export async function slide(page, label, values, status) {
  const times = [];
  for (let change = 0; change < CHANGES; change++) {
    const time = await page.getByRole("slider", { name: label }).evaluate(
      async (slider, [value, status]) => {
        const start = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        return (await window.shown(`main[data-status=${status}]`)) - start;
      },
      [values[change % values.length], status],
    );
    times.push(time);
    await page.waitForTimeout(400);
  }
  return times;
}

export function row(name, goal, times) {
  const sorted = times.toSorted((left, right) => left - right);
  const at = (share) => Math.round(sorted[Math.round(share * (sorted.length - 1))]);
  console.log(`| ${name} | ${goal} | ${at(0.5)} ms | ${at(0)} to ${at(1)} ms | ${times.length} |`);
}

export function heading(browser) {
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Chromium ${browser.version()}\n`);
  console.log("| What | Goal | Median | Range | n |\n|---|---|---|---|---|");
}
