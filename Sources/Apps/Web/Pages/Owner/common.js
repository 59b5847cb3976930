// A peer's text only ever reaches the page through textContent; the server's policy forbids anything that parses markup.

/**
 * Fetches an address under this run's token. A refusal throws an error with the server's words.
 * @param {string} path
 * @param {BodyInit} [body] Makes it a POST.
 * @returns {Promise<any>} The answer, if it is JSON.
 */
export async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return response.headers.get("Content-Type") === "application/json" ? response.json() : null;
}

/**
 * An element that the page's own markup is known to hold.
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function find(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/** @param {string} id */
export function fromTemplate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (find(content, "*").cloneNode(true));
}

/**
 * @param {string} tag
 * @param {string} text
 * @param {object} [properties]
 * @returns {HTMLElement}
 */
export function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

/**
 * Leaves an unchanged text alone, so that a screen reader doesn't repeat it.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Shows the picture, or the initials if there is none or it can't be read.
 * @param {Element} node
 * @param {string} initials
 * @param {string | false | null | undefined} source
 */
export function showAvatar(node, initials, source) {
  node.setAttribute("aria-hidden", "true");
  node.textContent = initials;
  if (!source) return;
  const image = element("img", "", { alt: "", src: source });
  image.onerror = () => image.replaceWith(initials);
  node.replaceChildren(image);
}

/** @param {string | null | undefined} base64 */
export function pictureSource(base64) {
  return base64 && `data:image/${base64.startsWith("/9j/") ? "jpeg" : "png"};base64,${base64}`;
}

export { showProblem } from "./dom.js";
