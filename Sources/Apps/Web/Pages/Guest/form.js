import { ask } from "./ask.js";
import { element, find, setText, showProblem } from "./dom.js";
import { Draft } from "./draft.js";
import { birthdayInWords } from "./entry.js";
import { goToIfItLoads, greetHost } from "./host.js";
import { followLanguage, t } from "./language.js";
import { goTo, warnBeforeLeaving } from "./leaving.js";
import { isApple } from "./phone.js";
import { scaledPhoto } from "./photo.js";
import { showPortrait } from "./portrait.js";
import { handOver } from "./saving.js";
import { loadOwn, loadPeople, saveOwn } from "./storage.js";

/** @typedef {import("./storage.js").Profile} Profile */

const MOST_FILE_BYTES = 4 << 20;
const ADDRESS_PARTS = ["poBox", "extended", "street", "city", "region", "postcode", "country"];

/** @type {Draft} */
let draft;
/** @type {string | null} */
let photo = null;
/** @type {Profile[]} What a file had beyond the form's fields, and the guest has chosen to give. */
let others = [];
/** @type {{ withheld: Profile, leftOut: string[] }} What the latest file had, and is not given. */
let notGiven = { withheld: {}, leftOut: [] };
/** @type {import("./storage.js").Person[]} */
let people = [];
let lastDoubts = "";
let isTouched = false;

/** @returns {Profile} */
function card() {
  return { ...draft.profile, userID: loadOwn()?.profile.userID, userImage: photo, otherProperties: others };
}

/** @param {string | null} picture */
function setPhoto(picture) {
  photo = picture;
  showPortrait(find("#portrait"), draft.profile.userName ?? "", photo);
  find("#add-photo").hidden = Boolean(photo);
  find("#no-photo").hidden = !photo;
}

/** @param {Profile} profile */
function fill(profile) {
  draft = new Draft(profile);
  others = profile.otherProperties ?? [];
  setPhoto(profile.userImage ?? null);
  showChoices();
  showPeopleLink();
}

/** Lists what a file held that isn't given, and what is given though the form has no box for it. */
function showChoices() {
  const { withheld, leftOut } = notGiven;
  const named = (/** @type {Profile} */ { label, name, value }) => `${label ?? name}: ${value}`;
  const inOneLine = (/** @type {Profile} */ address) => ADDRESS_PARTS.flatMap((part) => address[part] ?? []).join(", ");
  /** @type {[string, string, (value: any) => string][]} */
  const kinds = [
    ["birthday", t("Birthday"), birthdayInWords],
    ["addresses", t("Address"), inOneLine],
    ["otherProperties", t("Other"), named],
  ];
  const offered = kinds
    .filter(([key]) => withheld[key])
    .map(([key, heading, inWords]) =>
      choice(heading, [withheld[key]].flat().map(inWords), t("Give it"), () => {
        const now = card();
        now[key] = key === "birthday" ? withheld[key] : [...(now[key] ?? []), ...withheld[key]];
        delete withheld[key];
        fill(now);
      }),
    );
  if (leftOut.length > 0) offered.push(choice(t("Other"), leftOut));
  find("#not-given").hidden = offered.length === 0;
  find("#not-given ul").replaceChildren(...offered);
  const withhold = () => {
    withheld.otherProperties = others;
    fill({ ...card(), otherProperties: [] });
  };
  const given = others.length > 0 ? [choice(t("Other"), others.map(named), t("Remove"), withhold)] : [];
  find("#others").replaceChildren(...given);
}

/**
 * @param {string} heading
 * @param {string[]} texts
 * @param {string} [action]
 * @param {() => void} [onclick]
 */
function choice(heading, texts, action, onclick) {
  const words = element("p", [element("b", heading), element("bdi", texts.join("\n"))]);
  return element("li", action ? [words, element("button", action, { type: "button", onclick })] : [words]);
}

function showPeopleLink() {
  const waiting = people.filter((person) => !person.isHandedOver);
  const count = waiting.length;
  // An iPhone needs the list's advice, and can always get there.
  find("#save-rest").hidden = count === 0 || isApple;
  find("#save-rest").onclick = () => handOver(waiting).then(showPeopleLink, showProblem);
  find("#people").hidden = people.length === 0;
  setText(find("#people small"), count > 0 ? t("{{count}} cards are only on this page", { count }) : "");
}

/** @param {File} file */
async function importCard(file) {
  if (file.size > MOST_FILE_BYTES) throw new Error(t("That file is over 4 MiB. Export only your own card."));
  /** @type {{ profile: Profile, withheld: Profile, leftOut: string[], warnings: string[] }} */
  const { profile, withheld, leftOut, warnings } = await ask("import", file);
  notGiven = { withheld, leftOut };
  // What the file lacks stays as it was typed, unless it is part of another name.
  const typed = profile.userName ? { ...card(), nameParts: undefined, reading: undefined } : card();
  const labels = { ...typed.labels, ...profile.labels };
  fill({ ...typed, ...profile, userName: profile.userName ?? typed.userName, labels, userImage: photo });
  if (warnings.length > 0) {
    showProblem([t("Part of that file couldn’t be read. Check your card."), ...warnings].join(" "));
  }
  if (!find("#not-given").hidden) find("#not-given").scrollIntoView({ block: "center" });
  if (!profile.userImage) return;
  setPhoto(await scaledPhoto(new Blob([Uint8Array.from(atob(profile.userImage), (byte) => byte.charCodeAt(0))])));
}

/**
 * @param {string} selector
 * @param {(file: File) => Promise<void>} use
 */
function onFile(selector, use) {
  const input = /** @type {HTMLInputElement} */ (find(selector));
  input.onchange = async () => {
    const file = input.files?.[0];
    showProblem("");
    if (file) await use(file).catch(showProblem);
    input.value = "";
  };
}

async function submit() {
  showProblem("");
  const { doubts = {}, ...profile } = await ask("check", JSON.stringify(card()));
  // The same doubt isn't raised twice: going on again means that it is right.
  const areNew = Object.keys(doubts).length > 0 && JSON.stringify(doubts) !== lastDoubts;
  lastDoubts = JSON.stringify(doubts);
  if (areNew) return draft.showDoubts(doubts);
  saveOwn(profile);
  goTo("shake.html");
}

async function begin() {
  await followLanguage(find("#language"), () => fill(card()));
  onFile("#photo", async (file) => setPhoto(await scaledPhoto(file)));
  onFile("#file", importCard);
  find("#no-photo").onclick = () => setPhoto(null);
  find("#people").onclick = () => goToIfItLoads("shake.html#met").catch(showProblem);
  find("form").oninput = () => photo || setPhoto(null);
  find("form").addEventListener("focusin", () => {
    isTouched = true;
  });
  find("form").onsubmit = (event) => {
    event.preventDefault();
    submit().catch(showProblem);
  };
  warnBeforeLeaving(() => people.some((person) => !person.isHandedOver));
  const own = loadOwn();
  if (own) people = await loadPeople().catch(() => []);
  fill(own?.profile ?? {});
  find("main").hidden = false;
  // The morning after, this page opens from the phone's cache, and its cards are all that it is good for.
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isForCards = people.length > 0 && (isApple || !arrival.transferSize) && !document.referrer;
  await greetHost().catch((problem) => (isForCards && !isTouched ? goTo("shake.html") : showProblem(problem)));
}

begin();
