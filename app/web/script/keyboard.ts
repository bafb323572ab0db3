import { modifiersOf, type SendInput } from "./input.ts";

export interface KeyboardTarget {
  send: SendInput;
  /** Lets the window take all that has been sent, now. */
  flush(): void;
  setClipboard(text: string): void;
}

const isMac = /Mac|iPhone|iPad/.test(navigator.platform);
const namedKeys = /^(Arrow.*|Home|End|Page.*|Enter|Escape|Tab|Backspace|Delete|F1)$/;
/** The letters that are the window's with Ctrl. C, X and V come as the clipboard's events, and the rest are the browser's. */
const commandLetters = /^[adeosyz]$/;

/** Returns a key's name, with a letter as the Latin one in its place if the layout has another script. */
function nameOf(event: KeyboardEvent): string {
  const isPrintableAscii = /^[ -~]$/.test(event.key);
  if (!isPrintableAscii && /^Key[A-Z]$/.test(event.code)) return event.code[3].toLowerCase();
  return isPrintableAscii ? event.key.toLowerCase() : event.key;
}

/** An unseen text area that has the focus, so that the browser gives the page keys, input methods and the clipboard. */
export class Keyboard {
  readonly #area = document.createElement("textarea");
  readonly #target: KeyboardTarget;
  #copied?: string;

  constructor(target: KeyboardTarget) {
    this.#target = target;
    const area = this.#area;
    Object.assign(area, {
      className: "keyboard",
      readOnly: true,
      spellcheck: false,
      autocapitalize: "off",
      autocomplete: "off",
    });
    area.setAttribute("autocorrect", "off");
    area.ariaLabel = "warpwalk's keys. The arrows step, T takes the tour, and F1 lists all keys.";
    document.body.append(area);

    area.addEventListener("keydown", (event) => this.#takeKey(event));
    area.addEventListener("input", (event) => (event as InputEvent).isComposing || this.#takeText());
    area.addEventListener("beforeinput", (event) => this.#takeTouchKey(event));
    area.addEventListener("compositionstart", () => area.classList.add("composing"));
    area.addEventListener("compositionend", () => this.#takeText());
    area.addEventListener("copy", (event) => this.#takeCopy(event, "c"));
    area.addEventListener("cut", (event) => this.#takeCopy(event, "x"));
    area.addEventListener("paste", (event) => this.#takePaste(event));
  }

  focus(): void {
    this.#area.focus({ preventScroll: true });
  }

  /** Only while the editor has the keyboard is there an input method, or a keyboard on the screen. */
  noteEditing(isEditing: boolean, caretX: number, caretY: number): void {
    if (this.#area.readOnly === isEditing) this.#area.readOnly = !isEditing;
    if (isEditing) Object.assign(this.#area.style, { left: `${caretX}px`, top: `${caretY}px` });
  }

  /** Takes what the window puts on the clipboard. */
  copy(text: string): void {
    this.#copied = text;
  }

  #takeKey(event: KeyboardEvent): void {
    if (event.isComposing) return;
    // Whether the editor has the keyboard may depend on a click that no frame has seen yet.
    this.#target.flush();
    const isEditing = !this.#area.readOnly;
    const modifiers = modifiersOf(event);
    let key = nameOf(event);

    // AltGr, and a Mac's Option, type characters such as braces.
    const isCharacter = [...event.key].length === 1 || event.key === "Dead";
    const types = isCharacter && (modifiers.control ? modifiers.alt : !modifiers.alt || (isMac && isEditing));
    if (types && isEditing) return;

    const isSideways = key === "ArrowLeft" || key === "ArrowRight";
    if (isMac && isEditing && isSideways && (event.metaKey || event.altKey)) {
      if (event.metaKey) key = key === "ArrowLeft" ? "Home" : "End";
      Object.assign(modifiers, { control: event.altKey, alt: false });
    } else if (isSideways && (event.altKey || event.metaKey)) {
      return;
    }

    const leavesPage = key === "Tab" && (modifiers.control || (event.shiftKey && !isEditing));
    const isCommand = modifiers.control ? commandLetters.test(key) : /^[a-z]$/.test(key);
    if (leavesPage || !(types || isCommand || namedKeys.test(key))) return;
    event.preventDefault();
    this.#target.send({
      type: "key",
      key,
      typed: types && event.key !== "Dead" ? event.key : "",
      repeats: event.repeat,
      ...modifiers,
    });
  }

  #takeText(): void {
    const typed = this.#area.value;
    this.#area.value = "";
    this.#area.classList.remove("composing");
    if (typed.includes("\n")) this.#paste(typed);
    else if (typed !== "") this.#target.send({ type: "key", key: "", typed });
  }

  /** A keyboard on a screen names no keys. */
  #takeTouchKey(event: InputEvent): void {
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (key === undefined || event.isComposing) return;
    event.preventDefault();
    this.#target.send({ type: "key", key, typed: "" });
  }

  /** The clipboard can be written only during its event. */
  #takeCopy(event: ClipboardEvent, key: string): void {
    this.#copied = undefined;
    this.#target.send({ type: "key", key, typed: "", control: true });
    this.#target.flush();
    if (this.#copied === undefined) return;
    event.clipboardData?.setData("text/plain", this.#copied);
    event.preventDefault();
  }

  #takePaste(event: ClipboardEvent): void {
    event.preventDefault();
    this.#paste(event.clipboardData?.getData("text/plain") ?? "");
  }

  #paste(text: string): void {
    this.#target.flush();
    this.#target.setClipboard(text);
    this.#target.send({ type: "key", key: "v", typed: "", control: true });
  }
}
