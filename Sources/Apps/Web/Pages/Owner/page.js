import { showPoster } from "./codes.js";
import { ask, find, showProblem } from "./common.js";
import { Device } from "./device.js";

/**
 * @typedef {object} State
 * @property {number} now
 * @property {import("./device.js").View[]} devices
 * @property {boolean} [canPlayAgain]
 * @property {boolean} isKiosk
 * @property {import("./codes.js").Poster} [poster]
 */

/** @type {Device[]} */
const devices = [];
const playButton = find(document, "#play");
const themeButton = find(document, "#theme");

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  themeButton.textContent = isDark ? "Light" : "Dark";
  themeButton.ariaLabel = `${themeButton.textContent} theme`;
  for (const device of devices) device.plot.draw();
}

/** @param {State} state */
function show(state) {
  document.body.classList.toggle("kiosk", state.isKiosk);
  showPoster(state.poster);
  state.devices.forEach((view, index) => {
    devices[index] ??= new Device(index, find(document, "main"));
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
      showProblem("shakematch has stopped. Start it again, and open the new address that it prints.");
    }
    if (state && document.body.classList.contains("offline")) showProblem("");
    document.body.classList.toggle("offline", !state);
    if (state) show(state);
    await new Promise((resume) => setTimeout(resume, state && !document.hidden ? 100 : 1000));
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);
themeButton.onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
playButton.onclick = () => playButton.ariaDisabled === "false" && ask("play", "");
// Commands in a terminal may have changed the profile or the contacts meanwhile.
addEventListener("focus", () => Promise.all(devices.map((device) => device.reload())));
addEventListener("unhandledrejection", (event) => showProblem(event.reason.message));
follow();
