/** Defined by the script that wasm-bindgen writes for each worker. */
declare function wasm_bindgen(options: { module_or_path: Promise<Response> }): Promise<unknown>;

/** Defined by Pyodide's script, as far as python/interpreter.js uses it. */
declare function loadPyodide(
  options: object,
): Promise<{ runPython(program: string): unknown; FS: PyodideFiles }>;

interface PyodideFiles {
  open(path: string, flags: number, mode: number): unknown;
  truncate(): unknown;
  ErrnoError: new (code: number) => Error;
}
