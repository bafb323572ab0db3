import type { SendInput } from "./input.ts";

/** What client/reading.cpp says of a frame. */
export interface Reading {
  title: string;
  isBusy: boolean;
  sentence: string;
  verdict: string;
  findings: string[];
  source: string;
  panels: { name: string; text: string; isPopup: boolean }[];
  controls: { name: string; box: [number, number, number, number] }[];
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Gives `parent` one child for each item. The children that are there stay, so that a screen reader keeps its place. */
function setChildren<Item>(
  parent: HTMLElement,
  tag: string,
  items: Item[],
  fill: (child: HTMLElement, item: Item) => void,
): void {
  while (parent.children.length > items.length) parent.lastChild?.remove();
  for (const [index, item] of items.entries()) {
    fill((parent.children[index] as HTMLElement) ?? parent.appendChild(document.createElement(tag)), item);
  }
}

/** The picture as text and buttons that nobody sees, for screen readers. */
export class Reader {
  readonly #text = element("main", { className: "unseen", ariaBusy: "true" });
  readonly #sentence = element("p", { id: "sentence", role: "status" });
  readonly #verdict = element("p", { id: "verdict", role: "status" });
  readonly #popups = element("div", { id: "popups", ariaLive: "assertive" });
  readonly #panels = element("div", { id: "panels" });
  readonly #findings = element("ul", { id: "findings" });
  readonly #source = element("pre", { id: "source" });
  readonly #controls = element("nav", { ariaLabel: "Controls" });
  readonly #send: SendInput;

  constructor(send: SendInput) {
    this.#send = send;
    const heading = (textContent: string): HTMLElement => element("h2", { textContent });
    this.#text.append(this.#popups, heading("This step"), this.#sentence, this.#panels);
    this.#text.append(heading("Findings"), this.#verdict, this.#findings, heading("Source"), this.#source);
    document.body.append(this.#text, this.#controls);
  }

  /** Says that what the page has is about to change. */
  noteBusy(): void {
    this.#text.ariaBusy = "true";
  }

  show(reading: Reading, isAtRest: boolean): void {
    document.title = reading.title;
    this.#text.ariaBusy = String(reading.isBusy || !isAtRest);
    setText(this.#sentence, reading.sentence);
    setText(this.#verdict, reading.verdict);
    setText(this.#source, reading.source);
    setChildren(this.#findings, "li", reading.findings, setText);

    for (const parent of [this.#popups, this.#panels]) {
      const panels = reading.panels.filter(({ isPopup }) => isPopup === (parent === this.#popups));
      setChildren(parent, "section", panels, (section, { name, text }) => {
        section.ariaLabel = name;
        setText(section, text);
      });
    }
    setChildren(this.#controls, "button", reading.controls, (button, { name, box }) => this.#mirror(button, name, box));
  }

  /** Lays a button over one of the window's controls. The mouse goes through it, and a screen reader can press it. */
  #mirror(button: HTMLElement, name: string, [x, y, width, height]: number[]): void {
    setText(button, name);
    // A slider is for the mouse alone, and has a field beside it.
    Object.assign(button, { className: "control", tabIndex: -1, ariaHidden: String(/ slider \d$/.test(name)) });
    Object.assign(button.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    button.onclick = (): void => {
      this.#send({ type: "move", x: x + width / 2, y: y + height / 2 });
      this.#send({ type: "button", isDown: true });
      this.#send({ type: "button", isDown: false });
    };
  }
}
