import { t } from "./language.js";

/**
 * A check code that is on show.
 * @typedef {object} Prompt
 * @property {string} code
 * @property {string} colour
 * @property {boolean} needsAnswer False while the partner decides.
 * @property {number} [devices] How many the yes covers, in a group.
 * @property {boolean} movedTogether The partner has no screen, so there is no code to compare.
 */

/**
 * Several devices could be the partner.
 * @typedef {object} Choice
 * @property {string} number This device's own.
 * @property {string[]} candidates The others' numbers, or none if there are too many to list.
 * @property {string} [picked]
 */

/**
 * Where a device stands. The pages only show this, and work nothing out themselves.
 * @typedef {object} Status
 * @property {string} phase
 * @property {string} instruction
 * @property {{ headline: string, detail: string, values: Record<string, string> }} words
 * @property {boolean} [suggestsButton] Shaking seems not to work for this person.
 * @property {number} [progress]
 * @property {boolean} isShaking
 * @property {Prompt[]} prompts
 * @property {Choice} [choice]
 * @property {{ name?: string, fields: string[] }} [gives] What a yes gives. Only the owner is told.
 * @property {Record<string, string>} peers
 * @property {Record<string, string>} names
 * @property {Record<string, number | undefined>} steps
 * @property {{ contact: number, isNew: boolean }} [arrival]
 * @property {number} arrivals
 * @property {string} [notice]
 * @property {string} [motionSource]
 */

/** @type {Record<string, string>} */
const TONES = { paused: "off", seeking: "busy", matched: "good", exchanged: "good", noMatch: "bad", failed: "bad" };

/**
 * Whether the person has a code or a choice to look at.
 * @param {Status} status
 */
export function isAsking(status) {
  return status.prompts.length > 0 || Boolean(status.choice);
}

/**
 * The value of `data-tone`, which colours the headline.
 * @param {Status} status
 */
export function toneOf(status) {
  if (isAsking(status)) return "";
  return ["harder", "faster", "keepGoing"].includes(status.instruction) ? "busy" : (TONES[status.phase] ?? "");
}

/**
 * The headline and the detail, in the page's language.
 * @param {Status} status
 */
export function wordsOf({ words: { headline, detail, values } }) {
  return [t(headline, values), t(detail, values)];
}
