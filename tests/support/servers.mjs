// Loopback servers for the tests: the built site, and a scripted model.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";

const DIST = join(import.meta.dirname, "../../dist");
const CACHE =
  process.env.MASQUERADE_CACHE ||
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "masquerade");
const SUB_PATH = "/team/lab/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

async function listen(handle) {
  const server = createServer(handle);
  let connections = 0;
  server.on("connection", () => connections++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close,
    connections: () => connections,
  };
}

/** A plain file server, under a sub-path. `swap(name)` may name another file to send. */
export async function serveSite({ swap = (name) => name, hasGpt2 = false } = {}) {
  const sent = [];
  const { origin, close } = await listen(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname;
    const name = swap(path.slice(SUB_PATH.length) || "index.html");
    const folder = hasGpt2 && name.startsWith("models/distilgpt2") ? CACHE : DIST;
    const body =
      path.startsWith(SUB_PATH) && (await readFile(join(folder, name)).catch(() => null));
    if (!body) return response.writeHead(404).end();
    sent.push({ name, body });
    response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  return { url: origin + SUB_PATH, sent, close };
}

/** Repeats the notes that it is given, then adds a point of its own. */
function parrot({ messages, seed }) {
  const heard = messages.at(-1).content.match(/Point \w+ holds/g) ?? [];
  const own = createHash("sha256").update(String(seed)).digest("hex").slice(0, 6);
  return `${heard.map((point) => `${point}. `).join("")}Point ${own} holds. The answer is (A).`;
}

/** An OpenAI-compatible server. `reply` returns text, or `{status, body}`. */
export async function serveModel(reply = parrot) {
  const calls = [];
  const { origin, close, connections } = await listen(async (request, response) => {
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Allow-Headers", "authorization, content-type");
    if (request.method === "OPTIONS") return response.end();
    const call = { url: request.url, headers: request.headers, ...JSON.parse(await text(request)) };
    calls.push(call);
    const answer = await reply(call);
    const body = answer.body ?? { choices: [{ message: { content: answer } }] };
    response.writeHead(answer.status ?? 200).end(JSON.stringify(body));
  });
  return { url: `${origin}/v1`, calls, close, connections };
}
