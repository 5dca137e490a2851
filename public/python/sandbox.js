// Runs model-written Python in Pyodide. Each program gets a new worker inside a new frame. The
// frame has an origin of its own, so it cannot reach the page's storage, and a policy that allows
// no request, so Pyodide's files are handed in.

(() => {
  const START_SECONDS = 120;
  const SCRIPTS = ["pyodide.asm.js", "pyodide.js", "interpreter.js"];
  const DATA = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];

  /** @type {Map<string, ArrayBuffer>} */
  const loaded = new Map();

  /** @param {string} name */
  async function load(name) {
    if (!loaded.has(name)) {
      const response = await fetch(`python/${name}`);
      if (!response.ok) throw new Error(`python/${name} gave HTTP ${response.status}`);
      loaded.set(name, await response.arrayBuffer());
    }
    return loaded.get(name);
  }

  /**
   * Gives null if the program reaches its end, or else the cause. Rejects if Python cannot start.
   * @param {string} program
   * @param {number} seconds
   * @returns {Promise<string | null>}
   */
  async function runPython(program, seconds) {
    const [scripts, data] = await Promise.all(
      [SCRIPTS, DATA].map((names) => Promise.all(names.map(load))),
    );
    const files = Object.fromEntries(DATA.map((name, index) => [name, data[index]]));
    const frame = Object.assign(document.createElement("iframe"), {
      hidden: true,
      src: "python/frame.html",
    });
    frame.setAttribute("sandbox", "allow-scripts");
    const { port1, port2 } = new MessageChannel();
    let timer = 0;
    try {
      return await new Promise((resolve, reject) => {
        timer = setTimeout(reject, START_SECONDS * 1000, new Error("it did not start in time"));
        port1.onmessage = ({ data: message }) => {
          clearTimeout(timer);
          if ("broken" in message) reject(new Error(message.broken));
          else if ("cause" in message) resolve(message.cause);
          else timer = setTimeout(resolve, seconds * 1000, "it ran out of time");
        };
        frame.onload = () =>
          frame.contentWindow?.postMessage({ scripts, files, program }, "*", [port2]);
        document.body.append(frame);
      });
    } finally {
      // This stops its worker too.
      frame.remove();
      port1.close();
    }
  }

  Object.assign(window, { runPython });
})();
