// All that stays on the phone: its owner's card, the secret that its key is made from, and the people met.
import { t } from "./language.js";
import { readSetting } from "./settings.js";

/** @typedef {Record<string, any>} Profile A card as it is given. The host's manual describes it. */
/** @typedef {{ secret: string, profile: Profile }} Own */

/**
 * A card that has arrived.
 * @typedef {object} Card
 * @property {string} device The fingerprint of the sender's key.
 * @property {string} name
 * @property {import("./entry.js").Row[]} rows
 * @property {string} [picture]
 * @property {string} vcard
 * @property {string} [event]
 */

/**
 * What this phone knows besides the card.
 * @typedef {object} Remarks
 * @property {number} id
 * @property {number} metAt The latest meeting.
 * @property {{ at: number, event?: string }[]} meetings
 * @property {string} [ownNote]
 * @property {boolean} [isHandedOver] Whether it went to the phone as it now is. No page can learn if it was saved.
 */

/** @typedef {Card & Remarks} Person */

const OWN = "shakematch-own-1";
const DATABASE = "shakematch-met-1";

function cannotKeep() {
  return new Error(t("This browser won’t keep anything. Free some space, or open the address in Safari or Chrome."));
}

/** @returns {Own | null} */
export function loadOwn() {
  try {
    return JSON.parse(readSetting(OWN) ?? "null");
  } catch {
    return null;
  }
}

/** @param {Profile} profile */
export function saveOwn(profile) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(32))];
  const secret = loadOwn()?.secret ?? bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    localStorage.setItem(OWN, JSON.stringify({ secret, profile }));
  } catch {
    throw cannotKeep();
  }
}

/**
 * Does the work in one transaction, and returns once that is on the disk.
 * @param {(people: IDBObjectStore) => void} work
 * @returns {Promise<void>}
 */
function withPeople(work) {
  return new Promise((resolve, reject) => {
    const fail = () => reject(cannotKeep());
    // It is opened each time, since Safari loses a connection that was left in the background.
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore("people", { keyPath: "id", autoIncrement: true });
    opening.onerror = fail;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("people", "readwrite", { durability: "strict" });
      transaction.oncomplete = () => resolve();
      transaction.onabort = fail;
      work(transaction.objectStore("people"));
      opening.result.close();
    };
  });
}

/**
 * @param {IDBRequest} request
 * @param {(result: any) => void} use
 */
function onResult(request, use) {
  request.onsuccess = () => use(request.result);
}

/** @type {Record<string, ((text: string) => string | false) | undefined>} */
const STORED_LINKS = {
  emails: (text) => /^[^\s@]+@[^\s@]+$/.test(text) && `mailto:${encodeURIComponent(text).replace("%40", "@")}`,
  phones: (text) => /^\+?[\d\s().-]+$/.test(text) && `tel:${text.replace(/[^+\d]/g, "")}`,
  links: (text) => /^https?:\/\/\S+$/i.test(text) && text,
};

/**
 * The first format had a list of bare texts for each field, and no meetings.
 * @param {Person & { fields?: Record<string, string[]> }} stored
 * @returns {Person}
 */
function migrated({ fields, ...person }) {
  const rows = Object.entries(fields ?? {}).map(([field, texts]) => ({
    field,
    entries: texts.map((text) => ({ text, link: STORED_LINKS[field]?.(text) || undefined })),
  }));
  return fields ? { ...person, rows, meetings: [{ at: person.metAt }] } : person;
}

/** Everyone met, the latest first. */
export async function loadPeople() {
  /** @type {Person[]} */
  const everyone = [];
  await withPeople((people) => onResult(people.getAll(), (all) => everyone.push(...all.map(migrated))));
  return everyone.sort((one, other) => other.metAt - one.metAt);
}

/**
 * @param {Card} card
 * @param {string} field
 */
export function entriesOf(card, field) {
  return card.rows.find((row) => row.field === field)?.entries ?? [];
}

/**
 * Whether the first card is from the same device as the second, and says all that it does.
 * @param {Card} card
 * @param {Card} other
 */
function covers(card, other) {
  const has = (/** @type {string} */ field, /** @type {import("./entry.js").Entry} */ { text, label }) =>
    entriesOf(card, field).some((entry) => entry.text === text && (!label || entry.label === label));
  return (
    card.device === other.device &&
    (Boolean(card.picture) || !other.picture) &&
    other.rows.every(({ field, entries }) => entries.every((entry) => has(field, entry)))
  );
}

/**
 * Meeting again makes no duplicate, and loses nothing: a card gives way only to one that covers it.
 * @param {Card} card
 * @returns {Promise<number>} The person's id.
 */
export async function keep(card) {
  let id = 0;
  await withPeople((people) =>
    onResult(people.getAll(), (/** @type {Person[]} */ stored) => {
      const all = stored.map(migrated);
      const covered = all.filter((person) => covers(card, person));
      const fuller = covered.length > 0 ? undefined : all.find((person) => covers(person, card));
      const earlier = fuller ? [fuller] : covered;
      const metAt = Date.now();
      const known = earlier.flatMap((person) => person.meetings);
      const isToday = (/** @type {number} */ time) => new Date(time).toDateString() === new Date().toDateString();
      const isKnown = known.some(({ at, event }) => event === card.event && isToday(at));
      const isSame =
        earlier.length === 1 && covers(earlier[0], card) && (fuller || earlier[0].picture === card.picture);
      const person = {
        ...earlier[0],
        ...(fuller ?? card),
        metAt,
        meetings: isKnown ? known : [...known, { at: metAt, event: card.event }],
        ownNote: earlier.flatMap(({ ownNote }) => ownNote || []).join("\n"),
        isHandedOver: Boolean(isKnown && isSame && earlier[0].isHandedOver),
      };
      for (const merged of earlier.slice(1)) people.delete(merged.id);
      onResult(people.put(person), (key) => {
        id = key;
      });
    }),
  );
  return id;
}

/**
 * Changes these people, both here and on the disk.
 * @param {Person[]} some
 * @param {Partial<Remarks>} changes
 */
export function change(some, changes) {
  for (const person of some) Object.assign(person, changes);
  return withPeople((people) => {
    for (const { id } of some) onResult(people.get(id), (stored) => stored && people.put({ ...stored, ...changes }));
  });
}

/** @param {Person} person */
export function remove(person) {
  return withPeople((people) => people.delete(person.id));
}

export async function wipe() {
  await withPeople((people) => people.clear());
  localStorage.clear();
}
