// A mock of each provider's wire format, which turns down whatever the provider would.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { listen } from "./servers.mjs";

export const KEY = "CANARY-7731";
export const MODELS = ["large", "small"];
const REPLY = "The answer is (A).";
const SENT_BY_ANY_CLIENT =
  /^(accept.*|connection|content-(length|type)|host|origin|referer|sec-.*|user-agent)$/;

const fields = (object) => Object.keys(object).sort().join();

const NO_EFFORT = { reasoning_effort: "none" };
const NO_TEMPLATE_THINKING = { chat_template_kwargs: { enable_thinking: false } };

/** `off` is how the provider has thinking turned off. */
function openAi({
  cap = "max_tokens",
  headers = { authorization: `Bearer ${KEY}` },
  off = NO_EFFORT,
  extra,
} = {}) {
  return {
    headers,
    chat(path, body) {
      assert.equal(path, "/v1/chat/completions");
      const usual = [cap, "messages", "model", "seed", "temperature"];
      assert.equal(fields(body), [...usual, ...Object.keys(off)].sort().join());
      assert.deepEqual(body, { ...body, ...off });
      assert.ok(body.seed < 2 ** 31);
      const message = { content: REPLY, reasoning: "The answer is (B)." };
      const usage = { prompt_tokens: 7, completion_tokens: 3 };
      return [body.model, { choices: [{ message, finish_reason: "stop" }], usage }];
    },
    list: () => ({ data: MODELS.map((id) => ({ id, ...extra })) }),
  };
}

/** Every reply takes 10 tokens. */
export const PROVIDERS = {
  openai: { title: "OpenAI", ...openAi({ cap: "max_completion_tokens" }) },
  azure: {
    title: "Azure OpenAI",
    ...openAi({ cap: "max_completion_tokens", headers: { "api-key": KEY } }),
  },
  anthropic: {
    title: "Anthropic",
    headers: {
      "x-api-key": KEY,
      "anthropic-version": "2023-06-01",
      "anthropic-dangerous-direct-browser-access": "true",
    },
    chat(path, body) {
      assert.equal(path, "/v1/messages");
      assert.match(fields(body), /^max_tokens,messages,model,(system,)?temperature,thinking$/);
      assert.deepEqual(body.thinking, { type: "disabled" });
      assert.ok(body.messages.every(({ role }) => ["user", "assistant"].includes(role)));
      assert.equal(body.messages.at(-1).role, "user");
      const content = [
        { type: "thinking", thinking: "The answer is (B)." },
        { type: "text", text: REPLY },
      ];
      const usage = { input_tokens: 4, cache_read_input_tokens: 3, output_tokens: 3 };
      return [body.model, { content, stop_reason: "end_turn", usage }];
    },
    list(query) {
      const id = MODELS[MODELS.indexOf(query.get("after_id")) + 1];
      return { data: [{ id }], last_id: id, has_more: id !== MODELS.at(-1) };
    },
  },
  gemini: {
    title: "Gemini",
    headers: { "x-goog-api-key": KEY },
    chat(path, body) {
      assert.match(fields(body), /^contents,generationConfig(,systemInstruction)?$/);
      assert.equal(
        fields(body.generationConfig),
        "maxOutputTokens,seed,temperature,thinkingConfig",
      );
      assert.deepEqual(body.generationConfig.thinkingConfig, { thinkingBudget: 0 });
      assert.ok(
        body.contents.every((turn) => /^(user|model)$/.test(turn.role) && turn.parts[0].text),
      );
      const parts = [{ text: REPLY }, { text: "The answer is (B).", thought: true }];
      const usageMetadata = { promptTokenCount: 7, candidatesTokenCount: 2, thoughtsTokenCount: 1 };
      const reply = { candidates: [{ content: { parts }, finishReason: "STOP" }], usageMetadata };
      return [path.match(/^\/v1\/models\/(\w+):generateContent$/)[1], reply];
    },
    list(query) {
      const page = Number(query.get("pageToken"));
      const models = [
        { name: `models/${MODELS[page]}`, supportedGenerationMethods: ["generateContent"] },
        { name: "models/embedder", supportedGenerationMethods: ["embedContent"] },
      ];
      return { models, nextPageToken: page === 0 ? "1" : undefined };
    },
  },
  openrouter: {
    title: "OpenRouter",
    ...openAi({
      off: { reasoning: { effort: "none" } },
      extra: { pricing: { prompt: "0.001", completion: "0.002" } },
    }),
  },
  ollama: { title: "Ollama", ...openAi() },
  llamacpp: { title: "llama.cpp", ...openAi({ off: NO_TEMPLATE_THINKING }) },
  lmstudio: { title: "LM Studio", ...openAi() },
  vllm: { title: "vLLM", ...openAi({ off: NO_TEMPLATE_THINKING }) },
  compatible: {
    title: "Any compatible address",
    ...openAi({ off: { ...NO_EFFORT, ...NO_TEMPLATE_THINKING } }),
  },
};

/** `asked` has the model of each chat call, and `faults` whatever was turned down. */
export async function serveProvider(t, { headers, chat, list }) {
  const [asked, faults] = [[], []];
  const { origin, close } = await listen(async (request, response) => {
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Allow-Headers", ["content-type", ...Object.keys(headers)]);
    if (request.method === "OPTIONS") return response.end();
    const { pathname, searchParams } = new URL(request.url, origin);
    try {
      const own = Object.entries(request.headers).filter(
        ([name]) => !SENT_BY_ANY_CLIENT.test(name),
      );
      assert.deepEqual(Object.fromEntries(own), headers);
      assert.ok(!request.url.includes(KEY));
      if (pathname === "/v1/models") return response.end(JSON.stringify(list(searchParams)));
      const [model, reply] = chat(pathname, JSON.parse(await text(request)));
      asked.push(model);
      response.end(JSON.stringify(reply));
    } catch (fault) {
      faults.push(fault.message);
      response.writeHead(401).end();
    }
  });
  t.after(() => {
    close();
    assert.deepEqual(faults, []);
  });
  return { url: `${origin}/v1`, asked };
}
