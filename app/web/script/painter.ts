import { bytesOfBase64, lenientTextOf } from "./codecs.ts";
import { cssFont, useLinearText } from "./fonts.ts";

/** The numbers of DisplayList::Op. */
const Op = { Clip: 0, Fill: 1, Outline: 2, Stroke: 3, Triangle: 4, Text: 5, Image: 6 } as const;

type Box = [x: number, y: number, width: number, height: number];

export function cssColour(colour: number): string {
  return `rgba(${colour & 255},${(colour >> 8) & 255},${(colour >> 16) & 255},${(colour >>> 24) / 255})`;
}

function areEqual(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  let index = 0;
  while (index < a.length && a[index] === b[index]) ++index;
  return index === a.length && index === b.length;
}

/** Reads a display list's words, each as a whole number or as a float. */
class Words {
  readonly #integers: Uint32Array;
  readonly #floats: Float32Array;
  #next = 0;

  constructor(words: Uint32Array) {
    this.#integers = words;
    this.#floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  }

  get hasMore(): boolean {
    return this.#next < this.#integers.length;
  }

  integer(): number {
    return this.#integers[this.#next++];
  }

  float(): number {
    return this.#floats[this.#next++];
  }

  box(): Box {
    return [this.float(), this.float(), this.float(), this.float()];
  }
}

/** Plays a web::DisplayList on a canvas. */
export class Painter {
  /** The canvas's pixels for each CSS pixel. */
  #density = 1;
  /** What the canvas shows. Most frames are the same as the one before, and painting is their largest cost. */
  #painted?: { list: Uint32Array; texts: Uint8Array; scale: number };

  readonly #canvas: HTMLCanvasElement;
  readonly #context: CanvasRenderingContext2D;
  #images = new Map<number, HTMLCanvasElement>();
  /** Setting one of these on the context is slow, even to what it is. */
  #style = { fill: -1, stroke: -1, font: "" };

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    canvas.addEventListener("contextrestored", () => {
      this.#painted = undefined;
    });
  }

  /** Gives the canvas as many pixels as the screen has for it. */
  fitToScreen(): void {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    this.#density = width / canvas.clientWidth;
    if (canvas.width === width && canvas.height === height) return;
    Object.assign(canvas, { width, height });
    this.#painted = undefined;
  }

  paint(list: Uint32Array, texts: Uint8Array, scale: number): void {
    const painted = this.#painted;
    if (painted?.scale === scale && areEqual(painted.list, list) && areEqual(painted.texts, texts)) return;
    this.#painted = { list: list.slice(), texts: texts.slice(), scale };

    const context = this.#context;
    const pixels = scale * this.#density;
    context.setTransform(pixels, 0, 0, pixels, 0, 0);
    context.imageSmoothingEnabled = false;
    context.lineJoin = "round";
    useLinearText(context);
    context.save();

    const earlierImages = this.#images;
    this.#images = new Map();
    for (const words = new Words(list); words.hasMore; ) {
      const op = words.integer();
      if (op === Op.Clip) this.#clip(words.box(), pixels);
      else if (op === Op.Fill) this.#fill(words);
      else if (op === Op.Outline) this.#outline(words);
      else if (op === Op.Stroke) this.#stroke(words);
      else if (op === Op.Triangle) this.#triangle(words);
      else if (op === Op.Text) this.#text(words, texts);
      else this.#image(words, list.buffer as ArrayBuffer, earlierImages);
    }
    context.restore();
  }

  png(): Uint8Array {
    return bytesOfBase64(this.#canvas.toDataURL("image/png").split(",")[1]);
  }

  #fillWith(colour: number): void {
    if (this.#style.fill !== colour) this.#context.fillStyle = cssColour(colour);
    this.#style.fill = colour;
  }

  #strokeWith(thickness: number, colour: number): void {
    if (this.#style.stroke !== colour) this.#context.strokeStyle = cssColour(colour);
    this.#style.stroke = colour;
    this.#context.lineWidth = thickness;
  }

  #clip([x, y, width, height]: Box, pixels: number): void {
    const context = this.#context;
    context.restore();
    context.save();
    this.#style = { fill: -1, stroke: -1, font: "" };

    // A clip along whole pixels needs no mask.
    const snapped = (units: number): number => Math.round(units * pixels) / pixels;
    context.beginPath();
    context.rect(snapped(x), snapped(y), snapped(x + width) - snapped(x), snapped(y + height) - snapped(y));
    context.clip();
  }

  #fill(words: Words): void {
    const [box, radius] = [words.box(), words.float()];
    this.#fillWith(words.integer());
    if (radius === 0) {
      this.#context.fillRect(...box);
    } else {
      this.#context.beginPath();
      this.#context.roundRect(...box, radius);
      this.#context.fill();
    }
  }

  #outline(words: Words): void {
    this.#context.beginPath();
    this.#context.roundRect(...words.box(), words.float());
    this.#strokeWith(words.float(), words.integer());
    this.#context.stroke();
  }

  #trace(words: Words, points: number): void {
    this.#context.beginPath();
    for (let point = 0; point < points; ++point) this.#context.lineTo(words.float(), words.float());
  }

  #stroke(words: Words): void {
    this.#strokeWith(words.float(), words.integer());
    this.#trace(words, words.integer());
    this.#context.stroke();
  }

  #triangle(words: Words): void {
    this.#trace(words, 3);
    this.#fillWith(words.integer());
    this.#context.fill();
  }

  #text(words: Words, texts: Uint8Array): void {
    const [x, baseline, width] = [words.float(), words.float(), words.float()];
    const font = cssFont(words.integer(), words.float());
    if (this.#style.font !== font) this.#context.font = font;
    this.#style.font = font;
    this.#fillWith(words.integer());

    const start = words.integer();
    this.#context.fillText(lenientTextOf(texts.subarray(start, start + words.integer())), x, baseline, width + 1);
  }

  #image(words: Words, memory: ArrayBuffer, earlier: Map<number, HTMLCanvasElement>): void {
    const [box, id, width, height, address] = [
      words.box(),
      words.integer(),
      words.integer(),
      words.integer(),
      words.integer(),
    ];
    let image = earlier.get(id) ?? this.#images.get(id);
    if (image === undefined) {
      image = Object.assign(document.createElement("canvas"), { width, height });
      const pixels = new Uint8ClampedArray(memory, address, 4 * width * height);
      image.getContext("2d")?.putImageData(new ImageData(pixels, width, height), 0, 0);
    }
    this.#images.set(id, image);
    this.#context.drawImage(image, ...box);
  }
}
