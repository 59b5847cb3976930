// A card's text only ever reaches a page through textContent; the server's policy forbids anything that parses markup.

/**
 * An element that the page's own markup is known to hold.
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/** @param {string} id */
export function fromTemplate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(`#${id}`));
  return /** @type {HTMLElement} */ (find("*", content).cloneNode(true));
}

/**
 * @param {string} tag
 * @param {string | Node[]} content
 * @param {object} [properties]
 * @returns {HTMLElement}
 */
export function element(tag, content, properties = {}) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...[content].flat());
  return node;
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

/** @param {string | null | undefined} base64 A JPEG or PNG. */
export function pictureSource(base64) {
  return base64 && `data:image/${base64.startsWith("/9j/") ? "jpeg" : "png"};base64,${base64}`;
}

/** @param {unknown} problem An error, a text, or "" for none. */
export function showProblem(problem) {
  setText(find("#problem"), problem instanceof Error ? problem.message : String(problem));
}
