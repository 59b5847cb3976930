import { ask } from "./ask.js";
import { element, find, fromTemplate, setText, showAvatar, showProblem } from "./dom.js";
import { entryElement } from "./entry.js";
import { locale, t, when } from "./language.js";

/**
 * @typedef {{ at: number, text: string, gave?: string }} Occasion
 * @typedef {Required<import("./entry.js").Row>} Row
 *
 * @typedef {object} Card A contact, as AddressBook.swift gives it.
 * @property {number} id
 * @property {string} name
 * @property {string} initials
 * @property {string[]} role
 * @property {Row[]} rows
 * @property {boolean} hasPicture
 * @property {string} device
 * @property {number} receivedAt
 * @property {number} timesMet
 * @property {boolean} hasNamesake
 * @property {boolean} isImported
 * @property {string} ownNote
 * @property {string[]} tags
 * @property {Occasion[]} meetings
 * @property {Occasion[]} changes
 */

const PAGE = 20;
const MOST_LISTED = 500;

/**
 * @param {Element} node
 * @param {Card} card
 * @param {string} base
 */
function fillHeading(node, card, base) {
  const picture = card.hasPicture && `${base}pictures/${card.id}?met=${card.timesMet}`;
  showAvatar(find(".avatar", node), card.initials, picture);
  setText(find(".name", node), card.name);
  setText(find(".role", node), card.role.join(" · "));
}

/**
 * A field's heading and entries, for a description list.
 * @param {Row} row
 */
function rowElements({ field, heading, entries }) {
  return [element("dt", t(heading)), ...entries.map((entry) => entryElement("dd", field, entry))];
}

/**
 * It shows none of the user's own remarks, since the other person may be looking at the screen.
 * @param {Card} card
 * @param {string} base
 */
export function makeCard(card, base, badge = "") {
  const node = fromTemplate("card");
  fillHeading(node, card, base);
  setText(find(".badge", node), badge);
  find(".namesake", node).hidden = !card.hasNamesake;
  find("dl", node).append(...card.rows.flatMap(rowElements));
  const values = { when: when(card.receivedAt * 1000), count: card.timesMet, key: card.device.slice(0, 8) };
  const met =
    card.timesMet > 1
      ? t("Met {{count}} times, last {{when}} · key {{key}}", values)
      : t("Met {{when}} · key {{key}}", values);
  setText(find(".met", node), card.isImported ? t("Imported {{when}}", values) : met);
  find("footer a", node).setAttribute("href", `${base}vcards/${card.id}`);
  return node;
}

/**
 * Shows one contact, with its past and the user's remarks, each of which is saved as soon as it is changed.
 * @param {Card} listed
 * @param {string} base
 * @param {() => void} onSaved
 */
async function viewContact(listed, base, onSaved) {
  const address = `${base}contacts/${listed.id}`;
  /** @type {Card} */
  const card = await ask(address);
  const viewer = /** @type {HTMLDialogElement} */ (find("#viewer"));
  const outcome = find(".outcome", viewer);
  const values = { ownNote: card.ownNote, tags: card.tags.join(", "), event: card.meetings[0]?.text ?? "" };
  /** @type {(() => Promise<void>)[]} */
  const saves = [];
  for (const [name, value] of Object.entries(values)) {
    const input = /** @type {HTMLInputElement} */ (find(`[name=${name}]`, viewer));
    let saved = value;
    const save = async () => {
      if (input.value === saved) return;
      const before = saved;
      saved = input.value;
      try {
        showPast(viewer, await ask(address, JSON.stringify({ [name]: saved })));
        setText(outcome, t("Saved."));
        onSaved();
      } catch (error) {
        saved = before;
        setText(outcome, `${t("Not saved.")} ${/** @type {Error} */ (error).message}`);
        if (!viewer.open) showProblem(outcome.textContent ?? "");
      }
    };
    input.value = value;
    input.onchange = save;
    saves.push(save);
  }
  // Escape closes the dialog without a change event.
  viewer.onclose = () => Promise.all(saves.map((save) => save()));
  setText(outcome, "");
  find("div", viewer).replaceChildren(makeCard(card, base));
  showPast(viewer, card);
  viewer.showModal();
}

