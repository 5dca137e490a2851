// The page's end of the service worker, and the models' download.
const MODELS = "masquerade-models";
/** The first result gets the connection to itself. */
const PATIENCE_MS = 4000;

/** @type {ServiceWorkerRegistration | undefined} */
let registration;

/**
 * Keeps the site in this browser, and tells how far that is whenever it changes.
 * @param {(state: "unavailable" | "saving" | "failed" | "ready" | "outdated") => void} tell
 */
export async function keepSite(tell) {
  try {
    const { serviceWorker } = navigator;
    let hadRelease = Boolean(serviceWorker.controller);
    // Old code must not go on with a new release's workers.
    serviceWorker.addEventListener("controllerchange", () => {
      if (hadRelease) location.reload();
      hadRelease = true;
      // An install that an earlier page began may end with no other event here.
      tell("ready");
    });
    tell(hadRelease ? "ready" : "saving");
    if (!hadRelease) await firstResult();
    const kept = (registration = await serviceWorker.register("service-worker.js"));
    const look = () => {
      if (kept.active || serviceWorker.controller) tell(kept.waiting ? "outdated" : "ready");
      else tell(kept.installing || kept.waiting ? "saving" : "failed");
    };
    const watch = () => kept.installing?.addEventListener("statechange", look);
    kept.addEventListener("updatefound", watch);
    kept.waiting?.postMessage("if alone");
    serviceWorker.ready.then(look);
    watch();
    look();
  } catch {
    // Plain http and some private windows have no service workers.
    if (!registration && !window.navigator.serviceWorker?.controller) tell("unavailable");
  }
}

async function firstResult() {
  const deadline = performance.now() + PATIENCE_MS;
  do await new Promise((resolve) => setTimeout(resolve, 500));
  while (document.querySelector("main[data-status=working]") && performance.now() < deadline);
}

export function useNewRelease() {
  registration?.waiting?.postMessage("now");
}

/** @param {string} name */
export async function hasModelFile(name) {
  return Boolean(await window.caches?.match(`models/${name}`, { cacheName: MODELS }));
}

/**
 * From this site, or else from its home.
 * @param {string} name
 * @param {string} home
 * @param {string} sha256
 */
export async function keepModelFile(name, home, sha256) {
  if (await hasModelFile(name)) return;
  const own = await fetch(`models/${name}`, { cache: "no-store" });
  const response = own.ok || !home ? own : await fetch(home, { cache: "no-store" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const content = await response.arrayBuffer();
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  if (Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("") !== sha256) {
    throw new Error("it does not match its pinned hash");
  }
  await (await caches.open(MODELS)).put(`models/${name}`, new Response(content));
}
