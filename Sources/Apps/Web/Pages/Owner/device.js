import { ask } from "./ask.js";
import { ContactList, makeCard } from "./cards.js";
import { element, find, fromTemplate, pictureSource, setText, showAvatar } from "./dom.js";
import { editProfile, showOwnCards } from "./editor.js";
import { Gift } from "./gift.js";
import { locale, t } from "./language.js";
import { showOwnCode } from "./own-code.js";
import { Plot } from "./plot.js";
import { Question } from "./question.js";
import { isAsking, toneOf, wordsOf } from "./status.js";

/**
 * @typedef {import("./status.js").Status} Status
 * @typedef {import("./gift.js").View & { warnings: string[], needsCard: boolean, motion: number[][] }} View
 */

const MOST_PEERS_SHOWN = 8;
const SECONDS = {
  style: /** @type {const} */ ("unit"),
  unit: "second",
  unitDisplay: /** @type {const} */ ("narrow"),
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
};

/** One device's part of the page. */
export class Device {
  #arrivalShown = "";
  #peersShown = "";
  #hasAskedForCard = false;
  #isPaused = false;

  /**
   * @param {number} index
   * @param {Element} parent
   */
  constructor(index, parent) {
    this.base = `devices/${index}/`;
    this.root = parent.appendChild(fromTemplate("device"));
    this.plot = new Plot(/** @type {HTMLCanvasElement} */ (this.part("canvas")));
    this.contacts = new ContactList(this.part(".contacts"), this.base);
    this.gift = new Gift(this.part(".gift"));
    this.question = new Question(this.part(".question"), (action, body) =>
      ask(this.base + action, JSON.stringify({ ...JSON.parse(body), ...this.gift.choice })),
    );
    this.part(".shake").onclick = () => ask(`${this.base}shake`, "");
    this.part(".pause").onclick = () => ask(this.base + (this.#isPaused ? "resume" : "pause"), "");
    this.part(".own-code").onclick = () => showOwnCode(this.base);
    this.part(".edit").onclick = () => this.#edit();
    this.#showOwner();
  }

  /** @param {string} selector */
  part(selector) {
    return find(selector, this.root);
  }

  reload() {
    return Promise.all([this.#showOwner(), this.#showContacts()]);
  }

  #showContacts() {
    return document.body.dataset.audience === "owner" ? this.contacts.load() : undefined;
  }

  /**
   * @param {View} view
   * @param {number} now On the clock of the motion's times.
   */
  show(view, now) {
    const { status, warnings, needsCard, motion } = view;
    this.part(".live").dataset.tone = toneOf(status);
    this.root.classList.toggle("asking", isAsking(status));
    this.root.classList.toggle("shaking", status.isShaking);
    this.root.classList.toggle("suggests-button", Boolean(status.suggestsButton));
    const [headline, detail] = needsCard
      ? [t("Welcome!"), t("Fill in the card that you want to give.")]
      : wordsOf(status);
    setText(this.part(".headline"), headline);
    setText(this.part(".detail"), detail);
    const source = status.motionSource;
    setText(this.part(".source"), source ? t("Motion: {{source}}", { source }) : t("No motion sensor"));
    setText(this.part(".warnings"), warnings.join("\n"));
    setText(this.part(".notice"), warnings.includes(status.notice ?? "") ? "" : (status.notice ?? ""));
    this.plot.add(motion, now);
    this.part(".still").hidden = this.plot.lastTime > 0;
    this.#showSwitch(status.phase === "paused", needsCard);
    this.#showSteps(status);
    this.question.show(status);
    this.gift.show(view);
    this.#showPeers(status);
    this.#showArrival(status);
    if (needsCard && !this.#hasAskedForCard) this.#edit();
    this.#hasAskedForCard ||= needsCard;
  }

  #edit() {
    return editProfile(this.base, () => this.#showOwner());
  }

  async #showOwner() {
    const { profile, name, initials, ...own } = await ask(`${this.base}profile`);
    showOwnCards(this.part(".own-cards"), own, this.base, () => this.#showOwner());
    this.root.ariaLabel = name;
    setText(this.part(".own-name"), name);
    showAvatar(this.part(".owner .avatar"), initials, pictureSource(profile.userImage));
  }

  /**
   * @param {boolean} isPaused
   * @param {boolean} needsCard
   */
  #showSwitch(isPaused, needsCard) {
    this.#isPaused = isPaused;
    setText(this.part(".pause"), isPaused ? t("Resume") : t("Pause"));
    this.part(".pause").hidden = needsCard;
    this.part(".shake").hidden = isPaused;
  }

  /**
   * The steps stay on show with their times, since they pass too fast to watch.
   * @param {Status} status
   */
  #showSteps({ steps, peers, progress }) {
    const [near, ...timed] = this.part(".steps").children;
    near.classList.toggle("reached", Object.keys(peers).length > 0 || steps.matched !== undefined);
    ["shaking", "matched", "received", "sent"].forEach((step, index) => {
      const seconds = steps[step];
      timed[index].classList.toggle("reached", seconds !== undefined);
      setText(find("small", timed[index]), seconds === undefined ? "" : seconds.toLocaleString(locale, SECONDS));
    });
    Object.assign(this.part("progress"), { hidden: progress === undefined, value: progress ?? 0 });
  }

  /** @param {Status} status */
  #showPeers({ peers, names }) {
    const wanted = JSON.stringify([peers, names]);
    if (this.#peersShown === wanted) return;
    this.#peersShown = wanted;
    /** @type {Record<string, string>} */
    const words = {
      sent: t("has your card"),
      matched: t("is a match"),
      shaking: t("is shaking"),
      notShaking: t("is near"),
    };
    const order = Object.keys(words);
    const sorted = Object.entries(peers).sort(([, a], [, b]) => order.indexOf(a) - order.indexOf(b));
    const items = sorted.slice(0, MOST_PEERS_SHOWN).map(([id, state]) => {
      const item = element("li", ` ${words[state]}`);
      item.prepend(element("bdi", names[id] ?? t("Device {{id}}", { id: id.slice(0, 6) })));
      item.dataset.state = state;
      return item;
    });
    if (sorted.length > items.length)
      items.push(element("li", t("and {{count}} more", { count: sorted.length - items.length })));
    this.part(".peers").replaceChildren(...items);
  }

  /** @param {Status} status */
  async #showArrival({ arrival, arrivals }) {
    const wanted = `${arrivals} ${arrival?.contact}`;
    if (this.#arrivalShown === wanted) return;
    this.#arrivalShown = wanted;
    this.#showContacts();
    // The contact may have been deleted since it came.
    const card = arrival && (await ask(`${this.base}contacts/${arrival.contact}`).catch(() => null));
    if (this.#arrivalShown !== wanted) return;
    const badge = arrival?.isNew ? t("New contact") : t("Met again");
    this.part(".arrival").replaceChildren(...(card ? [makeCard(card, this.base, badge)] : []));
  }
}
