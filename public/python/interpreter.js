// The worker that sandbox.js starts, after Pyodide's own scripts. It runs one program.

(() => {
  const MEMORY_BYTES = 512 * 1024 * 1024;
  const PAGE_BYTES = 65536;
  const WRITING = 0o103; // O_WRONLY, O_RDWR and O_CREAT
  const NO_ACCESS = 2;
  // Pyodide reopens these to report an exception.
  const ERROR_STREAMS = ["/dev/capture_stderr", "/dev/stderr"];

  // A refusal here reaches Python as a MemoryError.
  const grow = WebAssembly.Memory.prototype.grow;
  /** @param {number} pages */
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * PAGE_BYTES > MEMORY_BYTES) throw new RangeError("memory");
    return grow.call(this, pages);
  };

  /** @param {Record<string, ArrayBuffer>} files */
  function start(files) {
    self.fetch = async (address) => {
      const file = files[String(address).split("/").at(-1) ?? ""];
      if (!file) throw new TypeError("there is no network");
      return new Response(file, { headers: { "Content-Type": "application/wasm" } });
    };
    const quiet = () => {};
    return loadPyodide({
      indexURL: "https://sandbox.invalid/",
      jsglobals: Object.create(null),
      stdout: quiet,
      stderr: quiet,
    });
  }

  /**
   * Files live outside the memory that is limited above, so none may be written.
   * @param {PyodideFiles} files
   */
  function forbidWriting(files) {
    const open = files.open;
    files.truncate = () => {
      throw new files.ErrnoError(NO_ACCESS);
    };
    files.open = (path, flags, mode) =>
      flags & WRITING && !ERROR_STREAMS.includes(path) ? files.truncate() : open(path, flags, mode);
  }

  self.onmessage = async ({ data, ports: [port] }) => {
    const python = await start(data.files).catch((error) => {
      port.postMessage({ broken: String(error) });
    });
    if (!python) return;
    forbidWriting(python.FS);
    port.postMessage({ started: true });
    try {
      python.runPython(`__name__ = "candidate"`);
      python.runPython(data.program);
      port.postMessage({ cause: null });
    } catch (error) {
      port.postMessage({ cause: String(Object(error).type ?? "it stopped before its end") });
    }
  };
})();
