import { ask } from "./ask.js";
import { find, setText } from "./dom.js";
import { t } from "./language.js";

/** @param {string} base The path of a device's routes. */
export function showOwnCode(base) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#own-code"));
  const image = find("img", dialog);
  const caption = find("p", dialog);
  image.hidden = false;
  setText(caption, t("Point a phone’s camera at this to save the card. It needs no network."));
  image.onerror = () => {
    image.hidden = true;
    ask(`${base}code`).catch((error) => setText(caption, error.message));
  };
  image.setAttribute("src", `${base}code?at=${Date.now()}`);
  dialog.showModal();
}
