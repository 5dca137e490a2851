// A result that the worker worked out while idle must be the one that a fresh run gives.
import assert from "node:assert/strict";
import test from "node:test";
import { commandReport, openLab } from "./support/lab.mjs";

/** Enough for most settings. One that is not ready is worked out on demand, and passes as well. */
const IDLE_MS = 4000;

for (const [page, fragment, look] of [
  [
    "the lab",
    "",
    (lab) => lab.graph("What the attacker recovers").locator(".node").first().click(),
  ],
  ["Defences", "?frontier", (lab) => lab.set("Highest leak", 0.9)],
]) {
  test(`in ${page}, settings worked out while idle give the command's reports`, async (t) => {
    const lab = await openLab(t, { fragment });
    const check = async (label, value) => {
      await lab.set(label, value);
      assert.deepEqual(JSON.parse(await lab.report()), commandReport(await lab.link()), label);
    };
    await lab.page.waitForTimeout(IDLE_MS);
    await check("Hiding over", 0.15);
    await check("Hiding over", 0.95);

    await lab.page.waitForTimeout(IDLE_MS);
    await check("How different the decoy is", 0.7);
    const { path } = await lab.save("Save this run");
    assert.deepEqual(commandReport(path), JSON.parse(await lab.report()));

    // What is ready then has the view from before.
    await look(lab);
    await check("How different the decoy is", 0.25);
    await check("Rewordings to choose from", 2);
    assert.deepEqual(
      lab.site.sent.filter(({ name }) => name.startsWith("models/")),
      [],
    );
  });
}
