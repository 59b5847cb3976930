import { ask, Refusal } from "./ask.js";
import { greetHost } from "./host.js";
import { isAsking } from "./status.js";
import { keep, loadOwn } from "./storage.js";

/**
 * What the host says of this phone's device: its status, and the number of a card that waits to be fetched.
 * @typedef {import("./status.js").Status & { card?: number }} Report
 */

// Milliseconds between requests: while motion or a card is on its way, while people decide, and at rest.
const FAST = 70;
const MEDIUM = 250;
const SLOW = 1000;
const GONE = 410;

/** This phone's stay at the host: motion goes up, and the status comes back in each answer. */
export class Visit {
  /** @type {string | null} */
  #pass = null;
  /** What this phone joined with. */
  #own = "";
  #motion;
  #wake = () => {};
  #isOver = false;
  /** @type {Set<number>} */
  #fetching = new Set();

  /** @type {(status: Report) => void} */
  onStatus = () => {};
  /** @type {(problem: unknown) => void} Gets "" when the host answers. */
  onConnection = () => {};
  /** @type {(id: number) => Promise<void>} Called when a card has been kept. The sender's receipt waits for it. */
  onCard = async () => {};
  /** @type {(problem: unknown) => void} */
  onCardLost = () => {};

  /** @param {import("./motion.js").Motion} motion */
  constructor(motion) {
    this.#motion = motion;
    motion.onLively = () => this.#wake();
    const leave = () => this.#pass && navigator.sendBeacon(`visits/${this.#pass}/away`);
    document.addEventListener("visibilitychange", () => (document.hidden ? leave() : this.#wake()));
    // Safari doesn't always report a tab that is closed as hidden.
    addEventListener("pagehide", leave);
  }

  async run() {
    let failures = 0;
    while (!this.#isOver) {
      let pause = SLOW;
      try {
        if (!document.hidden) {
          pause = await this.#report();
          failures = 0;
          this.onConnection("");
        }
      } catch (error) {
        failures += 1;
        const isForgotten = error instanceof Refusal && error.status === GONE;
        if (isForgotten) this.#pass = null;
        // One lost request is not worth a warning.
        if (failures > 1 && !this.#isOver) this.onConnection(error);
      }
      if (failures === 1) pause = FAST;
      await new Promise((resume) => {
        this.#wake = () => resume(null);
        setTimeout(resume, pause);
      });
    }
  }

  /** Makes the host forget this phone now. If it can't be reached, it soon does so by itself. */
  async end() {
    this.#isOver = true;
    await this.tell("end").catch(() => {});
  }

  /**
   * @param {string} action
   * @param {string} [body]
   */
  async tell(action, body = "") {
    await ask(`visits/${this.#pass}/${action}`, body, 5);
    this.#wake();
  }

  /** Sends the motion, takes the status, and returns how long to wait before doing so again. */
  async #report() {
    // Another tab may have changed the card, or wiped it.
    const own = JSON.stringify(loadOwn());
    if (own === "null") return SLOW;
    if (!this.#pass || own !== this.#own) {
      await greetHost();
      this.#pass = (await ask("join", own)).pass;
      this.#own = own;
    }
    /** @type {Report} */
    const report = await ask(`visits/${this.#pass}/motion`, this.#motion.takeBatch(), 3);
    this.onStatus(report);
    if (report.card) this.#fetch(report.card);
    // In a crowd, the shake has done its job once the keypad shows, and the host is at its busiest.
    if (report.choice?.candidates.length === 0) return MEDIUM;
    if (this.#motion.isLively || report.card) return FAST;
    if (isAsking(report)) return MEDIUM;
    return ["seeking", "matched"].includes(report.phase) ? FAST : SLOW;
  }

  /**
   * The sender gets its receipt only once the card is kept. After a lost request, the next report names the card again.
   * @param {number} number
   */
  async #fetch(number) {
    if (this.#fetching.has(number)) return;
    this.#fetching.add(number);
    const card = await ask(`visits/${this.#pass}/cards/${number}`, "").catch(() => null);
    if (card && !this.#isOver) {
      const id = await keep(card).catch(this.onCardLost);
      if (id) await this.onCard(id);
      await this.tell(`cards/${number}/${id ? "kept" : "lost"}`).catch(() => {});
    }
    this.#fetching.delete(number);
  }
}
