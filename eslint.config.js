import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "fuzz"] },
  js.configs.recommended,
  {
    files: ["tests/**", "bench/**", "scripts/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ["public/worker.js", "public/service-worker.js", "public/python/interpreter.js"],
    languageOptions: {
      globals: { ...globals.worker, wasm_bindgen: "readonly", loadPyodide: "readonly" },
    },
  },
  {
    files: ["public/boot.js", "public/tools/*", "public/python/sandbox.js"],
    languageOptions: { globals: globals.browser },
  },
];
