import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { command, scratch } from "./support/command.mjs";
import { masquerade, openLab } from "./support/lab.mjs";

const FIRST_LOAD_BYTES = 1_500_000;

test("the first graphs need no more than their size budget", async (t) => {
  const lab = await openLab(t);
  const { packs } = JSON.parse(
    lab.site.sent.find(({ name }) => name.endsWith("current.json")).body,
  );
  // The other tasks' packs are asked for only once the first graphs are sent to the page.
  const comesLater = (name) =>
    name.endsWith(".jsonl") && !packs[0].some((hash) => name.includes(hash));
  const first = lab.site.sent.filter(({ name }) => !comesLater(name));
  const bytes = first.reduce((sum, { body }) => sum + gzipSync(body).length, 0);
  t.diagnostic(`${bytes} bytes, gzipped, in ${first.length} files`);
  assert.ok(bytes <= FIRST_LOAD_BYTES, `${bytes} bytes`);
});

test("the packaged command runs its presets outside the checkout, and serves the packaged site", async (t) => {
  const folder = await scratch(t, "packages");
  const printed = execFileSync(join(import.meta.dirname, "../scripts/archive"), [folder], {
    encoding: "utf8",
  });
  const archive = printed.trim().split("\n").at(-1);
  execFileSync("tar", ["-xzf", archive], { cwd: folder });
  const program = join(archive.replace(".tar.gz", ""), "masquerade");
  const elsewhere = {
    cwd: dirname(folder),
    env: { MASQUERADE_CACHE: folder },
    encoding: "utf8",
    maxBuffer: Infinity,
  };
  for (const preset of ["topology", "pooling", "routing", "contamination"]) {
    assert.equal(
      execFileSync(program, ["run", preset, "--json"], elsewhere),
      masquerade("run", preset),
    );
  }

  assert.ok(!existsSync(join(folder, "models")), "a preset needed a model");

  const server = spawn(program, ["serve", "--port", "0", "--json"], elsewhere);
  t.after(() => server.kill());
  const { url } = JSON.parse(await once(server.stdout, "data"));
  const { hostname, port } = new URL(url);
  assert.equal(hostname, "127.0.0.1");
  const lab = await openLab(t, { fragment: "?runs" });
  await lab.page.goto(url);
  await lab.settled();
  assert.equal(await lab.report(), masquerade("run", "topology"));
  await lab.page.goto(`${url}credits.txt`);
  await lab.page.getByText("Open Font License").waitFor();
  const [response] = await once(get({ hostname, port, path: "/../masquerade" }), "response");
  assert.equal(response.resume().statusCode, 404);

  for (const [args, cause] of [
    [[archive], /not a whole zip/],
    [[folder], /not a built Masquerade site/],
    [["--port", port], /try another --port/],
  ]) {
    const { status, stderr } = await command("serve", ...args);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
