import { find, fromTemplate } from "./dom.js";
import { entryElement } from "./entry.js";
import { cardFields } from "./fields.js";
import { t } from "./language.js";
import { showPortrait } from "./portrait.js";
import { entriesOf } from "./storage.js";

/** What stands under the name. */
const ROLE = ["title", "organisation", "department"];
/** These would be a riddle without their field's name. */
const NAMED = ["nickname", "pronouns", "birthday"];

/** @param {import("./storage.js").Person} person */
export function roleOf(person) {
  return ROLE.flatMap((field) => entriesOf(person, field).map(({ text }) => text)).join(" · ");
}

/**
 * All that a person's card says. Its buttons are the caller's to bring to life.
 * @param {import("./storage.js").Person} person
 */
export function makeCard(person) {
  const card = fromTemplate("card");
  showPortrait(find(".avatar", card), person.name, person.picture);
  find(".name bdi", card).textContent = person.name;
  find(".reading bdi", card).textContent = entriesOf(person, "reading")[0]?.text ?? "";
  find(".role bdi", card).textContent = roleOf(person);
  const fields = [...cardFields(), { key: "other", label: t("Other") }].filter(({ key }) => !ROLE.includes(key));
  const facts = fields.flatMap(({ key, label }) =>
    entriesOf(person, key).map((entry) => entryElement("li", key, NAMED.includes(key) ? { ...entry, label } : entry)),
  );
  find(".facts", card).append(...facts);
  return card;
}
