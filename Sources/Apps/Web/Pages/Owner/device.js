import { ContactList, makeCard } from "./cards.js";
import { showOwnCode } from "./codes.js";
import { ask, element, find, fromTemplate, pictureSource, setText, showAvatar } from "./common.js";
import { editProfile, showOwnCards } from "./editor.js";
import { Plot } from "./plot.js";

/**
 * @typedef {{ peer: string, code: string, needsAnswer: boolean }} Prompt
 *
 * @typedef {object} Status The device's own account of where it stands, which this page only shows.
 * @property {string} phase
 * @property {string} instruction
 * @property {string} headline
 * @property {string} detail
 * @property {string} [notice]
 * @property {boolean} isShaking
 * @property {Record<string, string>} peers
 * @property {Record<string, string>} names
 * @property {Prompt[]} prompts
 * @property {number} [fraction]
 * @property {Record<string, number | undefined>} steps
 * @property {{ contact: number, isNew: boolean }} [arrival]
 * @property {number} arrivals
 *
 * @typedef {{ progress: Status, source?: string, warnings: string[], needsCard: boolean, motion: number[][] }} View
 */

/** @type {Record<string, string>} */
const PEER_WORDS = { sent: "has your profile", matched: "is a match", shaking: "is shaking", notShaking: "is near" };
const MOST_PEERS_SHOWN = 8;

/** One device's part of the page. */
export class Device {
  #arrivalShown = "";
  #peersShown = "";
  #hasAskedForCard = false;
  #isPaused = false;
  /** @type {Prompt | undefined} */
  #prompt;

  /**
   * @param {number} index
   * @param {Element} parent
   */
  constructor(index, parent) {
    this.base = `devices/${index}/`;
    this.root = parent.appendChild(fromTemplate("device"));
    this.plot = new Plot(/** @type {HTMLCanvasElement} */ (this.part("canvas")));
    this.contacts = new ContactList(this.part(".contacts"), this.base);
    this.part(".shake").onclick = () => ask(`${this.base}shake`, "");
    this.part(".pause").onclick = () => ask(this.base + (this.#isPaused ? "resume" : "pause"), "");
    this.part(".accept").onclick = () => this.#answer(true);
    this.part(".decline").onclick = () => this.#answer(false);
    this.part(".own-code").onclick = () => showOwnCode(this.base);
    this.part(".edit").onclick = () => this.#edit();
    this.#showOwner();
  }

  /** @param {string} selector */
  part(selector) {
    return find(this.root, selector);
  }

  reload() {
    return Promise.all([this.#showOwner(), this.#showContacts()]);
  }

  #showContacts() {
    return document.body.classList.contains("kiosk") ? undefined : this.contacts.load();
  }

  /**
   * @param {View} view
   * @param {number} now On the clock of the motion's times.
   */
  show({ progress: status, source, warnings, needsCard, motion }, now) {
    const prompt = status.prompts.find((each) => each.needsAnswer) ?? status.prompts[0];
    Object.assign(this.part(".live").dataset, { phase: prompt ? "confirm" : status.phase, do: status.instruction });
    this.root.classList.toggle("shaking", status.isShaking);
    setText(this.part(".headline"), needsCard ? "Welcome!" : status.headline);
    setText(this.part(".detail"), needsCard ? "Fill in the card that you want to give." : status.detail);
    setText(this.part(".source"), source ? `Motion: ${source}` : "No motion sensor");
    setText(this.part(".warnings"), warnings.join("\n"));
    setText(this.part(".notice"), warnings.includes(status.notice ?? "") ? "" : (status.notice ?? ""));
    this.plot.add(motion, now);
    this.part(".still").hidden = this.plot.lastTime > 0;
    this.#showSwitch(status.phase === "paused", needsCard);
    this.#showSteps(status);
    this.#showPrompt(prompt);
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

  /** @param {boolean} accept */
  #answer(accept) {
    this.part(".shake").focus();
    return ask(`${this.base}answer`, JSON.stringify({ peer: this.#prompt?.peer, accept }));
  }

  /**
   * @param {boolean} isPaused
   * @param {boolean} needsCard
   */
  #showSwitch(isPaused, needsCard) {
    this.#isPaused = isPaused;
    setText(this.part(".pause"), isPaused ? "Resume" : "Pause");
    this.part(".pause").hidden = needsCard;
    this.part(".shake").hidden = isPaused;
  }

  /**
   * The steps stay on show with their times, since they pass too fast to watch.
   * @param {Status} status
   */
  #showSteps({ steps, peers, fraction }) {
    const [near, ...timed] = this.part(".steps").children;
    near.classList.toggle("reached", Object.keys(peers).length > 0 || steps.matched !== undefined);
    ["shaking", "matched", "received", "sent"].forEach((step, index) => {
      const seconds = steps[step];
      timed[index].classList.toggle("reached", seconds !== undefined);
      setText(find(timed[index], "small"), seconds === undefined ? "" : `${seconds.toFixed(2)} s`);
    });
    Object.assign(this.part("progress"), { hidden: fraction === undefined, value: fraction ?? 0 });
  }

  /** @param {Prompt | undefined} prompt */
  #showPrompt(prompt) {
    const isNew = prompt?.needsAnswer && prompt.code !== this.#prompt?.code;
    this.#prompt = prompt;
    this.part(".prompt").hidden = !prompt;
    if (!prompt) return;
    setText(this.part(".code"), `${prompt.code.slice(0, 3)} ${prompt.code.slice(3)}`);
    this.part(".answers").hidden = !prompt.needsAnswer;
    // The group and not its Yes button, so that a key meant for something else can't give consent.
    if (isNew && !document.activeElement?.matches("input, textarea")) this.part(".prompt").focus();
  }

  /** @param {Status} status */
  #showPeers({ peers, names }) {
    const wanted = JSON.stringify([peers, names]);
    if (this.#peersShown === wanted) return;
    this.#peersShown = wanted;
    const order = Object.keys(PEER_WORDS);
    const sorted = Object.entries(peers).sort(([, a], [, b]) => order.indexOf(a) - order.indexOf(b));
    const items = sorted.slice(0, MOST_PEERS_SHOWN).map(([id, state]) => {
      const item = element("li", ` ${PEER_WORDS[state]}`);
      item.prepend(element("bdi", names[id] ?? `Device ${id.slice(0, 6)}`));
      item.dataset.state = state;
      return item;
    });
    if (sorted.length > items.length) items.push(element("li", `and ${sorted.length - items.length} more`));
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
    const badge = arrival?.isNew ? "New contact" : "Met again";
    this.part(".arrival").replaceChildren(...(card ? [makeCard(card, this.base, badge)] : []));
  }
}
