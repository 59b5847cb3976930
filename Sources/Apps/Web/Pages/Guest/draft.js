import { Boxes } from "./boxes.js";
import { element, find } from "./dom.js";
import { cardFields } from "./fields.js";
import { t } from "./language.js";
import { NameBoxes } from "./name.js";

/** @typedef {import("./storage.js").Profile} Profile */
/** @typedef {import("./fields.js").Field} Field */

/** These have a box from the start. Any other gets one on request, or if the card has it. */
const USUAL = ["emails", "phones"];

/**
 * One box may hold several addresses. A number may itself hold a comma, before an extension.
 * @param {string} key
 * @param {string} text
 */
function several(key, text) {
  const pieces = text.split(key === "links" ? /\s+/ : /\s*[,;，、]\s*|\s+(?=\S+[@＠])/).filter(Boolean);
  const shape = { emails: /.[@＠]/, links: /.[.．]./, phones: /^(\D*\d){7}[^#]*$/ }[key];
  return shape && pieces.every((piece) => shape.test(piece)) ? pieces : [text];
}

/** The form's boxes, which show all of the card that will be given. */
export class Draft {
  #name;
  /** @type {{ field: Field, boxes: Boxes, before: unknown }[]} */
  #entries = [];

  /** @param {Profile} profile */
  constructor(profile) {
    this.#name = new NameBoxes(profile);
    const places = cardFields().map((field) => ({ field, place: element("div", []) }));
    for (const { field, place } of places) {
      const values = [profile[field.key] ?? []].flat();
      if (values.length === 0 && USUAL.includes(field.key)) values.push("");
      for (const value of values) this.#add(field, place, value, profile.labels?.[value]);
    }
    find("#fields").replaceChildren(this.#name.root, ...places.map(({ place }) => place));

    const offers = places.map(({ field, place }) => {
      const offer = addButton(field.label, () => {
        this.#add(field, place, field.parts ? {} : "", place.hasChildNodes() ? "" : undefined).focus();
        offer.hidden = !field.isList;
      });
      offer.hidden = !field.isList && place.hasChildNodes();
      return offer;
    });
    const nameOffer = addButton(t("Parts of the name"), () => {
      this.#name.showAll();
      nameOffer.hidden = true;
    });
    nameOffer.hidden = this.#name.isAllShown;
    find("#offers").replaceChildren(...offers.slice(USUAL.length), ...offers.slice(0, USUAL.length), nameOffer);
  }

  /** @returns {Profile} */
  get profile() {
    /** @type {Profile} */
    const profile = { ...this.#name.values, labels: {} };
    for (const { field, boxes, before } of this.#entries.filter((entry) => !entry.boxes.isEmpty)) {
      const { key, isList, parts } = field;
      const { text = "", label } = boxes.values;
      const values = parts ? [{ name: "", ...boxes.values }] : text === before ? [text] : several(key, text);
      profile[key] = isList ? [...(profile[key] ?? []), ...values] : text;
      if (!parts && label) for (const value of values) profile.labels[String(value)] = label;
    }
    return profile;
  }

  /**
   * Puts a remark under each field that the host doubts.
   * @param {Record<string, string[]>} doubts
   */
  showDoubts(doubts) {
    for (const old of document.querySelectorAll(".doubt")) old.remove();
    const remarks = Object.entries(doubts).map(([key, texts]) => {
      const words = t("This may be mistyped: {{text}}. Mend it, or tap Continue again.", { text: texts.join(", ") });
      const remark = element("p", words, { className: "doubt" });
      remark.setAttribute("role", "alert");
      this.#entries.find(({ field }) => field.key === key)?.boxes.root.parentElement?.append(remark);
      return remark;
    });
    remarks[0]?.scrollIntoView({ block: "center" });
  }

  /**
   * @param {Field} field
   * @param {HTMLElement} place
   * @param {any} value
   * @param {string} [label] Without one, there is no box for it.
   */
  #add(field, place, value, label) {
    const own = { name: "text", label: field.label, box: field.box };
    const plain = label === undefined ? [own] : [own, { name: "label", label: t("Label") }];
    const boxes = field.parts ? new Boxes(field.parts, value, field.label) : new Boxes(plain, { text: value, label });
    place.append(boxes.root);
    this.#entries.push({ field, boxes, before: value });
    return boxes;
  }
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
function addButton(label, onclick) {
  return element("button", label, { type: "button", className: "add", onclick });
}
