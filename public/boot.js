// Starts the page. It is a file, as the page's policy allows no inline script.
const script = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]"));
const { default: start } = await import(String(script.dataset.js));
await start({ module_or_path: script.dataset.wasm });

export {};
