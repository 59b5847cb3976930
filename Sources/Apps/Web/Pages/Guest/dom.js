// A card's text only ever reaches the page through textContent; the server's policy forbids anything that parses markup.

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/** @param {string} selector */
export function fromTemplate(selector) {
  const template = /** @type {HTMLTemplateElement} */ (find(selector));
  return /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
}

/**
 * Leaves an unchanged text alone, so that a screen reader doesn't repeat it.
 * @param {HTMLElement} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @param {HTMLElement} node
 * @param {string} name
 * @param {string | null | undefined} picture A JPEG or PNG in base64.
 */
export function showAvatar(node, name, picture) {
  const words = name.split(/\s+/).filter(Boolean);
  const ends = words.length > 1 ? [words[0], words[words.length - 1]] : words;
  const initials = ends.map((word) => [...word][0].toUpperCase()).join("") || "?";
  node.textContent = initials;
  if (!picture) return;
  const image = new Image();
  image.alt = "";
  image.src = `data:image/${picture.startsWith("/9j/") ? "jpeg" : "png"};base64,${picture}`;
  image.onerror = () => image.replaceWith(initials);
  node.replaceChildren(image);
}

/** @param {unknown} problem An error, a text, or "" for none. */
export function showProblem(problem) {
  setText(find("#problem"), problem instanceof Error ? problem.message : String(problem));
}
