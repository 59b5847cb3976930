// The files that a guest takes home. They are made here, so that they need no host.
import { labelInWords } from "./entry.js";
import { cardFields } from "./fields.js";
import { locale, t } from "./language.js";
import { entriesOf } from "./storage.js";

/** @typedef {import("./storage.js").Person} Person */

const LINE_BYTES = 75;

let lastFileTime = 0;

/**
 * Android asks before it downloads a name again, so each file's name ends in a time of its own.
 * @param {string} title
 * @param {string} ending
 */
function fileName(title, ending) {
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["contact"];
  lastFileTime = Math.max(Date.now(), lastFileTime + 1000);
  // Swedish writes dates and times as ISO 8601 does.
  const time = new Date(lastFileTime).toLocaleString("sv").replace(/:/g, ".");
  return `${[...words.join(" ")].slice(0, 50).join("")} ${time}.${ending}`;
}

/**
 * Where and when the guest met this person, and their own note. An address book has no other place for these.
 * @param {Person} person
 */
function remarks({ meetings, ownNote }) {
  const lines = meetings.map(({ at, event }) => {
    const date = new Date(at).toLocaleDateString(locale, { dateStyle: "long" });
    return event ? t("Met at {{event}} on {{date}}", { event, date }) : t("Met on {{date}}", { date });
  });
  if (ownNote?.trim()) lines.push(t("My note: {{note}}", { note: ownNote.trim() }));
  return lines.join("\n");
}

/** @param {string} line */
function folded(line) {
  const encoder = new TextEncoder();
  let room = LINE_BYTES;
  return line.replace(/./gsu, (character) => {
    const size = encoder.encode(character).length;
    room -= size;
    if (room >= 0) return character;
    room = LINE_BYTES - 1 - size;
    return `\r\n ${character}`;
  });
}

/**
 * The vCard that the host wrote, with the remarks at the end of its note.
 * @param {Person} person
 */
function vCard(person) {
  const escaped = remarks(person)
    .replace(/[\\,;]/g, "\\$&")
    .replace(/\r\n|[\r\n\u0085\u2028\u2029]/g, "\\n")
    .replace(/\p{Cc}/gu, " ");
  const lines = person.vcard.split(/\r\n(?! )/);
  const note = lines.findIndex((line) => line.startsWith("NOTE:"));
  if (note < 0) lines.splice(lines.lastIndexOf("END:VCARD"), 0, folded(`NOTE:${escaped}`));
  else lines[note] = folded(`${lines[note].replace(/\r\n /g, "")}\\n\\n${escaped}`);
  return lines.join("\r\n");
}

/** @param {Person[]} people */
function titleOf(people) {
  return people[0].meetings.slice(-1)[0].event ?? "shakematch";
}

/** @param {Person[]} people */
export function vCardFile(people) {
  const title = people.length === 1 ? people[0].name : titleOf(people);
  return new File(people.map(vCard), fileName(title, "vcf"), { type: "text/vcard" });
}

/**
 * An apostrophe keeps a spreadsheet from running a text as a formula, or spoiling it as a number. One that is set to
 * semicolons or tabs starts a cell at those too.
 * @param {string} text
 */
function cell(text) {
  const guarded = text.replace(/(^|[;\t\n\r])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'").replace(/^(?=0\d*$|\d{12,}$)/, "'");
  return `"${guarded.replace(/"/g, '""')}"`;
}

/** @param {Person[]} people */
export function csvFile(people) {
  const fields = [{ key: "reading", label: t("Reading") }, ...cardFields(), { key: "other", label: t("Other") }];
  const texts = (/** @type {Person} */ person, /** @type {string} */ key) =>
    entriesOf(person, key).map(({ text, label }) => (label ? `${text} (${labelInWords(label)})` : text));
  const rows = people.map((person) => [
    person.name,
    ...fields.map(({ key }) => texts(person, key).join("\n")),
    person.ownNote ?? "",
    [...new Set(person.meetings.flatMap(({ event }) => event ?? []))].join("\n"),
    new Date(person.metAt).toLocaleString("sv"),
  ]);
  const headings = [t("Name"), ...fields.map(({ label }) => label), t("My note"), t("Event"), t("Date")];
  const lines = [headings, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  // Without the byte order mark, Excel takes UTF-8 for another encoding.
  return new File(["\uFEFF", ...lines], fileName(titleOf(people), "csv"), { type: "text/csv" });
}
