// The codes that let phones join, with the steps in one or two languages.
import { ask } from "./ask.js";
import { element, find, fromTemplate, setText } from "./dom.js";
import { directionOf, LANGUAGES, language, loadCatalogue, locale, t } from "./language.js";

/**
 * @typedef {object} Poster
 * @property {string} url
 * @property {string} [title]
 * @property {{ name: string, password?: string }} [wifi]
 * @property {{ text: string, hint?: string }[]} steps
 * @property {string[]} languages
 * @property {string} [change] Why earlier codes no longer work.
 * @property {number} guests
 * @property {number} exchanges
 */

/** @type {HTMLElement | undefined} */
let panel;
/** The codes and languages on show. */
let shown = "";

/** @param {Poster} poster */
function makePanel(poster) {
  const made = fromTemplate("poster");
  find(".renew", made).onclick = () => {
    if (confirm(t("Printed codes will stop working, and every guest must scan again."))) ask("guests/renew", "");
  };
  find(".print", made).onclick = () => print();
  const menu = /** @type {HTMLSelectElement} */ (find(".second", made));
  const others = Object.entries(LANGUAGES).filter(([code]) => code !== language);
  menu.append(...others.map(([value, name]) => element("option", name, { value })));
  menu.value = poster.languages.find((code) => code !== language) ?? "";
  find("main").before(made);
  return made;
}

/**
 * @param {Poster} poster
 * @param {string} code
 */
function stepsIn(poster, code) {
  const items = poster.steps.map(({ text, hint = "" }) =>
    element("li", [element("span", t(text, {}, code)), element("small", t(hint, {}, code), { className: "muted" })]),
  );
  const words = [element("h2", t("Shake phones to swap cards", {}, code)), element("ol", items)];
  return element("div", words, { lang: code, dir: directionOf(code) });
}

/**
 * @param {HTMLElement} root
 * @param {Poster} poster
 */
async function showCodes(root, poster) {
  const second = /** @type {HTMLSelectElement} */ (find(".second", root)).value;
  const languages = second ? [language, second] : [language];
  const wanted = JSON.stringify([poster.url, languages]);
  if (shown === wanted) return;
  shown = wanted;
  const query = new URLSearchParams({ for: poster.url, languages: languages.join() });
  find(".join img", root).setAttribute("src", `guests/code?${query}`);
  if (poster.wifi) find(".wifi img", root).setAttribute("src", "guests/wifi");
  // What is printed is the very page that `--poster` writes.
  find("#sheet").setAttribute("src", `guests/poster?${query}`);
  setText(find(".title", root), poster.title ?? "");
  setText(find(".address", root), poster.url);
  find(".wifi", root).hidden = !poster.wifi;
  setText(find(".network", root), [poster.wifi?.name, poster.wifi?.password].filter(Boolean).join(" · "));
  if (second) await loadCatalogue(second);
  if (shown === wanted) find(".steps-in", root).replaceChildren(...languages.map((code) => stepsIn(poster, code)));
}

/**
 * @param {Poster} poster
 * @param {string | undefined} wallPath If there is one, this page shows only the counts and a link to it.
 */
export function showPoster(poster, wallPath) {
  panel ??= makePanel(poster);
  panel.classList.toggle("bar", Boolean(wallPath));
  document.body.classList.toggle("prints-poster", !wallPath);
  if (wallPath) find(".wall", panel).setAttribute("href", wallPath);
  showCodes(panel, poster);
  setText(find(".change", panel), poster.change ?? "");
  setText(find(".guests b", panel), poster.guests.toLocaleString(locale));
  setText(find(".guests span", panel), t("guests here", { count: poster.guests }));
  setText(find(".exchanges b", panel), poster.exchanges.toLocaleString(locale));
  setText(find(".exchanges span", panel), t("exchanges", { count: poster.exchanges }));
}
