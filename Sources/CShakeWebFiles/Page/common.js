// A peer's text only ever reaches the page through textContent; the server's policy forbids anything that parses markup.

/** Fetches an address under this run's token. A refusal throws an error with the server's words. */
export async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return response.headers.get("Content-Type") === "application/json" ? response.json() : null;
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

export function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

/** Leaves an unchanged text alone, so that a screen reader doesn't repeat it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Shows the picture, or the initials if there is none or it can't be read. */
export function showAvatar(node, initials, source) {
  node.setAttribute("aria-hidden", "true");
  node.textContent = initials;
  if (!source) return;
  const image = element("img", "", { alt: "", src: source });
  image.onerror = () => image.replaceWith(initials);
  node.replaceChildren(image);
}

export function pictureSource(base64) {
  return base64 && `data:image/${base64.startsWith("/9j/") ? "jpeg" : "png"};base64,${base64}`;
}

export function showProblem(text) {
  const banner = document.getElementById("problem");
  banner.hidden = !text;
  setText(banner, text);
}
