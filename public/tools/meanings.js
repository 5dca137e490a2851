// Shows an element's `data-meaning` beside it, on hover, focus or tap.
const GAP = 8;

const note = Object.assign(document.createElement("div"), { className: "meaning", hidden: true });
// Screen readers get the same words from the term's own `aria-description`.
note.ariaHidden = "true";
document.body.append(note);

/** @param {Event} event */
function follow({ target, type }) {
  if (!(target instanceof Element) || target === note) return;
  const isKeyed = type === "focusin" && target.matches(":focus-visible");
  const ofField = isKeyed && target.closest("label")?.querySelector("[data-meaning]");
  const term = target.closest("[data-meaning]") ?? ofField;
  note.hidden = !term;
  if (!term) return;
  note.textContent = term.getAttribute("data-meaning");
  const { left, top, bottom } = term.getBoundingClientRect();
  const most = document.documentElement.clientWidth - note.offsetWidth - GAP;
  const above = top - note.offsetHeight - 2;
  note.style.left = `${scrollX + Math.max(GAP, Math.min(left, most))}px`;
  note.style.top = `${scrollY + (above > GAP ? above : bottom + 2)}px`;
}

for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, follow);
addEventListener("keydown", ({ key }) => (note.hidden ||= key === "Escape"));

export {};
