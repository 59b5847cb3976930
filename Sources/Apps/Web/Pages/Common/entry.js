import { element } from "./dom.js";
import { locale, t } from "./language.js";

/**
 * @typedef {{ text: string, label?: string, link?: string }} Entry The device makes links, and only of harmless kinds.
 * @typedef {{ field: string, heading?: string, entries: Entry[] }} Row One field of a card.
 */

/**
 * vCard's own labels, such as `work,fax`, in the page's language. Any other is the sender's text.
 * @param {string} label
 */
export function labelInWords(label) {
  const types = new Map(Object.entries({ work: t("work"), home: t("home"), cell: t("mobile"), fax: t("fax") }));
  const words = label.split(",").map((type) => types.get(type));
  return words.every(Boolean) ? words.join(", ") : label;
}

/** @param {string} birthday Such as `1990-05-09` or `--05-09`. */
export function birthdayInWords(birthday) {
  const hasYear = !birthday.startsWith("--");
  const date = new Date(`${hasYear ? birthday : `2000${birthday.slice(1)}`}T12:00`);
  if (Number.isNaN(date.getTime())) return birthday;
  return date.toLocaleDateString(locale, { day: "numeric", month: "long", year: hasYear ? "numeric" : undefined });
}

/**
 * @param {string} tag
 * @param {string} field
 * @param {Entry} entry
 */
export function entryElement(tag, field, { text, label, link }) {
  // Without this, the groups of a phone number would stand in reverse on a page that reads from the right.
  const value = element("bdi", field === "birthday" ? birthdayInWords(text) : text);
  const parts = [link ? element("a", [value], { href: link, target: "_blank", rel: "noopener noreferrer" }) : value];
  if (label) parts.push(element("span", [element("bdi", labelInWords(label))], { className: "label" }));
  return element(tag, parts);
}
