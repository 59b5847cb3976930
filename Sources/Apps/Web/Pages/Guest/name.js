import { Boxes } from "./boxes.js";
import { element } from "./dom.js";
import { language, t } from "./language.js";

/** @typedef {import("./storage.js").Profile} Profile */

/** Names in these languages and scripts put the family first, which no address book can tell from the whole name. */
const FAMILY_FIRST = ["ja", "zh", "ko"];
const EAST_ASIAN = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー\s]+$/u;

/** @param {Record<string, string | undefined>} parts */
function joined({ prefix, family = "", given = "", middle, suffix }) {
  const isEastAsian = EAST_ASIAN.test(family + given);
  const order = isEastAsian ? [prefix, family, given, middle, suffix] : [prefix, given, middle, family, suffix];
  return order.filter(Boolean).join(isEastAsian && language !== "ja" ? "" : " ");
}

/** The name: whole, or as its parts and their reading where the language or the script calls for them. */
export class NameBoxes {
  #before;
  #whole;
  #parts;
  #reading;
  #arePartsTyped = false;

  /** @param {Profile} profile */
  constructor(profile) {
    const { userName, nameParts = {}, reading = {} } = profile;
    this.#before = { userName, nameParts, joined: joined(nameParts) };
    const box = { autocomplete: "name", autocapitalize: "words", maxLength: 200 };
    this.#whole = new Boxes([{ name: "text", label: t("Name"), box }], { text: userName });
    const parts = [
      { name: "family", label: t("Family name"), box: { autocomplete: "family-name" } },
      { name: "given", label: t("Given name"), box: { autocomplete: "given-name" } },
      { name: "middle", label: t("Middle name"), isRare: true },
      { name: "prefix", label: t("Prefix"), isRare: true },
      { name: "suffix", label: t("Suffix"), isRare: true },
    ];
    this.#parts = new Boxes(parts, nameParts);
    const readings = [
      { name: "family", label: t("Reading of family name") },
      { name: "given", label: t("Reading of given name") },
    ];
    this.#reading = new Boxes([...readings, ...parts.slice(2)], reading);
    this.root = element("div", [this.#whole.root, this.#parts.root, this.#reading.root]);

    const isParted = FAMILY_FIRST.includes(language);
    const isToldByParts = !userName || userName.replace(/\s/g, "") === this.#before.joined.replace(/\s/g, "");
    this.#whole.root.hidden = isParted && isToldByParts;
    this.#whole.inputs.text.required = !this.#whole.root.hidden;
    this.#whole.root.oninput = () => this.#followWhole();
    this.#parts.root.oninput = () => {
      this.#arePartsTyped = true;
    };
    this.#parts.root.hidden = true;
    this.#reading.root.hidden = true;
    this.#showWhatIsCalledFor();
  }

  get isAllShown() {
    return !this.#parts.root.hidden && !this.#reading.root.hidden;
  }

  showAll() {
    this.#parts.root.hidden = false;
    this.#reading.root.hidden = false;
    this.#parts.focus();
  }

  /** @returns {Profile} */
  get values() {
    const nameParts = this.#parts.values;
    const fromParts = (joined(nameParts) === this.#before.joined && this.#before.userName) || joined(nameParts);
    const userName = this.#whole.root.hidden ? fromParts : this.#whole.values.text;
    return { userName, nameParts, reading: this.#reading.values };
  }

  /** The parts of an earlier name would show in place of the new one in every address book. */
  #followWhole() {
    if (this.#arePartsTyped) return;
    const name = this.#whole.values.text ?? "";
    const words = name.split(/\s+/);
    /** @type {Record<string, string>} */
    const guess = EAST_ASIAN.test(name) && words.length === 2 ? { family: words[0], given: words[1] } : {};
    const earlier = Object.values(this.#before.nameParts);
    const parts = earlier.length > 0 && earlier.every((part) => name.includes(part)) ? this.#before.nameParts : guess;
    for (const [part, input] of Object.entries(this.#parts.inputs)) input.value = parts[part] ?? "";
    this.#showWhatIsCalledFor();
  }

  #showWhatIsCalledFor() {
    const name = this.#whole.values.text ?? "";
    const isParted = FAMILY_FIRST.includes(language);
    const mayBeJapanese = isParted ? language === "ja" : EAST_ASIAN.test(name) && !/\p{sc=Hangul}/u.test(name);
    // Boxes that are on show stay, so that nothing is given or dropped unseen.
    this.#parts.root.hidden &&= !isParted && !EAST_ASIAN.test(name) && this.#parts.isEmpty;
    this.#reading.root.hidden &&= !mayBeJapanese && this.#reading.isEmpty;
  }
}
