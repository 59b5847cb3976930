import { ask, element, fromTemplate, setText, showAvatar } from "./common.js";

const PAGE = 20;
const MOST_LISTED = 500;

// Only these kinds of link are ever made, so a peer can't plant `javascript:` or add headers to a mail.
const FIELDS = [
  ["emails", "E-mail", (text) => /^[^\s@]+@[^\s@]+$/.test(text) && `mailto:${encodeURIComponent(text).replace("%40", "@")}`],
  ["phones", "Phone", (text) => /^\+?[\d\s().-]+$/.test(text) && `tel:${text.replace(/[^+\d]/g, "")}`],
  ["links", "Link", (text) => /^https?:\/\/\S+$/i.test(text) && text],
  ["note", "Note", () => false],
  ["id", "Id", () => false],
];

function lastMet(card) {
  const date = new Date(card.receivedAt * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

function fillHeading(node, card, base) {
  const picture = card.hasPicture && `${base}pictures/${card.id}?met=${card.timesMet}`;
  showAvatar(node.querySelector(".avatar"), card.initials, picture);
  node.querySelector(".name").textContent = card.name;
  node.querySelector(".role").textContent = [...card.fields.title, ...card.fields.organisation].join(" · ");
}

export function makeCard(card, base, badge = "") {
  const node = fromTemplate("card");
  fillHeading(node, card, base);
  node.querySelector(".badge").textContent = badge;
  node.querySelector(".namesake").hidden = !card.hasNamesake;
  const list = node.querySelector("dl");
  for (const [field, label, address] of FIELDS) {
    if (card.fields[field].length > 0) list.append(element("dt", label));
    for (const text of card.fields[field]) {
      const href = address(text);
      const value = list.appendChild(element("dd", href ? "" : text, { dir: "auto" }));
      if (href) value.append(element("a", text, { href, target: "_blank", rel: "noopener noreferrer" }));
    }
  }
  const times = card.timesMet > 1 ? `Met ${card.timesMet} times, last` : "Met";
  node.querySelector(".met").textContent = `${times} ${lastMet(card)} · key ${card.device.slice(0, 8)}`;
  node.querySelector("footer a").href = `${base}vcards/${card.id}`;
  return node;
}

/** The searchable list of one device's contacts, newest first. */
export class ContactList {
  #root;
  #base;
  #count = PAGE;
  #latestRequest = 0;
  #shown;

  constructor(root, base) {
    this.#root = root;
    this.#base = base;
    root.querySelector(".search").oninput = () => this.load(PAGE);
    root.querySelector(".more").onclick = () => this.load(Math.min(this.#count * 2, MOST_LISTED));
  }

  async load(count = this.#count) {
    this.#count = count;
    const part = (selector) => this.#root.querySelector(selector);
    const search = part(".search").value;
    const request = ++this.#latestRequest;
    const { total, cards } = await ask(`${this.#base}contacts?${new URLSearchParams({ search, count })}`);
    if (request !== this.#latestRequest) return;
    // Rows that haven't changed stay, and so does the focus on one of them.
    if (this.#shown !== JSON.stringify(cards)) part(".list").replaceChildren(...cards.map((card) => this.#row(card)));
    this.#shown = JSON.stringify(cards);
    setText(part(".total"), total.toLocaleString());
    const hasMore = total > cards.length;
    part(".more").hidden = !hasMore || count === MOST_LISTED;
    const nobody = search ? "No contact matches." : "Nobody yet. Cards that you receive are kept here.";
    setText(part(".empty"), total === 0 ? nobody : hasMore && count === MOST_LISTED ? "Search to find the others." : "");
    part(".download").hidden = total === 0;
    part(".download").href = `${this.#base}vcards?${new URLSearchParams({ search })}`;
  }

  #row(card) {
    const node = fromTemplate("row");
    fillHeading(node, card, this.#base);
    const remark = card.hasNamesake ? "same name as another" : card.timesMet > 1 ? `${card.timesMet} times` : "";
    node.querySelector(".when").textContent = `${lastMet(card)}\n${remark}`;
    node.querySelector("button").onclick = () => {
      const viewer = document.getElementById("viewer");
      viewer.firstElementChild.replaceChildren(makeCard(card, this.#base));
      viewer.showModal();
    };
    return node;
  }
}
