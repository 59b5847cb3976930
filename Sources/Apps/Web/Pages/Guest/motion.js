const GRAVITY = 9.80665;
const RADIANS_PER_DEGREE = Math.PI / 180;
/** Two seconds of samples. The host has no use for older ones. */
const MOST_WAITING = 128;
/** Above either of these, in g and in radians a second, the phone is not just being held. */
const LIVELY_ACCELERATION = 0.25;
const LIVELY_ROTATION = 2.5;
const LIVELY_MILLISECONDS = 1000;
const FIRST_SAMPLE_MILLISECONDS = 2000;

/** The phone's motion sensor, and the samples that wait to be sent. */
export class Motion {
  /** @type {number[][]} */
  #waiting = [];
  /** @type {number[] | null} */
  #gravity = null;
  #livelyUntil = 0;

  /** @type {(push: number[]) => void} Gets each sample's acceleration without gravity, in g. */
  onSample = () => {};
  /** Called when the phone begins to move. */
  onLively = () => {};

  get isLively() {
    return performance.now() < this.#livelyUntil;
  }

  /**
   * Call it from a tap, or an iPhone won't ask.
   * @returns {Promise<"working" | "refused" | "missing">}
   */
  async start() {
    const events = /** @type {{ requestPermission?: () => Promise<string> } | undefined} */ (window.DeviceMotionEvent);
    if (!events) return "missing";
    const permission = await events.requestPermission?.().catch(() => "denied");
    if (permission === "denied") return "refused";
    addEventListener("devicemotion", (event) => this.#take(event));
    const deadline = performance.now() + FIRST_SAMPLE_MILLISECONDS;
    while (!this.#gravity && performance.now() < deadline) await new Promise((resume) => setTimeout(resume, 30));
    return this.#gravity ? "working" : "missing";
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
    const { alpha, beta, gamma } = event.rotationRate ?? {};
    const rotation = [alpha, beta, gamma].map((value) => (value ?? Number.NaN) * RADIANS_PER_DEGREE);
    // Firefox stamps events by the sensor's clock, which may run ahead of the page's.
    this.#waiting.push([Math.min(event.timeStamp, performance.now()) / 1000, ...acceleration, ...rotation]);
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
  // An iPad calls itself a Mac.
  const isApple = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
  if (isApple) return "To shake instead, swipe your browser away, scan the code again, and tap Allow after Start.";
  if (trouble === "refused" || /Android/.test(navigator.userAgent)) {
    return "To shake instead, open your browser’s Settings, then Site settings, allow Motion sensors, and reload.";
  }
  return "This browser gives no motion. To shake instead, open the address on a phone, in Safari or Chrome.";
}
