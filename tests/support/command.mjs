// Runs the command without blocking, so that a mock in this process can answer it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { COMMAND } from "./lab.mjs";
import { KEY } from "./providers.mjs";

/** `ended` gives its exit status and what it printed. `prefix` is a program to run it under. */
export function start(args, prefix = []) {
  const [program, ...rest] = [...prefix, COMMAND, ...args, "--json"];
  const child = spawn(program, rest, { env: { ...process.env, MASQUERADE_API_KEY: KEY } });
  const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
}

export const command = (...args) => start(args).ended;

/** A path in a folder that goes with the test. */
export async function scratch(t, name) {
  const folder = await mkdtemp(join(tmpdir(), "masquerade-"));
  t.after(() => rm(folder, { recursive: true }));
  return join(folder, name);
}
