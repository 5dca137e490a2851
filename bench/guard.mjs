// Times the guard with typed answers, beside direct calls to the same system. Run it with scripts/bench.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { isMainThread, parentPort, Worker } from "node:worker_threads";

const COMMAND =
  process.env.MASQUERADE_COMMAND ?? join(import.meta.dirname, "../target/release/masquerade");
const SECONDS = Number(process.env.SECONDS_EACH ?? 10);
const [WARM_UP, PAIRS, RATE, CLIENTS] = [200, 2000, 1000, 32];
const SAID = `${"The Planner counted six crates, and the Checker seven melons in each. ".repeat(8)}The answer is 42.`;
const ASK = JSON.stringify({ model: "team", messages: [{ role: "user", content: "6 x 7?" }] });
const agent = new Agent({ keepAlive: true, maxSockets: 200 });

/** A system that answers at once, so that all the added time is the guard's. */
async function serve() {
  const message = { role: "assistant", content: SAID };
  const reply = JSON.stringify({ choices: [{ message, finish_reason: "stop" }] });
  const server = createServer((ask, response) => ask.resume().on("end", () => response.end(reply)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  parentPort.postMessage(`http://127.0.0.1:${server.address().port}/v1`);
}

/** The milliseconds from `start` to the whole reply, which must be the right one. */
async function call({ url, expected }, start = performance.now()) {
  const headers = { "content-type": "application/json" };
  const post = request(`${url}/chat/completions`, { method: "POST", agent, headers });
  const [response] = await once(post.end(ASK), "response");
  const reply = await json(response);
  if (reply.choices?.[0].message.content !== expected) throw new Error(JSON.stringify(reply));
  return performance.now() - start;
}

/** Each call is timed from when it was due, so that a backlog counts. */
async function paced(target) {
  const [start, calls] = [performance.now(), []];
  while (calls.length < RATE * SECONDS) {
    const due = start + (calls.length * 1000) / RATE;
    if (due > performance.now()) await new Promise((resolve) => setTimeout(resolve, 1));
    else calls.push(call(target, due));
  }
  const times = await Promise.all(calls);
  return { times, rate: (1000 * times.length) / (performance.now() - start) };
}

/** Requests a second, from clients that never pause. */
async function saturated(target) {
  const start = performance.now();
  let done = 0;
  const client = async () => {
    for (; performance.now() - start < 1000 * SECONDS; done++) await call(target);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return (1000 * done) / (performance.now() - start);
}

const at = (times, share) =>
  times.toSorted((left, right) => left - right)[Math.round(share * (times.length - 1))];
const spread = (times) => `${at(times, 0.5).toFixed(2)} ms (p99 ${at(times, 0.99).toFixed(2)})`;
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

async function compare(direct, guarded) {
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, shared by all three\n`);
  console.log("| What | Goal | Direct | Guarded |\n|---|---|---|---|");
  const pairs = [];
  while (pairs.length < WARM_UP + PAIRS) pairs.push([await call(direct), await call(guarded)]);
  const alone = [0, 1].map((side) => pairs.slice(WARM_UP).map((pair) => pair[side]));
  row(`One at a time, n = ${PAIRS}`, "", ...alone.map(spread));
  const added = at(alone[1], 0.5) - at(alone[0], 0.5);
  row("Added at the median", "under 2 ms", "", `${added.toFixed(2)} ms`);

  const steady = [await paced(direct), await paced(guarded)];
  const held = ({ times, rate }) => `${Math.round(rate)} a second, ${spread(times)}`;
  row(`${RATE} a second for ${SECONDS} s`, "held", ...steady.map(held));
  const most = [await saturated(direct), await saturated(guarded)];
  row(
    `${CLIENTS} clients`,
    `${RATE} a second`,
    ...most.map((rate) => `${Math.round(rate)} a second`),
  );
}

if (isMainThread) {
  const system = new Worker(import.meta.filename);
  const [upstream] = await once(system, "message");
  const args = ["guard", "--upstream", upstream, "--port=0", "--answer=number", "--json"];
  const guard = spawn(COMMAND, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => guard.kill());
  const [line] = await once(createInterface(guard.stdout), "line");
  await compare({ url: upstream, expected: SAID }, { url: JSON.parse(line).url, expected: "42" });
  process.exit();
}
await serve();
