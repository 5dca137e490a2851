import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["public/worker.js"],
    languageOptions: { globals: { ...globals.worker, wasm_bindgen: "readonly" } },
  },
];
