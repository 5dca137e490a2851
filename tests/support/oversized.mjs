// Input past each limit, most of it as large as a file may be.
import { truncate, writeFile } from "node:fs/promises";
import { deflateSync, gzipSync } from "node:zlib";
import { start } from "./command.mjs";

const SIZE = 190e6;
const filled = (head, unit, tail = "") =>
  Buffer.concat([
    Buffer.from(head),
    Buffer.alloc(SIZE - (SIZE % unit.length), unit),
    Buffer.from(tail),
  ]);
const numbered = (count, write) => Array.from({ length: count }, (_, n) => write(n)).join("");
const TASK = '{"question":"q","answer":1}';
const RUN = '{"task":"t","agents":[{"output":"a"},{"output":"b"}]}';
const TASKS = "100,000";
const AGENTS = "64";

/** Each has a name, the command, the content, and words that the refusal must hold. */
export const OVERSIZED = [
  ["a file of 3 GB", ["tasks"], () => 3e9, "200 MB"],
  [
    "a gzip file of 4 GB",
    ["tasks"],
    () => Buffer.concat(Array(40).fill(gzipSync(Buffer.alloc(1e8, " ")))),
    "200 MB",
  ],
  ["one task too many", ["tasks"], () => `question,answer\n${"q,1\n".repeat(100_001)}`, TASKS],
  ["tasks in short rows", ["tasks"], () => filled("question,answer\r\n", "q,1\r\n"), TASKS],
  [
    "tasks in long rows",
    ["tasks"],
    () => filled("question,answer\n", `${"q".repeat(1500)},1\n`),
    TASKS,
  ],
  ["tasks in JSON Lines", ["tasks"], () => filled("", `${TASK}\n`), TASKS],
  ["tasks in a JSON list", ["tasks"], () => filled("[", `${TASK},`, `${TASK}]`), TASKS],
  [
    "tasks in an experiment",
    ["run"],
    () => filled('{"version":1,"tasks":{"own":[', `${TASK},`, "1]}}"),
    TASKS,
  ],
  [
    "outcomes",
    ["route", "--export=unwritten.json"],
    () => filled("question,a\n", "A longer question?,1\n"),
    TASKS,
  ],
  [
    "agents in outcomes",
    ["route", "--export=unwritten.json"],
    () => filled("question", ",a"),
    AGENTS,
  ],
  ["logged runs", ["audit"], () => filled("", `${RUN}\n`), TASKS],
  ["logged runs, imported", ["import"], () => filled("", `${RUN}\n`), TASKS],
  [
    "agents in a logged run",
    ["audit"],
    () => filled('{"task":"t","agents":[', '{"output":"a"},', "1]}"),
    AGENTS,
  ],
  [
    "agents in a GRAPH",
    ["phantom", "--rho=0.4", "--samples=1", "--seed=1"],
    () => filled('{"edges":[],"agents":[', '"a",', "1]}"),
    AGENTS,
  ],
  [
    "agents in node-link JSON",
    ["import"],
    () => filled('{"links":[],"nodes":[', '{"id":1},', "1]}"),
    AGENTS,
  ],
  [
    "agents in DOT",
    ["import"],
    () => filled(`digraph {${numbered(999, (n) => `n${n};`)}`, "a;", "}"),
    AGENTS,
  ],
  [
    "agents in Mermaid",
    ["import"],
    () => filled(`graph TD\n${numbered(999, (n) => `n${n}\n`)}`, "a\n"),
    AGENTS,
  ],
  [
    "agents in GraphML",
    ["import"],
    () => filled("<graphml><graph>", '<node id="a"/>', "</graph></graphml>"),
    AGENTS,
  ],
  ["agents in YAML", ["import"], () => filled("agents:\n", "- a\n"), AGENTS],
  ["nested JSON", ["tasks"], () => filled("", "["), "64"],
  ["nested GraphML", ["import"], () => filled("<graphml>", "<a>"), "64"],
  ["nested DOT", ["import"], () => filled("digraph ", "{"), "64"],
];

/** A link that unpacks to 2 GB. */
export function linkBomb() {
  const piece = deflateSync(Buffer.alloc(1e7, " "), { finishFlush: 3 });
  const packed = Buffer.concat([piece, ...Array(199).fill(piece.subarray(2))]);
  return `#v1.${packed.toString("base64url")}`;
}

/** Runs the command under a cap of 1 GB on its memory, and times it. */
export async function refuse(path, args, content) {
  await writeFile(path, typeof content === "number" ? "" : content);
  if (typeof content === "number") await truncate(path, content);
  const began = performance.now();
  const capped = ["sh", "-c", 'ulimit -v 1000000; exec "$0" "$@"'];
  return { ...(await start([...args, path], capped).ended), time: performance.now() - began };
}
