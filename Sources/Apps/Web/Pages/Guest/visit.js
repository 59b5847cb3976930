import { ask, Refusal } from "./host.js";
import { keep } from "./keeping.js";

/**
 * What the host says of this phone's device.
 * @typedef {object} News
 * @property {string} phase
 * @property {string} instruction
 * @property {string} headline
 * @property {string} detail
 * @property {number} [progress]
 * @property {{ peer: string, code: string, needsAnswer: boolean }[]} prompts
 * @property {number} [card] One that waits to be fetched and kept.
 * @property {boolean} isBusy
 * @property {boolean} takesPresses
 */

// Milliseconds between reports. A phone that is only being held costs the host one request a second.
const HURRIED = 70;
const CALM = 1000;
const GONE = 410;

/** This phone's stay at the host: motion goes up, and news comes back in each answer. */
export class Visit {
  /** @type {string | null} */
  #pass = null;
  #own;
  #motion;
  #wake = () => {};
  #isOver = false;
  /** @type {Set<number>} */
  #fetching = new Set();

  /** @type {(news: News) => void} */
  onNews = () => {};
  /** @type {(problem: unknown) => void} Gets "" when the host answers. */
  onConnection = () => {};
  /** @type {(problem?: unknown) => void} Called when a card has been kept, or couldn't be. */
  onCard = () => {};

  /**
   * @param {import("./keeping.js").Own} own
   * @param {import("./motion.js").Motion} motion
   */
  constructor(own, motion) {
    this.#own = own;
    this.#motion = motion;
    motion.onLively = () => this.#wake();
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) this.#wake();
      else if (this.#pass) navigator.sendBeacon(`visits/${this.#pass}/away`);
    });
  }

  async run() {
    let failures = 0;
    while (!this.#isOver) {
      let isBusy = false;
      try {
        if (!document.hidden) isBusy = await this.#report();
        failures = 0;
        this.onConnection("");
      } catch (error) {
        failures += 1;
        const isForgotten = error instanceof Refusal && error.status === GONE;
        if (isForgotten) this.#pass = null;
        // One lost request is not worth a warning.
        if (failures > 1 && !this.#isOver) this.onConnection(error);
      }
      const isHurried = failures === 1 || (failures === 0 && (isBusy || this.#motion.isLively));
      await new Promise((resume) => {
        this.#wake = () => resume(null);
        setTimeout(resume, isHurried ? HURRIED : CALM);
      });
    }
  }

  /** Stands in for a shake. */
  press() {
    return this.#tell("press");
  }

  /**
   * @param {string} peer
   * @param {boolean} accept
   */
  answer(peer, accept) {
    return this.#tell("answer", JSON.stringify({ peer, accept }));
  }

  /** Makes the host forget this phone now. If it can't be reached, it soon does so by itself. */
  async end() {
    this.#isOver = true;
    await this.#tell("end").catch(() => {});
  }

  /**
   * @param {string} action
   * @param {string} [body]
   */
  async #tell(action, body) {
    await ask(`visits/${this.#pass}/${action}`, body, 5);
    this.#wake();
  }

  /** Returns whether more news is due soon. */
  async #report() {
    this.#pass ??= (await ask("join", JSON.stringify(this.#own))).pass;
    /** @type {News} */
    const news = await ask(`visits/${this.#pass}/motion`, this.#motion.takeBatch(), 3);
    this.onNews(news);
    if (news.card) this.#fetch(news.card);
    return news.isBusy || Boolean(news.card);
  }

  /**
   * The sender gets its receipt only once the card is kept. After a lost request, the next news names the card again.
   * @param {number} number
   */
  async #fetch(number) {
    if (this.#fetching.has(number)) return;
    this.#fetching.add(number);
    const card = await ask(`visits/${this.#pass}/cards/${number}`).catch(() => null);
    if (card && !this.#isOver) {
      const problem = await keep(card).catch((/** @type {unknown} */ error) => error);
      this.onCard(problem);
      await this.#tell(`cards/${number}/${problem ? "lost" : "kept"}`).catch(() => {});
    }
    this.#fetching.delete(number);
  }
}
