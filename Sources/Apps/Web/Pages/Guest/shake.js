import { cue, offerSound } from "./cues.js";
import { find, setText, showProblem } from "./dom.js";
import { goToIfItLoads } from "./host.js";
import { followLanguage, t } from "./language.js";
import { goTo, reload } from "./leaving.js";
import { Motion, motionAdvice } from "./motion.js";
import { forgetJustMet, refreshPeople, showPeople, welcome } from "./people.js";
import { isApple } from "./phone.js";
import { showPortrait } from "./portrait.js";
import { Question, SETTLING_MILLISECONDS } from "./question.js";
import { adviceAtStart } from "./saving.js";
import { isAsking, toneOf, wordsOf } from "./status.js";
import { loadOwn, wipe } from "./storage.js";
import { Visit } from "./visit.js";

/** @typedef {import("./status.js").Status} Status */

const motion = new Motion();
/** @type {Status | null} Null while the host can't be reached. */
let shown = null;
/** @type {unknown} Why the last card wasn't kept. */
let storageProblem = "";
let hasTyped = false;
let level = 0;
let settling = 0;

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
  if (shown && (motion.state === "working" || shown.phase !== "ready")) return wordsOf(shown);
  if (motion.state === "working") return [t("One moment"), t("Looking for the host.")];
  if (motion.state === "unasked") return [t("Ready?"), t("Let this page feel your phone move.")];
  return [t("No motion"), t("Press the button at the moment when your partner shakes or presses.")];
}

function show() {
  const [headline, detail] = words();
  setText(find("#headline"), headline);
  setText(find("#detail"), detail);
  find("#stage").dataset.tone = shown ? toneOf(shown) : "";
  find("#progress").hidden = shown?.progress === undefined;
  find("#progress").setAttribute("value", String(shown?.progress ?? 0));
  document.body.classList.toggle("asking", shown !== null && isAsking(shown));

  const { state } = motion;
  const trouble = state === "refused" || state === "missing" ? state : null;
  find("#start").hidden = state !== "unasked";
  find("#press").hidden = state === "unasked";
  find("#press").className = trouble || shown?.suggestsButton ? "primary large" : "quiet";
  const help = shown?.suggestsButton ? t("If shaking doesn’t work, press as your partner shakes or presses.") : "";
  setText(find("#help"), trouble ? motionAdvice(trouble) : state === "unasked" ? adviceAtStart() : help);
}

/** @param {Status | null} status */
function isSearching(status) {
  return status !== null && (status.phase === "seeking" || isAsking(status));
}

/** @param {Status} status */
function take(status) {
  const hasBecome = (/** @type {"phase" | "instruction"} */ key, /** @type {string[]} */ values) =>
    shown !== null && status[key] !== shown[key] && values.includes(status[key]);
  if (hasBecome("instruction", ["choose", "compareCode"])) cue("question");
  if (hasBecome("phase", ["noMatch", "failed"])) cue("miss");
  if (isSearching(status) && !isSearching(shown)) {
    storageProblem = "";
    forgetJustMet();
    scrollTo(0, 0);
  }
  if (shown && isAsking(shown) && !isAsking(status)) settle();
  shown = status;
  show();
}

/** A second tap on Yes must not land on whatever takes its place, such as a link on the partner's card. */
function settle() {
  find("main").classList.add("deaf");
  clearTimeout(settling);
  settling = setTimeout(() => find("main").classList.remove("deaf"), SETTLING_MILLISECONDS);
}

/**
 * While the guest types in the list, it has the screen to itself and the phone isn't shaken.
 * @param {boolean} isTyping
 */
function setTyping(isTyping) {
  motion.isMuted = isTyping;
  document.body.classList.toggle("typing", isTyping);
  if (isTyping) document.activeElement?.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
  forgetTyping();
}

/** An iPhone that is shaken after typing offers to undo it, until it loads another document. That needs the host. */
function forgetTyping() {
  if (!isApple || !hasTyped || motion.isMuted || !shown || isSearching(shown)) return;
  hasTyped = false;
  reload();
}

/** The browser lets go of this whenever the page is hidden. */
function keepScreenAwake() {
  const { wakeLock } = /** @type {{ wakeLock?: { request(kind: string): Promise<unknown> } }} */ (navigator);
  if (!document.hidden) wakeLock?.request("screen").catch(() => {});
}

/**
 * @param {Visit} visit
 * @param {Question} question
 */
function follow(visit, question) {
  visit.onStatus = (status) => {
    take(status);
    question.show(status);
    forgetTyping();
  };
  visit.onConnection = (problem) => {
    showProblem(problem || storageProblem);
    document.body.classList.toggle("offline", Boolean(problem));
    if (!problem) return;
    shown = null;
    show();
  };
  visit.onCard = async (id) => {
    cue("arrival");
    settle();
    await welcome(id).catch(showProblem);
  };
  visit.onCardLost = (problem) => {
    storageProblem = problem;
  };
}

/** @param {Visit} visit */
function listen(visit) {
  motion.onSample = moveMeter;
  motion.onState = show;
  find("#start").onclick = () => {
    // WebKit grants this only soon after a tap, so it goes before the question about motion.
    keepScreenAwake();
    motion.start();
  };
  find("#press").onclick = () => visit.tell("press");
  find("#own").onclick = () => goToIfItLoads("./");
  find("#met").addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches("input, textarea")) setTyping(true);
  });
  find("#met").oninput = () => {
    hasTyped = true;
  };
  find("#back").onclick = () => setTyping(false);
  find("#wipe").onclick = async () => {
    await visit.end();
    await wipe();
    goTo("./");
  };
  document.addEventListener("visibilitychange", keepScreenAwake);
  addEventListener("unhandledrejection", (event) => showProblem(event.reason));
}

/** Takes in what has changed while the page was away, as in another tab. */
async function catchUp() {
  const own = loadOwn();
  if (!own) return goTo("./");
  showPortrait(find("#own-picture"), own.profile.userName ?? "", own.profile.userImage);
  await refreshPeople();
}

async function begin() {
  const visit = new Visit(motion);
  const question = new Question(find("#question"), (action, body) => visit.tell(action, body));
  await followLanguage(find("#language"), () => {
    show();
    showPeople();
  });
  follow(visit, question);
  listen(visit);
  offerSound(find("#sound"));
  show();
  await catchUp().catch(visit.onCardLost);
  find("main").hidden = false;
  if (location.hash === "#met") find("#met").scrollIntoView();
  history.replaceState(null, "", location.pathname);
  document.addEventListener("visibilitychange", () => document.hidden || catchUp());
  addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
  visit.run();
}

if (loadOwn()) begin();
else goTo("./");
