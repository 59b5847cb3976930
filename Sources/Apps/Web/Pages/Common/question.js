import { element, setText } from "./dom.js";
import { Keypad } from "./keypad.js";
import { language, t } from "./language.js";
import { isAsking } from "./status.js";

/** @typedef {import("./status.js").Prompt} Prompt */
/** @typedef {import("./status.js").Choice} Choice */

/** For this long after the buttons change, a tap was aimed at the old ones. */
export const SETTLING_MILLISECONDS = 500;

/** What a device asks its person: which number the partner has, and whether the code is the same. */
export class Question {
  #root;
  #send;
  /** @type {Keypad | undefined} */
  #keypad;
  #language = "";
  #refusal = element("p", "", { className: "refusal" });
  #shown = "";
  #number = "";
  #settling = 0;
  /** Whether the latest press began on buttons that had settled, and that are still there. */
  #isPressFair = false;

  /**
   * @param {HTMLElement} root
   * @param {(action: "answer" | "pick", body: string) => Promise<unknown>} send
   */
  constructor(root, send) {
    this.#root = root;
    this.#send = send;
    this.#refusal.setAttribute("role", "alert");
    root.onpointerdown = () => {
      this.#isPressFair = this.#isSettled;
    };
    root.onkeydown = (event) => {
      if (this.#keypad?.root.isConnected) this.#keypad.press(event.key);
    };
    const guard = (/** @type {MouseEvent} */ event) => {
      const isByPointer = event.detail > 0;
      if (!(isByPointer ? this.#isPressFair : this.#isSettled)) event.stopPropagation();
    };
    root.addEventListener("click", guard, { capture: true });
  }

  get #isSettled() {
    return !this.#root.classList.contains("settling");
  }

  /** @param {import("./status.js").Status} status */
  show(status) {
    const { prompts, choice } = status;
    // Only what moves or changes a button counts as a change.
    const codes = prompts.map((prompt) => [prompt.code, prompt.needsAnswer, prompt.devices, prompt.movedTogether]);
    const wanted = JSON.stringify([language, codes, choice?.number, prompts.length > 0 || choice?.candidates]);
    if (wanted !== this.#shown) {
      this.#shown = wanted;
      this.#root.hidden = !isAsking(status);
      this.#rebuild(prompts, choice);
    }
    for (const button of this.#root.querySelectorAll(".candidates button")) {
      button.setAttribute("aria-pressed", String(button.textContent === choice?.picked));
    }
  }

  /**
   * @param {Prompt[]} prompts
   * @param {Choice | undefined} choice
   */
  #rebuild(prompts, choice) {
    if (!this.#keypad || this.#language !== language)
      this.#keypad = new Keypad((number) => this.#tell("pick", { number }));
    this.#language = language;
    // Digits that were typed outlast a stranger's code that interrupts them, but not the shake or their own pick.
    if ((choice?.number ?? "") !== this.#number || choice?.picked) this.#keypad.clear();
    this.#number = choice?.number ?? "";
    const label = [element("span", t("Your number")), element("b", this.#number)];
    const ownNumber = choice ? [element("p", label, { className: "own-number" })] : [];
    const controls =
      choice && prompts.length === 0 ? this.#picker(choice, this.#keypad) : prompts.map((each) => this.#prompt(each));
    setText(this.#refusal, "");
    this.#root.replaceChildren(...ownNumber, this.#refusal, ...controls);
    this.#root.dataset.codes = String(prompts.length);

    this.#isPressFair = false;
    this.#root.classList.add("settling");
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#root.classList.remove("settling"), SETTLING_MILLISECONDS);
    // The group takes the focus and not its Yes button, so that a key meant for something else can't give consent.
    if (!document.activeElement?.matches("input, textarea")) this.#root.focus({ preventScroll: true });
  }

  /**
   * @param {Choice} choice
   * @param {Keypad} keypad
   */
  #picker({ candidates }, keypad) {
    const numbers = candidates.map((number) => this.#button(number, "", "pick", { number }));
    const list = numbers.length > 0 ? element("div", numbers, { className: "candidates" }) : keypad.root;
    return [list, this.#button(t("Cancel"), "cancel", "answer", { accept: false })];
  }

  /** @param {Prompt} prompt */
  #prompt({ code, colour, needsAnswer, devices, movedTogether }) {
    const digits = `${code.slice(0, 3)} ${code.slice(3)}`;
    const tile = element("div", [], { className: "tile" });
    tile.style.background = colour;
    if (devices) {
      const count = t("{{count}} other devices", { count: devices });
      tile.append(element("b", count, { className: "words" }), element("small", digits, { dir: "ltr" }));
    } else if (movedTogether) {
      tile.append(element("b", t("Moved with yours"), { className: "words" }));
    } else {
      // On a page that reads from the right, the two halves would swap, and the code would differ from the partner's.
      tile.append(element("b", digits, { className: "code", dir: "ltr" }));
    }
    const yes = devices || movedTogether ? t("Yes, swap") : t("Yes, the same");
    const answers = [
      this.#button(t("No"), "decline", "answer", { code, accept: false }),
      needsAnswer
        ? this.#button(yes, "accept primary", "answer", { code, accept: true })
        : element("p", t("You said yes"), { className: "waiting" }),
    ];
    return element("div", [tile, element("div", answers, { className: "answers" })], { className: "prompt" });
  }

  /**
   * @param {string} label
   * @param {string} className
   * @param {"answer" | "pick"} action
   * @param {object} body
   */
  #button(label, className, action, body) {
    return element("button", label, { type: "button", className, onclick: () => this.#tell(action, body) });
  }

  /**
   * @param {"answer" | "pick"} action
   * @param {object} body
   */
  async #tell(action, body) {
    const shown = this.#shown;
    setText(this.#refusal, "");
    try {
      await this.#send(action, JSON.stringify(body));
    } catch (error) {
      if (shown === this.#shown) setText(this.#refusal, /** @type {Error} */ (error).message);
    }
  }
}
