import { t } from "./language.js";
import { isApple } from "./phone.js";

const GRAVITY = 9.80665;
const RADIANS_PER_DEGREE = Math.PI / 180;
/** Two seconds of samples. The host has no use for older ones. */
const MOST_WAITING = 128;
/** Above either of these, in g and in radians a second, the phone is not just being held. */
const LIVELY_ACCELERATION = 0.25;
const LIVELY_ROTATION = 2.5;
const LIVELY_MILLISECONDS = 1000;
/** A sensor counts as missing if it gives fewer samples in this time, too few to show a shake. */
const CHECK_MILLISECONDS = 2000;
const FEWEST_SAMPLES = 20;
/** An event that claims to be older than this was stamped by another clock than the page's. */
const OLDEST_MILLISECONDS = 500;

/** The phone's motion sensor, and the samples that wait to be sent. */
export class Motion {
  /** @type {number[][]} */
  #waiting = [];
  /** @type {number[] | null} */
  #gravity = null;
  #livelyUntil = 0;
  #count = 0;
  #isStarted = false;

  /** @type {"unasked" | "working" | "refused" | "missing"} */
  state = "unasked";
  /** While this is set, no sample is sent. */
  isMuted = false;
  onState = () => {};
  /** @type {(push: number[]) => void} Gets each sample's acceleration without gravity, in g. */
  onSample = () => {};
  /** Called when the phone begins to move. */
  onLively = () => {};

  get isLively() {
    return performance.now() < this.#livelyUntil;
  }

  /** Call it from a tap, or an iPhone won't ask. */
  async start() {
    if (this.#isStarted) return;
    this.#isStarted = true;
    const events = /** @type {{ requestPermission?: () => Promise<string> } | undefined} */ (window.DeviceMotionEvent);
    if (!events) return this.#become("missing");
    const permission = await events.requestPermission?.().catch(() => "denied");
    if (permission === "denied") return this.#become("refused");
    addEventListener("devicemotion", (event) => this.#take(event));
    // A hidden page gets no events, which says nothing of the sensor.
    let wasHidden = false;
    document.addEventListener("visibilitychange", () => {
      wasHidden = true;
    });
    setInterval(() => {
      if (!wasHidden) this.#become(this.#count < FEWEST_SAMPLES ? "missing" : "working");
      wasHidden = document.hidden;
      this.#count = 0;
    }, CHECK_MILLISECONDS);
  }

  /** @param {Motion["state"]} state */
  #become(state) {
    this.state = state;
    this.onState();
  }

  /** The page's time now, and then each sample: its time, three accelerations and three rates, or NaN for none. */
  takeBatch() {
    return new Float64Array([performance.now() / 1000, ...this.#waiting.splice(0).flat()]);
  }

  /** @param {DeviceMotionEvent} event */
  #take(event) {
    const { x, y, z } = event.accelerationIncludingGravity ?? {};
    if (typeof x !== "number" || typeof y !== "number" || typeof z !== "number") return;
    const acceleration = [x, y, z].map((value) => value / GRAVITY);
    // A real sensor always feels gravity.
    if (!acceleration.every(Number.isFinite) || !acceleration.some(Boolean)) return;
    this.#count += 1;
    if (this.state === "unasked") this.#become("working");
    if (this.isMuted) return;
    const { alpha, beta, gamma } = event.rotationRate ?? {};
    const rotation = [alpha, beta, gamma].map((value) => (value ?? Number.NaN) * RADIANS_PER_DEGREE);
    // Firefox stamps events by the sensor's clock, which parts from the page's while the phone sleeps.
    const age = performance.now() - event.timeStamp;
    const time = age >= 0 && age < OLDEST_MILLISECONDS ? event.timeStamp : performance.now();
    this.#waiting.push([time / 1000, ...acceleration, ...rotation]);
    if (this.#waiting.length > MOST_WAITING) this.#waiting.shift();

    const gravity = (this.#gravity ?? acceleration).map((value, axis) => value + (acceleration[axis] - value) * 0.1);
    this.#gravity = gravity;
    const push = acceleration.map((value, axis) => value - gravity[axis]);
    this.onSample(push);
    if (Math.hypot(...push) > LIVELY_ACCELERATION || Math.hypot(...rotation) > LIVELY_ROTATION) {
      const wasLively = this.isLively;
      this.#livelyUntil = performance.now() + LIVELY_MILLISECONDS;
      if (!wasLively) this.onLively();
    }
  }
}

/**
 * How to get motion on this phone.
 * @param {"refused" | "missing"} trouble
 */
export function motionAdvice(trouble) {
  if (isApple) return t("To shake instead, swipe your browser away, scan the code again, and tap Allow after Start.");
  if (trouble === "refused" || /Android/.test(navigator.userAgent)) {
    return t("To shake instead, open your browser’s Settings, then Site settings, allow Motion sensors, and reload.");
  }
  return t("This browser gives no motion. To shake instead, open the address on a phone, in Safari or Chrome.");
}
