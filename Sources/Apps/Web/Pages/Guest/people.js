// The people whom the guest has met: the latest in full, the list of all, and the count that are only on this page.
import { makeCard, roleOf } from "./card.js";
import { find, fromTemplate, setText, showProblem } from "./dom.js";
import { csvFile } from "./files.js";
import { locale, t, when } from "./language.js";
import { warnBeforeLeaving } from "./leaving.js";
import { isApple } from "./phone.js";
import { showPortrait } from "./portrait.js";
import { adviceForAll, adviceForOne, download, handOver, handOverOnArrival } from "./saving.js";
import { matches } from "./search.js";
import { change, loadPeople, remove } from "./storage.js";

/** @typedef {import("./storage.js").Person} Person */

/** After a reload, whoever was met this lately is still shown in full. */
const JUST_MET_MILLISECONDS = 60_000;

/** @type {Person[]} The latest first. */
let everyone = [];
let justMetSince = Date.now() - JUST_MET_MILLISECONDS;
const search = /** @type {HTMLInputElement} */ (find("#search"));

const justMet = () => everyone.filter((person) => person.metAt >= justMetSince);
const onlyHere = () => everyone.filter((person) => !person.isHandedOver);

/** @param {Person[]} people */
function save(people) {
  return handOver(people).catch(showProblem).finally(showSaving);
}

/** @param {Person} person */
function cardWithButtons(person) {
  const card = makeCard(person);
  card.dataset.id = String(person.id);
  find(".save", card).onclick = () => save([person]);
  return card;
}

/** @param {Person} person */
function makeArrival(person) {
  const card = cardWithButtons(person);
  const noteButton = fromTemplate("add-note");
  noteButton.onclick = () => {
    search.value = "";
    showMatches();
    const row = find(`#list > [data-id="${person.id}"]`);
    open(row, person);
    find("textarea", row).focus();
  };
  card.append(noteButton);
  return card;
}

/**
 * A row gets its card only when it is first opened, since there may be hundreds.
 * @param {HTMLElement} row
 * @param {Person} person
 */
function open(row, person) {
  find("details", row).setAttribute("open", "");
  if (row.querySelector(".card")) return;
  const card = cardWithButtons(person);
  const remarks = fromTemplate("remarks");
  const note = /** @type {HTMLTextAreaElement} */ (find("textarea", remarks));
  note.value = person.ownNote ?? "";
  // A copy that the phone already has lacks the note.
  note.oninput = () => change([person], { ownNote: note.value, isHandedOver: false }).then(showSaving, showProblem);
  find(".remove", remarks).onclick = async () => {
    if (confirm(t("Remove {{name}} from this page?", { name: person.name }))) await remove(person).then(refreshPeople);
  };
  find(".saving", card).before(find("label", remarks));
  card.append(find(".remove", remarks));
  find("details", row).append(card);
  showSaving();
}

/** @param {Person} person */
function makeRow(person) {
  const row = fromTemplate("row");
  row.dataset.id = String(person.id);
  showPortrait(find(".avatar", row), person.name, person.picture);
  find(".name bdi", row).textContent = person.name;
  find(".role bdi", row).textContent = roleOf(person);
  find("time", row).textContent = when(person.metAt);
  const details = /** @type {HTMLDetailsElement} */ (find("details", row));
  details.ontoggle = () => details.open && open(row, person);
  return row;
}

function showMatches() {
  const rows = /** @type {HTMLElement[]} */ ([...find("#list").children]);
  for (const [index, row] of rows.entries()) row.hidden = !matches(everyone[index], search.value);
  find("#no-match").hidden = rows.some((row) => !row.hidden);
}

/** Whatever depends on which cards the phone has been handed. */
function showSaving() {
  for (const person of everyone) {
    for (const node of document.querySelectorAll(`[data-id="${person.id}"]`)) {
      node.classList.toggle("only-here", !person.isHandedOver);
      if (!node.matches(".card")) continue;
      setText(find(".advice", node), adviceForOne(person));
      find(".save", node).classList.toggle("primary", isApple || !person.isHandedOver);
    }
  }
  const waiting = onlyHere();
  find("#only-here").hidden = waiting.length === 0;
  find("#only-here").classList.toggle("is-on-show", waiting.length === 1 && justMet().includes(waiting[0]));
  setText(find("#only-here b"), t("{{count}} cards are only on this page", { count: waiting.length }));
  const advice = waiting.length === 1 ? adviceForOne(waiting[0]) : adviceForAll();
  setText(find("#only-here small"), isApple ? advice : "");
}

/** Words it all again. */
export function showPeople() {
  find("#arrival").replaceChildren(...justMet().map(makeArrival));
  document.body.classList.toggle("just-met", justMet().length > 0);
  document.body.classList.toggle("has-people", everyone.length > 0);
  setText(find("#count"), everyone.length.toLocaleString(locale));
  setText(find("#advice"), adviceForAll());
  find("#list").replaceChildren(...everyone.map(makeRow));
  showMatches();
  showSaving();
}

export async function refreshPeople() {
  const stored = await loadPeople();
  const remarks = (/** @type {Person[]} */ people) =>
    JSON.stringify(people.map(({ id, metAt, ownNote, isHandedOver }) => [id, metAt, ownNote, isHandedOver]));
  // An unchanged list keeps its open rows and the focus.
  if (remarks(stored) === remarks(everyone)) return;
  everyone = stored;
  showPeople();
}

/** Makes room for the next shake. */
export function forgetJustMet() {
  justMetSince = Date.now();
  showPeople();
}

/** @param {number} id Of someone who has just been stored. */
export async function welcome(id) {
  await refreshPeople();
  find("#arrival .name")?.focus({ preventScroll: true });
  for (const person of everyone.filter((each) => each.id === id)) await handOverOnArrival(person).finally(showSaving);
}

search.oninput = showMatches;
find("#save-all").onclick = () => save(everyone);
find("#save-rest").onclick = () => save(onlyHere());
find("#save-table").onclick = () => download(csvFile(everyone));
warnBeforeLeaving(() => onlyHere().length > 0);
