import assert from "node:assert/strict";
import test from "node:test";
import { scratch } from "./support/command.mjs";
import { openLab } from "./support/lab.mjs";
import { OVERSIZED, linkBomb, refuse } from "./support/oversized.mjs";

for (const [name, args, content, limit] of OVERSIZED) {
  test(`past a limit, within 1 GB: ${name}`, async (t) => {
    const { status, stderr } = await refuse(await scratch(t, "large"), args, content());
    assert.equal(status, 2, stderr);
    assert.match(stderr, new RegExp(`limit.*${limit}`));
  });
}

test("a link that unpacks to gigabytes is refused, and the work stays", async (t) => {
  const lab = await openLab(t);
  const results = await lab.results();
  // An address holds at most 2 MB, which is still 1.5 GB unpacked.
  await lab.paste(linkBomb().slice(0, 2e6));
  await lab.alert("limit of 2 MB");
  assert.equal(await lab.results(), results);
});
