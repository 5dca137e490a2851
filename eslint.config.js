import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "fuzz"] },
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["public/worker.js", "public/python/interpreter.js"],
    languageOptions: {
      globals: { ...globals.worker, wasm_bindgen: "readonly", loadPyodide: "readonly" },
    },
  },
  {
    files: ["public/boot.js", "public/python/sandbox.js"],
    languageOptions: { globals: globals.browser },
  },
];