/**
 * @param {Element} viewer
 * @param {Card} card
 */
function showPast(viewer, card) {
  const meetings = card.meetings.map(({ at, text, gave }) => ({
    at,
    text: [
      text ? t("met at {{event}}", { event: text }) : t("met"),
      gave && t("got your card “{{name}}”", { name: gave }),
    ]
      .filter(Boolean)
      .join(" · "),
  }));
  const past = [...meetings, ...card.changes].sort((a, b) => b.at - a.at);
  const lines = past.flatMap(({ at, text }) => [element("dt", when(at * 1000)), element("dd", text)]);
  find(".past", viewer).hidden = past.length < 2 && !card.meetings[0]?.gave;
  find(".past dl", viewer).replaceChildren(...lines);
}

/** The searchable list of one device's contacts, newest first. */
export class ContactList {
  #root;
  #base;
  #count = PAGE;
  #latestRequest = 0;
  #shown = "";

  /**
   * @param {Element} root
   * @param {string} base
   */
  constructor(root, base) {
    this.#root = root;
    this.#base = base;
    const event = this.#input(".event input");
    event.onchange = () => ask(`${base}event`, JSON.stringify({ event: event.value }));
    find(".search", root).oninput = () => this.load(PAGE);
    find(".more", root).onclick = () => this.load(Math.min(this.#count * 2, MOST_LISTED));
  }

  async load(count = this.#count) {
    this.#count = count;
    const search = this.#input(".search").value;
    const request = ++this.#latestRequest;
    /** @type {{ total: number, cards: Card[], event: string }} */
    const { total, cards, event } = await ask(
      `${this.#base}contacts?${new URLSearchParams({ search, count: String(count) })}`,
    );
    if (request !== this.#latestRequest) return;
    // Rows that haven't changed stay, and so does the focus on one of them.
    const wanted = JSON.stringify(cards);
    if (this.#shown !== wanted) find(".list", this.#root).replaceChildren(...cards.map((card) => this.#row(card)));
    this.#shown = wanted;
    if (document.activeElement !== this.#input(".event input")) this.#input(".event input").value = event;
    this.#showTotal(total, cards.length, search);
  }

  /** @param {string} selector */
  #input(selector) {
    return /** @type {HTMLInputElement} */ (find(selector, this.#root));
  }

  /**
   * @param {number} total
   * @param {number} listed
   * @param {string} search
   */
  #showTotal(total, listed, search) {
    setText(find(".total", this.#root), total.toLocaleString(locale));
    find(".more", this.#root).hidden = total === listed || this.#count === MOST_LISTED;
    let remark = "";
    if (total === 0)
      remark = search ? t("No contact matches.") : t("Nobody yet. Cards that you receive are kept here.");
    if (total > listed && this.#count === MOST_LISTED) remark = t("Search to find the others.");
    setText(find(".empty", this.#root), remark);
    for (const [selector, route] of Object.entries({ ".download": "vcards", ".outlook": "outlook" })) {
      const link = find(selector, this.#root);
      link.hidden = total === 0;
      link.setAttribute("href", `${this.#base}${route}?${new URLSearchParams({ search })}`);
    }
  }

  /** @param {Card} card */
  #row(card) {
    const node = fromTemplate("row");
    fillHeading(node, card, this.#base);
    let remark = card.timesMet > 1 ? t("{{count}} times", { count: card.timesMet }) : "";
    if (card.hasNamesake) remark = t("same name as another");
    setText(find(".when", node), `${when(card.receivedAt * 1000)}\n${remark}`);
    find("button", node).onclick = () => viewContact(card, this.#base, () => this.load());
    return node;
  }
}
