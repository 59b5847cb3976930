// The QR codes on the owner's page: the one that lets phones join, and each device's own card.
import { ask } from "./ask.js";
import { find, fromTemplate, setText } from "./dom.js";

/**
 * @typedef {object} Poster
 * @property {string} url
 * @property {boolean} willWarn
 * @property {{ name: string, password?: string }} [wifi]
 * @property {string} [change] Why earlier codes no longer work.
 * @property {number} guests
 * @property {number} exchanges
 */

/** @type {HTMLElement | undefined} */
let panel;

function makePanel() {
  const made = fromTemplate("poster");
  find(".renew", made).onclick = () => {
    if (confirm("Printed codes will stop working, and every guest must scan again.")) ask("guests/renew", "");
  };
  find("main").before(made);
  return made;
}

/**
 * @param {Poster} poster
 * @param {string | undefined} wallPath If there is one, this page shows only the counts and a link to it.
 */
export function showPoster(poster, wallPath) {
  panel ??= makePanel();
  panel.classList.toggle("bar", Boolean(wallPath));
  if (wallPath) find(".wall", panel).setAttribute("href", wallPath);
  if (find(".address", panel).textContent !== poster.url) {
    find(".join img", panel).setAttribute("src", `guests/code?${new URLSearchParams({ for: poster.url })}`);
    if (poster.wifi) find(".wifi img", panel).setAttribute("src", "guests/wifi");
  }
  setText(find(".address", panel), poster.url);
  find(".wifi", panel).hidden = !poster.wifi;
  const password = poster.wifi?.password ? ` · ${poster.wifi.password}` : "";
  setText(find(".network", panel), poster.wifi ? poster.wifi.name + password : "");
  setText(
    find(".first", panel),
    poster.wifi ? "Scan both codes, the Wi-Fi first" : "Join this Wi-Fi and scan the code",
  );
  find(".warning", panel).hidden = !poster.willWarn;
  setText(find(".change", panel), poster.change ?? "");
  setText(find(".guests b", panel), poster.guests.toLocaleString());
  setText(find(".guests span", panel), poster.guests === 1 ? "guest here" : "guests here");
  setText(find(".exchanges b", panel), poster.exchanges.toLocaleString());
  setText(find(".exchanges span", panel), poster.exchanges === 1 ? "exchange" : "exchanges");
}

/** @param {string} base The path of a device's routes. */
export function showOwnCode(base) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#own-code"));
  const image = find("img", dialog);
  const caption = find("p", dialog);
  image.hidden = false;
  setText(caption, "Point a phone’s camera at this to save the card. It needs no network.");
  image.onerror = () => {
    image.hidden = true;
    ask(`${base}code`).catch((error) => setText(caption, error.message));
  };
  image.setAttribute("src", `${base}code?at=${Date.now()}`);
  dialog.showModal();
}
