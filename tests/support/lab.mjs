// Drives the topology lab in Chromium, as a user would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { chromium } from "playwright-core";
import { serveModel, serveSite } from "./servers.mjs";

const ROOT = join(import.meta.dirname, "../..");
export const COMMAND =
  process.env.MASQUERADE_COMMAND ??
  join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/masquerade");

export const fixture = (name) => readFile(join(ROOT, "tests/fixtures", name), "utf8");

export const masquerade = (...args) =>
  execFileSync(COMMAND, [...args, "--json"], { encoding: "utf8", maxBuffer: Infinity });

/** Less the advice, which the command adds to the page's report. */
export function commandReport(...args) {
  const report = JSON.parse(masquerade("run", ...args));
  delete report.advice;
  return report;
}

export const launch = (args) =>
  chromium.launch({ args, executablePath: process.env.CHROMIUM || undefined });

export const unpack = (link) =>
  JSON.parse(inflateSync(Buffer.from(link.split("#v1.")[1], "base64url")));

export const pack = (experiment) =>
  `#v1.${deflateSync(JSON.stringify(experiment)).toString("base64url")}`;

/** Runs in the page, and saves each test that click. */
export function unfoldLiveForm() {
  const unfold = () => document.querySelector("details#own-model")?.setAttribute("open", "");
  new MutationObserver(unfold).observe(document, { subtree: true, childList: true });
}

/** Opens the lab for one test, which fails if the page throws. */
export async function openLab(
  t,
  { fragment = "", swap, hasGpt2, folder, until = "ready", isFormFolded = false, ...context } = {},
) {
  const [site, browser] = await Promise.all([serveSite({ swap, hasGpt2, folder }), launch()]);
  const tabs = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    ...context,
  });
  if (!isFormFolded) await tabs.addInitScript(unfoldLiveForm);
  const page = await tabs.newPage();
  const thrown = [];
  page.on("pageerror", (error) => thrown.push(error.message));
  tabs.setDefaultTimeout(120_000);
  t.after(async () => {
    await browser.close();
    site.close();
    assert.deepEqual(thrown, []);
  });
  await page.goto(site.url + fragment);
  const lab = new Lab(page, site);
  if (until) await lab.settled(until);
  return lab;
}

/** The lab at its smallest, and a scripted model. */
export async function openWithModel(t, reply) {
  const model = await serveModel(reply);
  t.after(model.close);
  const lab = await openLab(t);
  await lab.set("Rewordings to choose from", 1);
  await lab.set("Tasks to run", 1);
  return { lab, model };
}

export class Lab {
  constructor(page, site) {
    this.page = page;
    this.site = site;
  }

  settled(status = "ready") {
    return this.page.locator(`main[data-status=${status}]`).waitFor();
  }

  /** Another tab of the same browser. */
  async tab(address, status) {
    const tab = new Lab(await this.page.context().newPage(), this.site);
    await tab.page.goto(new URL(address, this.site.url).href);
    await tab.settled(status);
    return tab;
  }

  async reload(status) {
    await this.page.reload();
    await this.settled(status);
  }

  /** Presses a button that asks first, and gives the question. */
  async decide(name, isAccepted) {
    const asked = this.page.waitForEvent("dialog").then(async (dialog) => {
      await (isAccepted ? dialog.accept() : dialog.dismiss());
      return dialog.message();
    });
    await this.press(name);
    return asked;
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async set(label, value, status) {
    const field = this.page.getByLabel(label);
    await field.fill(String(value));
    await field.blur();
    await this.settled(status);
  }

  async press(name, status) {
    await this.button(name).click();
    await this.settled(status);
  }

  /** Opens the cards that are one click away. */
  async unfold() {
    for (const shelf of await this.page.locator(".shelf:not([open]) > summary").elementHandles()) {
      await shelf.click();
    }
  }

  graph(name) {
    return this.page.locator(`svg[aria-label="${name}"]`);
  }

  async edges(graph = "The real wiring") {
    const edges = this.graph(graph).locator(".edge");
    return (await edges.evaluateAll((all) => all.map((edge) => edge.ariaLabel))).sort();
  }

  async wire(writer, reader) {
    for (const name of [writer, reader]) {
      await this.graph("The real wiring").getByRole("button", { name, exact: true }).click();
    }
  }

  results() {
    return this.page.getByRole("region", { name: "Results" }).innerText();
  }

  alert(text) {
    return this.page.getByRole("alert").filter({ hasText: text }).waitFor();
  }

  async paste(fragment) {
    await this.page.evaluate(
      (hash) =>
        new Promise((resolve) => {
          addEventListener("hashchange", () => setTimeout(resolve), { once: true });
          location.hash = hash;
        }),
      fragment,
    );
  }

  async link() {
    await this.button("Copy link").click();
    return this.page.url();
  }

  async save(button) {
    const [file] = await Promise.all([
      this.page.waitForEvent("download"),
      this.button(button).click(),
    ]);
    return { path: await file.path(), text: await readFile(await file.path(), "utf8") };
  }

  async report() {
    return (await this.save("Save the report")).text;
  }

  upload(label, name, content) {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(content) };
    return this.page.getByLabel(label).setInputFiles(file);
  }

  async connect(address, { key = "", model = "scripted" } = {}) {
    await this.page.getByLabel("Server address").fill(address);
    await this.page.getByLabel("Model", { exact: true }).fill(model);
    await this.page.getByLabel("Key", { exact: true }).fill(key);
  }

  async startLive(address, options) {
    await this.connect(address, options);
    await this.button("Run live").click();
    await this.button("Start").click();
  }

  errand() {
    return this.page.getByRole("region", { name: "Live run" });
  }

  /** Accepts the cost, and waits for the run's end. */
  async go() {
    await this.button("Start").click();
    await this.errand().waitFor({ state: "detached", timeout: 600_000 });
    await this.page.waitForFunction(() => !document.querySelector("form [type=submit]:disabled"));
    await this.settled();
  }

  liveDone() {
    return this.page.getByText("The results above are from").waitFor();
  }
}
