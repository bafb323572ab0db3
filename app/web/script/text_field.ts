import { cssFont } from "./fonts.ts";
import { modifiersOf, type SendInput } from "./input.ts";
import { cssColour } from "./painter.ts";

/** The browser's own text field, laid over the one of the window's that is being edited. */
export class TextField {
  readonly #send: SendInput;
  readonly #onHidden: () => void;
  #element?: HTMLInputElement | HTMLTextAreaElement;

  constructor(send: SendInput, onHidden: () => void) {
    this.#send = send;
    this.#onHidden = onHidden;
  }

  get isShown(): boolean {
    return this.#element !== undefined;
  }

  begin(name: string, text: string, manyLines: boolean): void {
    this.#element?.remove();
    const element = document.createElement(manyLines ? "textarea" : "input");
    Object.assign(element, {
      className: "field",
      ariaLabel: name,
      value: text,
      spellcheck: false,
      autocapitalize: "off",
    });
    this.#element = element;

    // The window decides when the editing ends.
    element.onkeydown = (event: KeyboardEvent): void => {
      const modifiers = modifiersOf(event);
      const ends =
        event.key === "Escape" || event.key === "Tab" || (event.key === "Enter" && (!manyLines || modifiers.control));
      if (!ends || event.isComposing) return;
      event.preventDefault();
      this.#send({ type: "key", key: event.key, typed: "", ...modifiers });
    };

    document.body.append(element);
    element.focus({ preventScroll: true });
    element.select();
  }

  place(x: number, y: number, width: number, height: number, face: number, fontPixels: number, colour: number): void {
    const box = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
    if (this.#element)
      Object.assign(this.#element.style, box, { font: cssFont(face, fontPixels), color: cssColour(colour) });
  }

  text(): string {
    return this.#element?.value ?? "";
  }

  hide(): void {
    if (this.#element === undefined) return;
    this.#element.remove();
    this.#element = undefined;
    this.#onHidden();
  }
}
