// All that stays on the phone: its owner's card, the secret that its key is made from, and the people met.

/**
 * A card as it is given. The host's manual describes it.
 * @typedef {object} Profile
 * @property {string | null} [userName]
 * @property {string | null} [userID]
 * @property {string | null} [userImage]
 * @property {string[]} [emails]
 * @property {string[]} [phones]
 * @property {string[]} [links]
 * @property {string} [organisation]
 * @property {string} [title]
 * @property {string} [note]
 * @property {Record<string, string>} [nameParts]
 * @property {Record<string, string>} [labels]
 */

/** @typedef {{ secret: string, profile: Profile }} Own */

/**
 * A card that has arrived.
 * @typedef {object} Card
 * @property {string} device The fingerprint of the sender's key.
 * @property {string} name
 * @property {Record<string, string[]>} fields
 * @property {string} [picture]
 * @property {string} vcard
 */

/** @typedef {Card & { id?: number, metAt: number }} Person */

// The number in each name is the version of what it holds.
const OWN = "shakematch-own-1";
const DATABASE = "shakematch-met-1";
const CANNOT_KEEP = "This browser won’t keep anything. Free some space, or open the address in Safari or Chrome.";

/** @returns {Own | null} */
export function loadOwn() {
  try {
    return JSON.parse(localStorage.getItem(OWN) ?? "null");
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
    throw new Error(CANNOT_KEEP);
  }
}

/**
 * Does the work in one transaction, and returns once that is on the disk.
 * @param {(people: IDBObjectStore, all: Person[]) => void} work
 * @returns {Promise<void>}
 */
function withPeople(work) {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(CANNOT_KEEP));
    // It is opened each time, since Safari loses a connection that was left in the background.
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore("people", { keyPath: "id", autoIncrement: true });
    opening.onerror = fail;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("people", "readwrite", { durability: "strict" });
      transaction.oncomplete = () => resolve();
      transaction.onabort = fail;
      const people = transaction.objectStore("people");
      const reading = people.getAll();
      reading.onsuccess = () => work(people, reading.result);
      opening.result.close();
    };
  });
}

/** Everyone met, the latest first. */
export async function loadPeople() {
  /** @type {Person[]} */
  let everyone = [];
  await withPeople((_, all) => {
    everyone = all;
  });
  return everyone.sort((one, other) => other.metAt - one.metAt);
}

/**
 * Whether the first card is from the same device as the second, and says all that it does.
 * @param {Card} card
 * @param {Card} other
 */
function covers(card, other) {
  return (
    card.device === other.device &&
    (Boolean(card.picture) || !other.picture) &&
    Object.entries(other.fields).every(([field, texts]) => texts.every((text) => card.fields[field]?.includes(text)))
  );
}

/**
 * Meeting again makes no duplicate, and loses nothing: a card gives way only to one that covers it.
 * @param {Card} card
 */
export function keep(card) {
  return withPeople((people, all) => {
    const covered = all.filter((person) => covers(card, person));
    const fuller = covered.length > 0 ? undefined : all.find((person) => covers(person, card));
    for (const person of covered) people.delete(/** @type {number} */ (person.id));
    people.put({ ...(fuller ?? card), metAt: Date.now() });
  });
}

export async function wipe() {
  await withPeople((people) => people.clear());
  localStorage.removeItem(OWN);
}
