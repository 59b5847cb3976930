// A buzz and a sound for the moments at which the guest should look at the screen. An iPhone has only the sound.
import { readSetting, writeSetting } from "./settings.js";

const SETTING = "shakematch-sound";
const NOTE_SECONDS = 0.12;
/** @type {Record<string, { buzz: number[], hertz: number[] }>} A buzz is milliseconds on and off. */
const CUES = {
  question: { buzz: [80], hertz: [660, 660] },
  arrival: { buzz: [250], hertz: [523, 659, 784] },
  miss: { buzz: [60, 120, 60], hertz: [] },
};

/** @type {AudioContext | undefined} */
let audio;
let isSoundOn = readSetting(SETTING) !== "off";

/** @param {"question" | "arrival" | "miss"} name */
export function cue(name) {
  navigator.vibrate?.(CUES[name].buzz);
  if (!isSoundOn || !audio) return;
  for (const [index, frequency] of CUES[name].hertz.entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0.25 });
    volume.gain.setTargetAtTime(0, start + 0.02, NOTE_SECONDS / 4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_SECONDS);
  }
}

/** @param {HTMLElement} toggle */
export function offerSound(toggle) {
  const box = /** @type {HTMLInputElement} */ (toggle);
  box.checked = isSoundOn;
  box.onchange = () => {
    isSoundOn = box.checked;
    writeSetting(SETTING, isSoundOn ? "on" : "off");
    if (isSoundOn) cue("question");
  };
  // Browsers allow sound only from a tap on, and Safari stops it whenever the page has been hidden.
  addEventListener("click", () => {
    if (!isSoundOn || !window.AudioContext) return;
    audio ??= new AudioContext();
    audio.resume().catch(() => {});
  });
}
