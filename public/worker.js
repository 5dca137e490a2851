// Starts the wasm worker named in the query. Unlike Trunk's own loader, it reports a failed
// download or a panic to whoever started it.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});

const program = /^\?([a-z]+_worker)$/.exec(location.search)?.[1] ?? "engine_worker";
importScripts(`${program}.js`);
wasm_bindgen({ module_or_path: `${program}_bg.wasm` });
