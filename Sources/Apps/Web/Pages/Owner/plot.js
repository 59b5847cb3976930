const SECONDS = 8;
// Samples come in batches. Drawing this far behind lets the plot glide instead of jump.
const DELAY = 0.2;

/** Acceleration against time. It stands still when the samples stop, so that the last shake stays in view. */
export class Plot {
  #canvas;
  /** @type {number[][]} */
  #rows = [];
  #clockOffset = 0;
  #isMoving = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  get lastTime() {
    return this.#rows.at(-1)?.[0] ?? 0;
  }

  /**
   * @param {number[][]} rows Time, x, y and z.
   * @param {number} now The present time on their clock.
   */
  add(rows, now) {
    if (rows.length === 0) return;
    this.#clockOffset = now - performance.now() / 1000;
    const oldest = rows[rows.length - 1][0] - SECONDS - 1;
    this.#rows = [...this.#rows, ...rows].filter(([time]) => time > oldest);
    if (!this.#isMoving) this.#glide();
  }

  get #end() {
    return Math.min(this.lastTime, performance.now() / 1000 + this.#clockOffset - DELAY);
  }

  #glide() {
    this.#isMoving = this.#end < this.lastTime;
    this.draw();
    if (this.#isMoving) requestAnimationFrame(() => this.#glide());
  }

  draw() {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    if (!pen || this.#rows.length === 0) return;
    const style = getComputedStyle(canvas);
    const unit = parseFloat(style.fontSize);
    const peak = this.#rows.reduce((most, [, x, y, z]) => Math.max(most, Math.abs(x), Math.abs(y), Math.abs(z)), 2);
    const step = Math.ceil(peak / 2);
    const level = (/** @type {number} */ value) => height / 2 - ((value / (2 * step)) * height) / 2.2;
    pen.scale(devicePixelRatio, devicePixelRatio);

    pen.font = `${0.75 * unit}px ${style.fontFamily}`;
    for (const value of [-step, 0, step]) {
      pen.fillStyle = style.getPropertyValue("--line");
      pen.fillRect(0, Math.round(level(value)), width, 1);
      pen.fillStyle = style.getPropertyValue("--muted");
      if (value !== 0) pen.fillText(`${value} g`, 0.6 * unit, level(value) + (value > 0 ? -0.3 : 1) * unit);
    }

    const end = this.#end;
    pen.lineWidth = unit / 8;
    pen.lineJoin = "round";
    ["--x", "--y", "--z"].forEach((colour, axis) => {
      pen.strokeStyle = style.getPropertyValue(colour);
      pen.beginPath();
      for (const row of this.#rows) pen.lineTo(width * (1 + (row[0] - end) / SECONDS), level(row[axis + 1]));
      pen.stroke();
    });
  }
}
