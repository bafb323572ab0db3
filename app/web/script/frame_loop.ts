import type { Module } from "./module.ts";
import { messageOf, showNotice } from "./notice.ts";
import type { Painter } from "./painter.ts";
import type { Reader } from "./reader.ts";

/** Panels learn their sizes in one frame, and scroll in the next, so the page draws a few more than it is asked for. */
const framesToSettle = 4;
const millisecondsBetweenReadings = 200;

/** Draws frames while anything changes, and sleeps otherwise. */
export class FrameLoop {
  readonly #module: Module;
  readonly #canvas: HTMLCanvasElement;
  readonly #painter: Painter;
  readonly #reader: Reader;

  #framesLeft = 0;
  #isDrawing = false;
  #hasDrawnEarly = false;
  #hasFailed = false;
  /** When the previous frame was drawn. There is none after a sleep, which does not count for animations. */
  #previousFrame?: number;
  #previousReading = 0;

  constructor(module: Module, canvas: HTMLCanvasElement, painter: Painter, reader: Reader) {
    this.#module = module;
    this.#canvas = canvas;
    this.#painter = painter;
    this.#reader = reader;

    // Zooming and moving to another screen change the density, and not always the size.
    const watchDensity = (): void => {
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
      this.wake();
    };
    watchDensity();
    addEventListener("resize", () => this.wake());
  }

  wake(): void {
    if (this.#framesLeft === 0) requestAnimationFrame(() => this.#tick());
    this.#framesLeft = framesToSettle;
    this.#reader.noteBusy();
  }

  /** Lets the window take all its input now. Each frame takes one press. */
  flush(): void {
    if (!this.#isDrawing && this.#module.hasInput()) this.#draw(0);
  }

  /** Takes in a result now, so that laying it out need not wait for the screen. It does so once between two frames. */
  drawEarly(): void {
    if (!this.#hasDrawnEarly) this.#draw(0);
    this.#hasDrawnEarly = true;
  }

  /** Calls the module. After a crash it is in no state to go on, and the user must be told. */
  guarded(call: () => void): void {
    try {
      if (!this.#hasFailed) call();
    } catch (error) {
      this.#hasFailed = true;
      showNotice(
        `warpwalk has stopped (${messageOf(error)}). Reload the page to go on. Your answers and edits are kept.`,
      );
      throw error;
    }
  }

  #tick(): void {
    this.#hasDrawnEarly = false;
    const now = performance.now();
    const isAnimating = this.#draw((now - (this.#previousFrame ?? now)) / 1000);
    this.#framesLeft = isAnimating ? framesToSettle : this.#framesLeft - 1;
    const goesOn = this.#framesLeft > 0;
    this.#previousFrame = goesOn ? now : undefined;
    if (goesOn) requestAnimationFrame(() => this.#tick());

    if (goesOn && now - this.#previousReading < millisecondsBetweenReadings) return;
    this.#previousReading = now;
    this.guarded(() => this.#reader.show(JSON.parse(this.#module.reading()), !goesOn));
  }

  /** Returns whether the next frame will differ even without input. */
  #draw(seconds: number): boolean {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (width === 0 || height === 0) return false;
    this.#painter.fitToScreen();

    let isAnimating = false;
    this.#isDrawing = true;
    this.guarded(() => {
      isAnimating = this.#module.drawFrame(width, height, seconds);
      while (this.#module.hasInput()) isAnimating = this.#module.drawFrame(width, height, 0);
    });
    this.#isDrawing = false;
    return isAnimating;
  }
}
