// Writes the built files' hashes into the service worker. Trunk runs it after each build.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";

const WORKER = "service-worker.js";
// The models come at the press of a button. Python's frame has an origin of its own, which no
// service worker serves.
const LEFT_OUT = /^(models\/|python\/(?!sandbox\.js)|service-worker\.js$)/;

/** @param {string | Buffer} content */
const sha256 = (content) => createHash("sha256").update(content).digest("hex");

const site = process.argv[2] ?? String(process.env.TRUNK_STAGING_DIR);
const names = readdirSync(site, { recursive: true, encoding: "utf8" })
  .map((name) => name.replaceAll(sep, "/"))
  .filter((name) => !LEFT_OUT.test(name) && statSync(join(site, name)).isFile())
  .sort();
const files = Object.fromEntries(
  names.map((name) => [name, sha256(readFileSync(join(site, name)))]),
);
const release = JSON.stringify({ id: sha256(JSON.stringify(files)).slice(0, 16), files });
const script = readFileSync(join(site, WORKER), "utf8");
writeFileSync(
  join(site, WORKER),
  script.replace(/^const RELEASE = .*$/m, `const RELEASE = ${release};`),
);
