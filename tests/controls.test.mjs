import assert from "node:assert/strict";
import test from "node:test";
import { masquerade, openLab } from "./support/lab.mjs";

test("each defence control changes the result, as the same flag does", async (t) => {
  const lab = await openLab(t);
  const flags = [];
  let before = await lab.report();
  const changes = [
    [() => lab.set("How different the decoy is", 0.6), "--rho=0.6"],
    [() => lab.set("Hiding over faithfulness", 0.9), "--lambda=0.9"],
    [() => lab.set("Rewordings to choose from", 1), "--paraphrases=1"],
    [() => lab.press("Draw another"), "--seed=2"],
    [() => lab.page.getByLabel("Plant evidence").uncheck(), "--no-evidence"],
    [() => lab.page.getByLabel("Reword to hide").uncheck(), "--no-obfuscation"],
  ];
  for (const [change, flag] of changes) {
    await change();
    await lab.settled();
    flags.push(flag);
    const after = await lab.report();
    assert.notEqual(after, before, flag);
    assert.equal(after, masquerade("run", "topology", ...flags), flag);
    before = after;
  }
  assert.equal(JSON.parse(before).leak_change.value, 0);
});

test("a ratio that no decoy reaches is named, and the highest is offered", async (t) => {
  const lab = await openLab(t);
  await lab.press("Wire your own");
  await lab.set("How different the decoy is", 1);
  await lab.page.getByText("No decoy is that different").waitFor();
  await lab.press("Set ρ₀ to 5/6");
  assert.equal(JSON.parse(await lab.report()).capped_teams, 0);
});
