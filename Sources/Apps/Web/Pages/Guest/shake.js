import { find, setText, showAvatar, showProblem } from "./dom.js";
import { loadOwn, loadPeople, wipe } from "./keeping.js";
import { Motion, motionAdvice } from "./motion.js";
import { showPeople } from "./people.js";
import { Visit } from "./visit.js";

/** @typedef {import("./visit.js").News} News */

/** @type {Record<string, string>} */
const TONES = {
  seeking: "busy",
  halfway: "busy",
  shakeAgain: "busy",
  matched: "good",
  exchanged: "good",
  noMatch: "bad",
  failed: "bad",
};
/** @type {Record<string, number[]>} Milliseconds on and off. */
const BUZZES = { exchanged: [250], shakeAgain: [80, 80, 80, 80, 80], noMatch: [60, 120, 60], failed: [60, 120, 60] };
/** After a reload, whoever was met this lately is still shown in full. */
const JUST_MET_MILLISECONDS = 60_000;

const motion = new Motion();
/** @type {"unasked" | "working" | "refused" | "missing"} */
let sensor = "unasked";
/** @type {News | null} */
let shown = null;
let justMetSince = Date.now() - JUST_MET_MILLISECONDS;
/** @type {unknown} Why the last card wasn't kept. */
let keepingProblem = "";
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
  if (shown?.takesPresses === false) return ["No motion", "At this event, two phones are shaken in one hand."];
  return ["No motion", "Press the button at the moment when your partner shakes or presses."];
}

function show() {
  const [headline, detail] = words();
  setText(find("#headline"), headline);
  setText(find("#detail"), detail);
  find("#stage").dataset.tone = TONES[shown?.phase ?? ""] ?? "";
  find("#progress").hidden = shown?.progress === undefined;
  find("#progress").setAttribute("value", String(shown?.progress ?? 0));

  const prompt = shown?.prompts.find((each) => each.needsAnswer) ?? shown?.prompts[0];
  const isNewPrompt = prompt && find("#prompt").hidden;
  find("#prompt").hidden = !prompt;
  find("#answers").hidden = !prompt?.needsAnswer;
  setText(find("#code"), prompt ? `${prompt.code.slice(0, 3)} ${prompt.code.slice(3)}` : "");
  find("#prompt").dataset.peer = prompt?.peer ?? "";
  if (isNewPrompt) {
    find("#prompt").focus();
    navigator.vibrate?.(80);
  }

  const trouble = sensor === "refused" || sensor === "missing" ? sensor : null;
  find("#start").hidden = sensor !== "unasked" || Boolean(prompt);
  find("#press").hidden = !trouble || Boolean(prompt) || shown?.takesPresses === false;
  setText(find("#help"), trouble ? motionAdvice(trouble) : "");
}

/** @param {News} news */
function take(news) {
  if (shown && news.phase !== shown.phase && BUZZES[news.phase]) navigator.vibrate?.(BUZZES[news.phase]);
  if (news.phase === "seeking" && shown?.phase !== "seeking") {
    justMetSince = Date.now();
    keepingProblem = "";
    find("#arrival").replaceChildren();
    scrollTo(0, 0);
  }
  shown = news;
  show();
}

async function refreshPeople() {
  showPeople(await loadPeople(), justMetSince);
}

/** The browser lets go of this whenever the page is hidden. */
function keepScreenAwake() {
  const { wakeLock } = /** @type {{ wakeLock?: { request(kind: string): Promise<unknown> } }} */ (navigator);
  if (!document.hidden && sensor !== "unasked") wakeLock?.request("screen").catch(() => {});
}

/** @param {import("./keeping.js").Own} own */
function begin(own) {
  const visit = new Visit(own, motion);
  visit.onNews = take;
  visit.onConnection = (problem) => showProblem(problem || keepingProblem);
  visit.onCard = async (problem) => {
    keepingProblem = problem ?? "";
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
    sensor = await motion.start();
    keepScreenAwake();
    show();
  };
  const answer = (/** @type {boolean} */ accept) => visit.answer(find("#prompt").dataset.peer ?? "", accept);
  find("#accept").onclick = () => answer(true);
  find("#decline").onclick = () => answer(false);
  find("#press").onclick = () => visit.press();
  find("#wipe").onclick = async () => {
    await visit.end();
    await wipe();
    location.replace("./");
  };
  document.addEventListener("visibilitychange", keepScreenAwake);
  addEventListener("unhandledrejection", (event) => showProblem(event.reason));
  // A page that the Back button brings out of the browser's cache may hold a card that was since changed or wiped.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  showAvatar(find("#own-picture"), own.profile.userName ?? "", own.profile.userImage);
  show();
  refreshPeople();
  visit.run();
}

const own = loadOwn();
if (own) begin(own);
else location.replace("./");
