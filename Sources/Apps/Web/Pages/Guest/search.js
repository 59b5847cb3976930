/**
 * The text without its differences of case, width, accents and kana type, and without spaces.
 * @param {string} text
 */
function plain(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u064b-\u0655\s]/g, "")
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));
}

/**
 * Whether each word is somewhere on the card or in the guest's note, or the whole is part of a phone number.
 * @param {import("./storage.js").Person} person
 * @param {string} search
 */
export function matches(person, search) {
  const texts = person.rows.filter(({ field }) => field !== "id").flatMap(({ entries }) => entries);
  const all = [
    ...texts.flatMap(({ text, label }) => [text, label]),
    ...person.meetings.map(({ event }) => event),
    person.ownNote,
  ].map((text) => plain(text ?? ""));
  if (search.split(/\s+/).every((word) => all.some((text) => text.includes(plain(word))))) return true;
  // The zero that is dialled within a country is no part of the number abroad.
  const digits = plain(search)
    .replace(/[-+().]/g, "")
    .replace(/^0+/, "");
  return /^\d{4,}$/.test(digits) && all.some((text) => text.replace(/\D/g, "").includes(digits));
}
