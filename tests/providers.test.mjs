import assert from "node:assert/strict";
import test from "node:test";
import { command } from "./support/command.mjs";
import { openLab } from "./support/lab.mjs";
import { KEY, MODELS, PROVIDERS, serveProvider } from "./support/providers.mjs";
import { listen, serveModel } from "./support/servers.mjs";

function assertRead(report, asked) {
  const { runs, conditions } = JSON.parse(report);
  assert.deepEqual(runs[0].answers, ["A", "A"]);
  assert.equal(conditions[0].tokens, 50);
  assert.deepEqual(new Set(asked), new Set(MODELS));
}

for (const [name, provider] of Object.entries(PROVIDERS)) {
  test(`the command lists, tests and runs ${provider.title}`, async (t) => {
    const { url, asked } = await serveProvider(t, provider);
    const server = ["--provider", name, "--base-url", url];
    const { models } = JSON.parse((await command("models", ...server)).stdout);
    assert.equal(models.map((model) => model.name).join(), MODELS.join());
    assert.equal((await command("test-connection", ...server, "--model=large")).status, 0);

    const roles = ["--model=large", "--paraphraser-model=small"];
    const run = await command(
      "run",
      "topology",
      "--limit=1",
      "--paraphrases=1",
      ...server,
      ...roles,
    );
    assertRead(run.stdout, asked);
    assert.equal(/Spent: .*\$/.test(run.stderr), name === "openrouter");
  });
}

test("the page lists, tests and runs each provider", async (t) => {
  const lab = await openLab(t);
  const { page } = lab;
  await lab.set("Rewordings to choose from", 1);
  await lab.set("Tasks to run", 1);
  await page.getByText("Caps, prices and other models").click();
  for (const [name, provider] of Object.entries(PROVIDERS)) {
    const { url, asked } = await serveProvider(t, provider);
    await page.getByLabel("Provider").selectOption({ label: provider.title });
    await lab.connect(url, { key: KEY, model: "large" });
    await page.getByLabel("Paraphraser’s model").fill("small");
    await lab.button("List models").click();
    await page.getByText("The server lists 2 models").waitFor();
    await lab.button("Test connection").click();
    await page.getByText("It works: large and small answered").waitFor();

    await lab.button("Run live").click();
    await lab.button("Start").waitFor();
    if (name === "openrouter") assert.match(await lab.errand().innerText(), /\$[\d.]+ to \$/);
    await lab.go();
    assertRead(await lab.report(), asked);
  }
});

test("a test of the connection names what is wrong, and how to mend it", async (t) => {
  const lab = await openLab(t);
  const closed = await listen((request, response) => response.end("{}"));
  const refusal = (status) => ({ status, body: { error: { message: `No: ${KEY}` } } });
  const model = await serveModel((call) => refusal(call.model === "gone" ? 404 : 401));
  t.after(() => [closed, model].forEach((server) => server.close()));
  const check = async (url, name, advice) => {
    await lab.page.getByLabel("Provider").selectOption({ label: "vLLM" });
    await lab.page.getByLabel("Provider").selectOption({ label: "Ollama" });
    await lab.connect(url, { key: KEY, model: name });
    await lab.button("Test connection").click();
    await lab.alert(advice);
  };
  await check(model.url, "here", "refused the key (HTTP 401: No: [hidden])");
  await check(model.url, "gone", "fetch the model with `ollama pull`");
  const page = new URL(lab.site.url).origin;
  await check(`${closed.origin}/v1`, "here", `(CORS); restart it with OLLAMA_ORIGINS=${page}`);
  closed.close();
  await check(`${closed.origin}/v1`, "here", "start it with `ollama serve`");
});
