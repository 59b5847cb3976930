import { element } from "./dom.js";

/** The labelled boxes for one entry of a card, such as an e-mail address with its label or a postal address. */
export class Boxes {
  /** @type {Record<string, HTMLInputElement>} */
  inputs = {};

  /**
   * @param {import("./fields.js").Part[]} parts
   * @param {Record<string, string | undefined>} values
   * @param {string} [legend]
   */
  constructor(parts, values, legend) {
    const labels = parts.flatMap(({ name, label, box = {}, isRare }) => {
      const value = values[name] ?? "";
      if (isRare && !value) return [];
      // An input would drop the line ends of a text from a file.
      const tag = "rows" in box || value.includes("\n") ? "textarea" : "input";
      const { type, ...properties } = /** @type {{ type?: string }} */ (box);
      const input = /** @type {HTMLInputElement} */ (element(tag, [], { dir: "auto", ...properties, value }));
      if (type) input.setAttribute("type", type);
      this.inputs[name] = input;
      return [element("label", [element("span", label), input], { className: `part-${name}` })];
    });
    const heading = legend ? [element("legend", legend)] : [];
    this.root = element(legend ? "fieldset" : "div", [...heading, element("div", labels, { className: "boxes" })]);
  }

  /** The parts that aren't empty. */
  get values() {
    const pairs = Object.entries(this.inputs).map(([name, input]) => [name, input.value.trim()]);
    return /** @type {Record<string, string>} */ (Object.fromEntries(pairs.filter(([, value]) => value)));
  }

  get isEmpty() {
    return Object.keys(this.values).length === 0;
  }

  focus() {
    Object.values(this.inputs)[0].focus();
  }
}
