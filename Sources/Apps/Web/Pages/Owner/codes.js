// The QR codes on the owner's page: the one that lets phones join, and each device's own card.
import { ask, find, fromTemplate, setText } from "./common.js";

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
  find(made, ".renew").onclick = () => {
    if (confirm("Printed codes will stop working, and every guest must scan again.")) ask("guests/renew", "");
  };
  find(document, "main").before(made);
  return made;
}

/** @param {Poster | undefined} poster */
export function showPoster(poster) {
  if (!poster) return;
  panel ??= makePanel();
  if (find(panel, ".address").textContent !== poster.url) {
    find(panel, ".join img").setAttribute("src", `guests/code?${new URLSearchParams({ for: poster.url })}`);
    if (poster.wifi) find(panel, ".wifi img").setAttribute("src", "guests/wifi");
  }
  setText(find(panel, ".address"), poster.url);
  find(panel, ".wifi").hidden = !poster.wifi;
  const password = poster.wifi?.password ? ` · ${poster.wifi.password}` : "";
  setText(find(panel, ".network"), poster.wifi ? poster.wifi.name + password : "");
  setText(
    find(panel, ".first"),
    poster.wifi ? "Scan both codes, the Wi-Fi first" : "Join this Wi-Fi and scan the code",
  );
  find(panel, ".warning").hidden = !poster.willWarn;
  setText(find(panel, ".change"), poster.change ?? "");
  setText(find(panel, ".guests b"), poster.guests.toLocaleString());
  setText(find(panel, ".guests span"), poster.guests === 1 ? "guest here" : "guests here");
  setText(find(panel, ".exchanges b"), poster.exchanges.toLocaleString());
  setText(find(panel, ".exchanges span"), poster.exchanges === 1 ? "exchange" : "exchanges");
}

/** @param {string} base The path of a device's routes. */
export function showOwnCode(base) {
  const dialog = /** @type {HTMLDialogElement} */ (find(document, "#own-code"));
  const image = find(dialog, "img");
  const caption = find(dialog, "p");
  image.hidden = false;
  setText(caption, "Point a phone’s camera at this to save the card. It needs no network.");
  image.onerror = () => {
    image.hidden = true;
    ask(`${base}code`).catch((error) => setText(caption, error.message));
  };
  image.setAttribute("src", `${base}code?at=${Date.now()}`);
  dialog.showModal();
}
