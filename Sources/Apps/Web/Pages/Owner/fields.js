// The editor's controls, made from the device's own description of a card's fields (CardEditor.swift).

import { element } from "./dom.js";
import { t } from "./language.js";

/**
 * @typedef {object} Field
 * @property {string} field
 * @property {string} key
 * @property {string} heading
 * @property {string} example
 * @property {boolean} isList
 * @property {string[]} parts The keys of an entry, if it has several parts.
 * @property {string[]} typed Each entry as one line.
 *
 * @typedef {{ typed: Record<string, string[]>, give: string[], withhold: string[], [key: string]: unknown }} Changes
 * @typedef {{ nodes: HTMLElement[], collect: (changes: Changes) => void }} Control
 */

/** These parts have a box only while they hold something. */
const RARE_PARTS = ["middle", "prefix", "suffix", "extended", "poBox"];

/** @returns {Record<string, string>} */
function partLabels() {
  return {
    label: t("Label, such as work"),
    family: t("Family name"),
    given: t("Given name"),
    middle: t("Middle name"),
    prefix: t("Prefix"),
    suffix: t("Suffix"),
    street: t("Street"),
    city: t("City"),
    region: t("Region"),
    postcode: t("Postcode"),
    country: t("Country"),
    extended: t("Flat"),
    poBox: t("PO box"),
  };
}

/**
 * @param {Field} field
 * @param {any} profile
 * @returns {Control}
 */
export function fieldControl(field, profile) {
  return field.parts.length > 0 ? partedControl(field, profile) : typedControl(field);
}

/**
 * A tick box for a field that is given only by choice.
 * @param {{ row: import("./cards.js").Row, isGiven: boolean }} choice
 * @returns {Control}
 */
export function choiceControl({ row, isGiven }) {
  const box = /** @type {HTMLInputElement} */ (element("input", "", { type: "checkbox", checked: isGiven }));
  const texts = row.entries.map(({ text, label }) => (label ? `${text} (${label})` : text));
  const node = element("label", "");
  node.append(box, element("bdi", `${t(row.heading)}: ${texts.join("; ")}`));
  return {
    nodes: [node],
    collect(changes) {
      if (box.checked !== isGiven) changes[isGiven ? "withhold" : "give"].push(row.field);
    },
  };
}

/**
 * One box, with a line for each entry of a list. The device reads the lines, labels and all.
 * @param {Field} field
 * @returns {Control}
 */
function typedControl({ field, key, heading, example, isList, typed }) {
  const isTall = isList || field === "note";
  const input = textBox(isTall, {
    name: key,
    value: typed.join("\n"),
    placeholder: t("e.g. {{example}}", { example }),
    required: field === "name",
  });
  const before = input.value;
  const node = labelled(isList ? t("{{field}}, one a line", { field: t(heading) }) : t(heading), input);
  node.classList.toggle("wide", field === "name" || field === "note");
  return {
    nodes: [node],
    collect(changes) {
      if (input.value !== before) changes.typed[field] = isList ? input.value.split("\n") : [input.value];
    },
  };
}

/**
 * A box for each part of each entry.
 * @param {Field} field
 * @param {any} profile
 * @returns {Control}
 */
function partedControl({ key, heading, isList, parts }, profile) {
  const node = element("fieldset", "", { className: "wide", name: key });
  const more = element("button", t("Add one"), { type: "button" });
  /** @type {HTMLInputElement[][]} */
  const entries = [];
  /** @param {Record<string, string>} entry */
  function add(entry) {
    const shown = (isList ? ["label", ...parts] : parts).filter((part) => !RARE_PARTS.includes(part) || entry[part]);
    const inputs = shown.map((name) => textBox(entry[name]?.includes("\n"), { name, value: entry[name] ?? "" }));
    const group = element("div", "", { className: "parts" });
    group.append(...inputs.map((input) => labelled(partLabels()[input.name], input)));
    node.insertBefore(group, isList ? more : null);
    entries.push(inputs);
    return inputs;
  }
  node.append(element("legend", t(heading)), ...(isList ? [more] : []));
  for (const entry of isList ? (profile[key] ?? []) : [profile[key] ?? {}]) add(entry);
  more.onclick = () => add({})[0].focus();
  return {
    nodes: [node],
    collect(changes) {
      const values = entries.map((inputs) => Object.fromEntries(inputs.map(({ name, value }) => [name, value.trim()])));
      changes[key] = isList ? values : values[0];
    },
  };
}

/**
 * @param {boolean} isTall
 * @param {object} properties
 */
function textBox(isTall, properties) {
  return /** @type {HTMLInputElement} */ (element(isTall ? "textarea" : "input", "", { dir: "auto", ...properties }));
}

/**
 * @param {string} text
 * @param {HTMLElement} input
 */
function labelled(text, input) {
  const node = element("label", text);
  node.append(input);
  return node;
}
