import { ask } from "./ask.js";
import { Device } from "./device.js";
import { find, showProblem } from "./dom.js";
import { followLanguage, t } from "./language.js";
import { showPoster } from "./poster.js";

/**
 * @typedef {object} State
 * @property {number} now
 * @property {import("./device.js").View[]} devices
 * @property {boolean} [canPlayAgain]
 * @property {"owner" | "kiosk" | "wall"} audience
 * @property {string} [wallPath]
 * @property {import("./poster.js").Poster} [poster]
 */

/** @type {Device[]} */
const devices = [];
const playButton = find("#play");
const themeButton = find("#theme");
const darkColours = /** @type {HTMLLinkElement} */ (find("#dark"));

/** @param {boolean} isDark */
function setTheme(isDark) {
  darkColours.media = isDark ? "all" : "not all";
  themeButton.textContent = isDark ? t("Light") : t("Dark");
  themeButton.ariaLabel = isDark ? t("Light theme") : t("Dark theme");
  for (const device of devices) device.plot.draw();
}

/** @param {State} state */
function show(state) {
  document.body.dataset.audience = state.audience;
  if (state.poster) showPoster(state.poster, state.wallPath);
  state.devices.forEach((view, index) => {
    devices[index] ??= new Device(index, find("main"));
    devices[index].show(view, state.now);
  });
  playButton.hidden = state.canPlayAgain === undefined;
  // Not `disabled`, which would throw the keyboard's focus away.
  playButton.ariaDisabled = String(!state.canPlayAgain);
}

async function follow() {
  for (;;) {
    /** @type {State | null} */
    let state = null;
    try {
      state = await ask(`state?since=${devices.map((device) => device.plot.lastTime)}`);
    } catch {
      showProblem(t(document.body.dataset.unreachable ?? ""));
    }
    if (state && document.body.classList.contains("offline")) showProblem("");
    document.body.classList.toggle("offline", !state);
    if (state) show(state);
    await new Promise((resume) => setTimeout(resume, state && !document.hidden ? 100 : 1000));
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
themeButton.onclick = () => setTheme(darkColours.media !== "all");
playButton.onclick = () => playButton.ariaDisabled === "false" && ask("play", "");
// Commands in a terminal may have changed the card or the contacts meanwhile.
addEventListener("focus", () => Promise.all(devices.map((device) => device.reload())));
addEventListener("unhandledrejection", (event) => showProblem(event.reason));
followLanguage(find("#language"), () => location.reload()).then(() => {
  setTheme(prefersDark.matches);
  follow();
});
