// Hands cards to the phone, in the way that its system allows. No page can learn whether they were then saved.
import { vCardFile } from "./files.js";
import { t } from "./language.js";
import { isApple } from "./phone.js";
import { change } from "./storage.js";

/** @typedef {import("./storage.js").Person} Person */

/** Chrome lets a page download once after each touch. For more it asks, and after a no it silently drops them all. */
let hasFreeDownload = true;
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => {
    hasFreeDownload = true;
  });
}

/** @param {File} file */
export function download(file) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name });
  link.click();
  hasFreeDownload = false;
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Call it from a tap, with nothing awaited before it, or an iPhone refuses to share.
 * @param {Person[]} people
 */
export async function handOver(people) {
  const file = vCardFile(people);
  // An iPhone shows only the first card of a file that it opens, and Firefox there opens none.
  const needsSheet = isApple && (people.length > 1 || /FxiOS/.test(navigator.userAgent));
  if (needsSheet && navigator.canShare?.({ files: [file] })) {
    const failure = await navigator.share({ files: [file] }).catch((/** @type {Error} */ error) => error);
    if (failure?.name === "AbortError") return;
    if (failure) throw new Error(t("This phone wouldn’t share the file. Save the cards one by one."));
  } else {
    download(file);
    if (needsSheet) return;
  }
  await change(people, { isHandedOver: true });
}

/**
 * An iPhone would raise a sheet that nobody asked for, so it waits for the tap on Save contact.
 * @param {Person} person
 */
export async function handOverOnArrival(person) {
  if (!isApple && !person.isHandedOver && hasFreeDownload) await handOver([person]);
}

/** What will happen to cards, for before the start. */
export function adviceAtStart() {
  return isApple
    ? t("When a card arrives, tap Save contact to put it on this phone.")
    : t("Each card is downloaded as it arrives. Open the file to add it to your contacts.");
}

/** @param {Person} person */
export function adviceForOne(person) {
  if (isApple) return t("Then scroll down and tap Create New Contact. Done doesn’t save it.");
  return person.isHandedOver
    ? t("Look in Downloads, and open the file to add it to your contacts.")
    : t("Then open the file to add it to your contacts.");
}

export function adviceForAll() {
  return isApple
    ? t(
        "To save many, choose Contacts and then Add All. If Contacts isn’t offered, save to Files and share it from there.",
      )
    : t("To add cards to your contacts, open their files in Downloads.");
}
