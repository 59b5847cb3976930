import { find, fromTemplate, setText } from "./dom.js";
import { showPortrait } from "./portrait.js";

/** @typedef {import("./storage.js").Person} Person */

/**
 * Only these kinds of link are ever made, so a card can't plant `javascript:` or add headers to a mail.
 * @type {[string, (text: string) => string | false][]}
 */
const FACTS = [
  ["emails", (text) => /^[^\s@]+@[^\s@]+$/.test(text) && `mailto:${encodeURIComponent(text).replace("%40", "@")}`],
  ["phones", (text) => /^\+?[\d\s().-]+$/.test(text) && `tel:${text.replace(/[^+\d]/g, "")}`],
  ["links", (text) => /^https?:\/\/\S+$/i.test(text) && text],
  ["handles", () => false],
  ["addresses", () => false],
  ["note", () => false],
];

/**
 * @param {string} name
 * @param {Person[]} people
 */
function download(name, people) {
  const file = new Blob([people.map((person) => person.vcard).join("")], { type: "text/vcard" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  const words = name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["contact"];
  link.download = `${[...words.join(" ")].slice(0, 50).join("")}.vcf`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {Person} person */
function makeCard(person) {
  const card = fromTemplate("card");
  showPortrait(find(".avatar", card), person.name, person.picture);
  find(".name", card).textContent = person.name;
  find(".role", card).textContent = [...person.fields.title, ...person.fields.organisation].join(" · ");
  for (const [field, address] of FACTS) {
    // A card that was stored by an earlier version lacks the newer fields.
    for (const text of person.fields[field] ?? []) {
      const href = address(text);
      const link = href && Object.assign(document.createElement("a"), { href, target: "_blank", rel: "noreferrer" });
      const line = find(".facts", card).appendChild(document.createElement("li"));
      line.dir = "auto";
      (link ? line.appendChild(link) : line).textContent = text;
    }
  }
  find("button", card).onclick = () => download(person.name, [person]);
  return card;
}

/** @param {Person} person */
function makeRow(person) {
  const row = fromTemplate("row");
  const met = new Date(person.metAt);
  const isToday = met.toDateString() === new Date().toDateString();
  showPortrait(find(".avatar", row), person.name, person.picture);
  find(".name", row).textContent = person.name;
  find("time", row).textContent = met.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
  const details = find("details", row);
  details.addEventListener("toggle", () => details.append(makeCard(person)), { once: true });
  return row;
}

/** @param {Person[]} people */
export function showJustMet(people) {
  find("#arrival").replaceChildren(...people.map(makeCard));
  document.body.classList.toggle("just-met", people.length > 0);
}

/**
 * @param {Person[]} people The latest first.
 * @param {number} since Those met from this time on are shown in full.
 */
export function showPeople(people, since) {
  showJustMet(people.filter((person) => person.metAt >= since));
  find("#met").hidden = people.length === 0;
  setText(find("#count"), String(people.length));
  find("#list").replaceChildren(...people.map(makeRow));
  find("#save-all").onclick = () => download("shakematch contacts", people);
}
