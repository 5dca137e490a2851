import assert from "node:assert/strict";
import test from "node:test";
import { commandReport, masquerade, openLab } from "./support/lab.mjs";
import { serveModel } from "./support/servers.mjs";

const open = (t, options) => openLab(t, { fragment: "?frontier", ...options });

test("with no key, both presets give the command's reports, and pooling is charted", async (t) => {
  const lab = await open(t);
  assert.deepEqual(JSON.parse(await lab.report()), commandReport("frontier"));
  assert.equal(await lab.page.locator("svg.frontier circle").count(), 10);

  await lab.press("Many queries, pooled");
  await lab.page.getByRole("img", { name: "Leak by the number of queries" }).waitFor();
  await lab.press("Draw other decoys");
  assert.deepEqual(JSON.parse(await lab.report()), commandReport(await lab.link()));
  assert.deepEqual(
    lab.site.sent.filter(({ name }) => name.startsWith("models/")),
    [],
  );
});

test("with no key, the other style and the black box give results", async (t) => {
  const lab = await open(t);
  for (const [preset, flags] of [
    ["Teams that build on each other", ["topology", "--style=build-on"]],
    ["The final reply only", ["black-box"]],
  ]) {
    await lab.press(preset);
    const { rows } = JSON.parse(await lab.report());
    const { conditions } = commandReport(...flags);
    assert.deepEqual(
      Object.fromEntries(rows.map((row) => [row.defence, row.task_accuracy.value])),
      Object.fromEntries(conditions.map((one) => [one.name, one.task_accuracy.value])),
    );
  }
});

test("the advice follows the limits, and the example follows the defence", async (t) => {
  const lab = await open(t);
  await lab.set("Highest leak", 1);
  assert.equal(await lab.page.locator(".advice .headline").innerText(), "No defence");
  await lab.set("Highest leak", 0.5);
  await lab.set("Calls, as a multiple", 1);
  assert.match(await lab.page.locator(".advice .headline").innerText(), /^(Withhold|Veil)$/);

  const { advice } = JSON.parse(masquerade("run", await lab.link()));
  assert.equal(advice.defence, "withhold");

  await lab.page.getByLabel("Defence on show").selectOption({ label: "Withhold" });
  const exposed = lab.page.getByRole("table", { name: "What each agent said" }).locator("td + td");
  assert.deepEqual((await exposed.allInnerTexts()).slice(0, 5), Array(5).fill("–"));
});

test("more queries than are recorded wait for a press, and then run live", async (t) => {
  const [lab, model] = [await open(t), await serveModel()];
  t.after(model.close);
  await lab.set("Rewordings to choose from", 1);
  await lab.set("Teams", 8);
  await lab.set("Queries to each", 101);
  await lab.alert("must be from 1 to 100");
  await lab.set("Queries to each", 2);
  await lab.alert("No saved reply holds");
  assert.equal(model.calls.length, 0);
  await lab.press("Back to the last result");
  assert.equal(await lab.page.getByLabel("Queries to each").inputValue(), "1");
  await lab.set("Queries to each", 2);

  await lab.startLive(model.url);
  await lab.page.getByText("Replies from scripted").waitFor();
  const [report, file] = [JSON.parse(await lab.report()), await lab.save("Save this run")];
  assert.equal(report.queries, 2);
  assert.deepEqual(commandReport(file.path), report);
});
