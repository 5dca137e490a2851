import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFile, readFile } from "node:fs/promises";
import test from "node:test";
import { command, scratch, start } from "./support/command.mjs";
import { KEY } from "./support/providers.mjs";
import { parrot, serveModel } from "./support/servers.mjs";

const headers = { "retry-after-ms": "1" };
const FAULTS = [
  { status: 429, body: { error: { code: "rate_limit_exceeded" } }, headers },
  { status: 429, body: "slow down" },
  { status: 500, body: "plain text", headers },
  { status: 503, body: {}, headers },
  { status: 529, body: { error: { type: "overloaded_error" } }, headers },
  { status: 408, body: {}, headers },
  { hangsUp: true },
  { status: 200, body: { error: { code: 502, message: "upstream gone" } } },
];

const replies = async (path) => (await readFile(path, "utf8")).match(/^{"reply".*\n/gm) ?? [];
const finalReplies = async (path) =>
  (await replies(path)).filter((line) => !line.includes('"failed"'));

test("1,000 calls with 30% faults, a kill and a resume give a clean run's report", async (t) => {
  const [tries, answered] = [new Map(), []];
  let [isFaulty, faults, victim] = [false, 0, null];
  const model = await serveModel((call) => {
    // A call's fate hangs on the request and its try, so the order of arrival does not matter.
    tries.set(call.seed, (tries.get(call.seed) ?? 0) + 1);
    const [chance, kind] = createHash("sha256")
      .update(`1/${call.seed}/${tries.get(call.seed)}`)
      .digest();
    if (isFaulty && chance < 0.3 * 256) return (faults++, FAULTS[kind % FAULTS.length]);
    if (answered.push(call.seed) === 500) victim?.kill("SIGKILL");
    return `${parrot(call)} ${call.seed}`;
  });
  t.after(model.close);
  const live = [
    "run",
    "topology",
    "--limit=32",
    "--concurrency=32",
    "--model=m",
    "--base-url",
    model.url,
  ];
  const clean = await command(...live);
  const calls = answered.splice(0).length;
  assert.ok(calls >= 1000, `${calls}`);

  const record = await scratch(t, "run.jsonl");
  const recorded = [...live, "--record", record];
  tries.clear();
  isFaulty = true;
  const killed = start(recorded);
  victim = killed.child;
  assert.equal((await killed.ended).status, null);
  await appendFile(record, '{"reply":["half a li');

  // A call that was given up on is asked again by the next run.
  let [resumed, sittings] = [null, 0];
  while (resumed?.stdout !== clean.stdout) {
    assert.ok(sittings++ < 8, resumed?.stderr);
    const [saved, before] = [await finalReplies(record), answered.length];
    resumed = await command(...recorded);
    const seeds = new Set(saved.map((line) => Number(line.match(/ (\d+)"/)[1])));
    assert.deepEqual(
      answered.slice(before).filter((seed) => seeds.has(seed)),
      [],
    );
  }
  t.diagnostic(`${calls} calls, ${faults} faults, ${answered.length - calls} lost in the kill`);
  assert.ok(faults > 0.27 * (faults + answered.length) && answered.length - calls <= 32);
  assert.ok(!(await readFile(record, "utf8")).includes(KEY));
});

test("a dry run makes no call, and a cap stops a run that then resumes", async (t) => {
  const model = await serveModel();
  t.after(model.close);
  const record = await scratch(t, "run.jsonl");
  const live = [
    "run",
    "topology",
    "--limit=2",
    "--model=m",
    "--base-url",
    model.url,
    "--record",
    record,
  ];
  const forecast = async () =>
    JSON.parse((await command(...live, "--dry-run", "--price=1/2")).stdout);
  const { new_calls, cached_calls, dollars } = await forecast();
  assert.deepEqual([model.calls.length, cached_calls, dollars[0] < dollars[1]], [0, 0, true]);

  const capped = await command(...live, "--cap-calls=13");
  assert.match(capped.stderr, /Spent: 13 calls, tokens unknown[^]*its cap of 13 calls/);
  assert.deepEqual(
    [capped.status, model.calls.length, (await replies(record)).length],
    [2, 13, 13],
  );
  assert.equal((await forecast()).cached_calls, 13);
  assert.match((await command(...live, "--cap-dollars=1")).stderr, /needs a price for m/);

  assert.equal((await command(...live)).status, 0);
  assert.equal(model.calls.length, new_calls);
  const { measures } = JSON.parse((await command("compare", record, record)).stdout);
  assert.deepEqual([measures[0].tasks.length, measures[0].change.value], [2, 0]);
});

test("a reply that comes too late is asked for again, and two runs cannot share a file", async (t) => {
  let second;
  const model = await serveModel((call) => {
    if (model.calls.length > 1) return parrot(call);
    second = command(...live);
    return new Promise(() => {});
  });
  t.after(model.close);
  const server = ["--model=m", "--base-url", model.url, "--timeout=3"];
  const live = [
    "run",
    "topology",
    "--limit=1",
    ...server,
    "--record",
    await scratch(t, "run.jsonl"),
  ];
  const first = await command(...live);
  assert.match(first.stderr, /1 tried again/);
  assert.equal(JSON.parse(first.stdout).scored_runs, 1);
  assert.match((await second).stderr, /another run is writing to/);
});
