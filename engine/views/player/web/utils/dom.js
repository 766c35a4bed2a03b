// DOM helpers.

/** Create an element whose content is never parsed as markup. */
export function createTextElement(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function createTextButton(text, onClick, className = "link") {
  return Object.assign(createTextElement("button", text, className), { type: "button", onclick: onClick });
}

/** Return a function `(selector, type, listener)` that adds a listener under `root` until `signal` aborts. */
export function createListenerScope(root, signal) {
  return (selector, type, listener) => {
    root.querySelector(selector).addEventListener(type, listener, { signal, passive: false });
  };
}

export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
