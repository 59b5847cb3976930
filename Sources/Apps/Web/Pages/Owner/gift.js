import { element } from "./dom.js";
import { t } from "./language.js";

/**
 * @typedef {{ name?: string, fields: string[] }} Summary A card, and the fields that it would give.
 * @typedef {{ status: import("./status.js").Status, cards: Summary[], headings: Record<string, string> }} View
 */

/** Says what a yes will give, and lets the person give another card, fewer fields or nothing, this once. */
export class Gift {
  #root;
  #menu = /** @type {HTMLSelectElement} */ (element("select", [], { name: "gift" }));
  #boxes = element("div", [], { className: "gift-fields" });
  /** @type {Summary[]} */
  #cards = [];

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    const label = element("label", t("A yes gives"));
    label.append(this.#menu);
    root.append(label, this.#boxes);
  }

  /** What to add to the yes. It names the card and the fields on show, so that nothing else can go. */
  get choice() {
    if (this.#cards.length === 0) return {};
    const share = [...this.#boxes.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
    return { card: this.#cards[this.#menu.selectedIndex].name, share };
  }

  /** @param {View} view */
  show({ status, cards, headings }) {
    const usual = status.gives;
    this.#root.hidden = !usual || status.instruction !== "compareCode";
    // A choice outlasts a code that is replaced, since falling back would give more than was meant.
    if (!["compareCode", "choose"].includes(status.instruction)) this.#cards = [];
    if (!usual || this.#root.hidden || JSON.stringify(this.#cards[0]) === JSON.stringify(usual)) return;

    const nothing = usual.fields.length > 0 ? [{ fields: [] }] : [];
    this.#cards = [usual, ...cards.filter((card) => card.name !== usual.name), ...nothing];
    const titles = this.#cards.map(({ name, fields }) =>
      fields.length > 0 ? t("Your card “{{name}}”", { name: name ?? "" }) : t("Nothing"),
    );
    this.#menu.replaceChildren(...titles.map((title) => element("option", title)));
    const showFields = () => {
      const { fields } = this.#cards[this.#menu.selectedIndex];
      this.#boxes.replaceChildren(...fields.map((field) => tickBox(field, t(headings[field]))));
    };
    this.#menu.onchange = showFields;
    showFields();
  }
}

/**
 * @param {string} value
 * @param {string} heading
 */
function tickBox(value, heading) {
  return element("label", [element("input", [], { type: "checkbox", checked: true, value }), element("span", heading)]);
}
