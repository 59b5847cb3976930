import { element, setText } from "./dom.js";
import { t } from "./language.js";

const DIGITS = 4;

/** Takes the partner's number. It is no text field, since an iPhone that is shaken after typing offers to undo it. */
export class Keypad {
  #typed = "";
  #slots = Array.from({ length: DIGITS }, () => element("span", ""));
  #onNumber;

  /** @param {(number: string) => void} onNumber Called at the last digit. */
  constructor(onNumber) {
    this.#onNumber = onNumber;
    const key = (/** @type {string} */ name, label = name) =>
      element("button", label, { type: "button", value: name, onclick: () => this.press(name) });
    const erase = key("Backspace", t("Delete"));
    const entry = element("output", this.#slots);
    entry.setAttribute("aria-label", t("Their number"));
    this.root = element("div", [entry, ...[..."1234567890"].map((digit) => key(digit)), erase], {
      className: "keypad",
      dir: "ltr",
    });
  }

  /** @param {string} key As a keyboard names it. */
  press(key) {
    if (key === "Backspace") return this.#show(this.#typed.slice(0, -1));
    if (!/^\d$/.test(key)) return;
    // A whole number stays on show, so that a slip can be seen, until the next digit starts another.
    this.#show(this.#typed.length < DIGITS ? this.#typed + key : key);
    if (this.#typed.length === DIGITS) this.#onNumber(this.#typed);
  }

  clear() {
    this.#show("");
  }

  /** @param {string} typed */
  #show(typed) {
    this.#typed = typed;
    for (const [index, slot] of this.#slots.entries()) setText(slot, typed[index] ?? "");
  }
}
