import { find, setText, showProblem } from "./dom.js";
import { Motion, motionAdvice } from "./motion.js";
import { showJustMet, showPeople } from "./people.js";
import { showPortrait } from "./portrait.js";
import { Question } from "./question.js";
import { isAsking, toneOf } from "./status.js";
import { loadOwn, loadPeople, wipe } from "./storage.js";
import { Visit } from "./visit.js";

/** @typedef {import("./status.js").Status} Status */

/** @type {Record<string, number[]>} By phase or instruction: milliseconds on and off. */
const BUZZES = { choose: [80], compareCode: [80], exchanged: [250], noMatch: [60, 120, 60], failed: [60, 120, 60] };
/** After a reload, whoever was met this lately is still shown in full. */
const JUST_MET_MILLISECONDS = 60_000;

const motion = new Motion();
/** @type {"unasked" | "working" | "refused" | "missing"} */
let sensor = "unasked";
/** @type {Status | null} */
let shown = null;
let justMetSince = Date.now() - JUST_MET_MILLISECONDS;
/** @type {unknown} Why the last card wasn't kept. */
let storageProblem = "";
let level = 0;

/** @param {number[]} push */
function moveMeter(push) {
  const within = (/** @type {number} */ value) => Math.max(-1, Math.min(1, value)).toFixed(2);
  level = Math.max(Math.min(Math.hypot(...push) / 1.5, 1), level * 0.93);
  const style = find("#meter").style;
  style.setProperty("--level", within(level));
  style.setProperty("--x", within(push[0]));
  style.setProperty("--y", within(-push[1]));
}

/**
 * The device's own words, except where this page knows better: it has no motion yet, or never will.
 * @returns {string[]}
 */
function words() {
  if (shown && (sensor === "working" || shown.phase !== "ready")) return [shown.headline, shown.detail];
  if (sensor === "working") return ["One moment", "Looking for the host."];
  if (sensor === "unasked") return ["Ready?", "Let this page feel your phone move. Nothing else is asked for."];
  return ["No motion", "Press the button at the moment when your partner shakes or presses."];
}

function show() {
  const [headline, detail] = words();
  setText(find("#headline"), headline);
  setText(find("#detail"), detail);
  find("#stage").dataset.tone = shown ? toneOf(shown) : "";
  find("#progress").hidden = shown?.progress === undefined;
  find("#progress").setAttribute("value", String(shown?.progress ?? 0));
  document.body.classList.toggle("asking", shown !== null && isAsking(shown));

  const trouble = sensor === "refused" || sensor === "missing" ? sensor : null;
  find("#start").hidden = sensor !== "unasked";
  find("#press").hidden = !trouble;
  setText(find("#help"), trouble ? motionAdvice(trouble) : "");
}

/** @param {Status | null} status */
function isSearching(status) {
  return status !== null && (status.phase === "seeking" || isAsking(status));
}

/** @param {Status} status */
function take(status) {
  for (const key of /** @type {const} */ (["phase", "instruction"])) {
    if (shown && status[key] !== shown[key] && BUZZES[status[key]]) navigator.vibrate?.(BUZZES[status[key]]);
  }
  if (isSearching(status) && !isSearching(shown)) {
    justMetSince = Date.now();
    storageProblem = "";
    showJustMet([]);
    scrollTo(0, 0);
  }
  shown = status;
  show();
}

async function refreshPeople() {
  showPeople(await loadPeople(), justMetSince);
}

/** The browser lets go of this whenever the page is hidden. */
function keepScreenAwake() {
  const { wakeLock } = /** @type {{ wakeLock?: { request(kind: string): Promise<unknown> } }} */ (navigator);
  if (!document.hidden) wakeLock?.request("screen").catch(() => {});
}

/** @param {import("./storage.js").Own} own */
function begin(own) {
  const visit = new Visit(own, motion);
  const question = new Question(find("#question"), (action, body) => visit.tell(action, body));
  visit.onStatus = (status) => {
    take(status);
    question.show(status);
  };
  visit.onConnection = (problem) => showProblem(problem || storageProblem);
  visit.onCard = async (problem) => {
    storageProblem = problem ?? "";
    await refreshPeople();
    find("#arrival .name")?.focus({ preventScroll: true });
  };
  motion.onSample = (push) => {
    moveMeter(push);
    if (sensor === "working") return;
    sensor = "working";
    show();
  };
  find("#start").onclick = async () => {
    // WebKit grants this only soon after a tap, so it goes before the question about motion.
    keepScreenAwake();
    sensor = await motion.start();
    show();
  };
  find("#press").onclick = () => visit.tell("press");
  find("#wipe").onclick = async () => {
    await visit.end();
    await wipe();
    location.replace("./");
  };
  document.addEventListener("visibilitychange", keepScreenAwake);
  addEventListener("unhandledrejection", (event) => showProblem(event.reason));
  // A page that the Back button brings out of the browser's cache may hold a card that was since changed or wiped.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  showPortrait(find("#own-picture"), own.profile.userName ?? "", own.profile.userImage);
  show();
  refreshPeople();
  visit.run();
}

const own = loadOwn();
if (own) begin(own);
else location.replace("./");
