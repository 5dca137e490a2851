// Loopback servers for the tests: the built site, and a scripted model.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { homedir } from "node:os";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";

export const DIST = join(import.meta.dirname, "../../dist");
export const CACHE =
  process.env.MASQUERADE_CACHE ||
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "masquerade");
const SUB_PATH = "/team/lab/";
export const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

/** HTTP/2 needs TLS in a browser, and so a throwaway certificate from OpenSSL. */
function createHttp2Server(handle) {
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -";
  const pem = execFileSync("openssl", request.split(" "), { stdio: "pipe" });
  return createSecureServer({ key: pem, cert: pem }, handle);
}

export async function listen(handle, isHttp2 = false) {
  const server = (isHttp2 ? createHttp2Server : createServer)(handle);
  let connections = 0;
  server.on("connection", () => connections++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    server.closeAllConnections?.();
  };
  return {
    origin: `${isHttp2 ? "https" : "http"}://127.0.0.1:${server.address().port}`,
    close,
    connections: () => connections,
  };
}

/** Sends gzipped bodies, which share one line of this speed in turns. */
function slowLine(megabits) {
  const [PIECE, zipped] = [16_384, new Map()];
  let freeAt = 0;
  return async (response, name, body) => {
    if (!zipped.has(name)) zipped.set(name, gzipSync(body));
    response.setHeader("Content-Encoding", "gzip");
    for (let rest = zipped.get(name); rest.length; rest = rest.subarray(PIECE)) {
      const piece = rest.subarray(0, PIECE);
      freeAt = Math.max(freeAt, performance.now()) + (piece.length * 8) / (megabits * 1000);
      await setTimeout(freeAt - performance.now());
      response.write(piece);
    }
    response.end();
  };
}

/** A plain file server, under a sub-path. `swap(name)` may name another file to send. */
export async function serveSite({
  swap = (name) => name,
  hasGpt2 = false,
  folder = DIST,
  megabits,
} = {}) {
  const sent = [];
  const send = megabits ? slowLine(megabits) : (response, _, body) => response.end(body);
  const { origin, close } = await listen(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname;
    const name = swap(path.slice(SUB_PATH.length) || "index.html");
    const home = hasGpt2 && name.startsWith("models/distilgpt2") ? CACHE : folder;
    const body = path.startsWith(SUB_PATH) && (await readFile(join(home, name)).catch(() => null));
    if (!body) return response.writeHead(404).end();
    sent.push({ name, body });
    response.setHeader("Content-Type", TYPES[extname(name)] ?? "text/plain");
    await send(response, name, body);
  });
  return { url: origin + SUB_PATH, sent, close };
}

/** Repeats the notes that it is given, then adds a point of its own. */
export function parrot({ messages, seed }) {
  const heard = messages.at(-1).content.match(/Point \w+ holds/g) ?? [];
  const own = createHash("sha256").update(String(seed)).digest("hex").slice(0, 6);
  return `${heard.map((point) => `${point}. `).join("")}Point ${own} holds. The answer is (A).`;
}

/** An OpenAI-compatible server. `reply` returns text, `{status, body, headers}` or `{hangsUp}`. */
export async function serveModel(reply = parrot, { isHttp2 } = {}) {
  const calls = [];
  const { origin, close, connections } = await listen(async (request, response) => {
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Allow-Headers", "authorization, content-type");
    if (request.method !== "POST") return response.end();
    const sent = await text(request).catch(() => null);
    if (!sent) return response.destroy();
    const call = { url: request.url, headers: request.headers, ...JSON.parse(sent) };
    calls.push(call);
    const answer = await reply(call);
    if (answer.hangsUp) return response.destroy();
    const body = answer.body ?? { choices: [{ message: { content: answer } }] };
    response.writeHead(answer.status ?? 200, answer.headers).end(JSON.stringify(body));
  }, isHttp2);
  return { url: `${origin}/v1`, calls, close, connections };
}
