// Starts the wasm worker named in the query. Unlike Trunk's own loader, it reports a failed
// download or a panic to whoever started it.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});

// A module with one function, which uses relaxed SIMD's dot instruction.
const RELAXED_PROBE = "AGFzbQEAAAABCAFgA3t7ewF7AwIBAAoNAQsAIAAgASAC/ZMCCw==";
const hasRelaxedSimd = () =>
  WebAssembly.validate(Uint8Array.from(atob(RELAXED_PROBE), (byte) => byte.charCodeAt(0)));

const named = /^\?([a-z]+_worker)$/.exec(location.search)?.[1] ?? "engine_worker";
const program = named === "embed_worker" && hasRelaxedSimd() ? "relaxed_embed_worker" : named;
const code = fetch(`${program}_bg.wasm`);
importScripts(`${program}.js`);
wasm_bindgen({ module_or_path: code });
