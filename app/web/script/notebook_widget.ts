// The anywidget module of a notebook's cell. Each cell stores it, so it is small: it fetches the viewer from the kernel, and
// passes messages between the two.
import type { Answer, FromPage, Question, Shown, Welcome } from "./notebook_messages.ts";

/** The part of anywidget's model that is used here. */
interface Model {
  get(name: "picture_end" | "viewer_version"): string;
  get(name: "height"): number;
  send(content: unknown): void;
  on(event: "msg:custom", listener: (content: Reply) => void): void;
  off(event: "msg:custom", listener: (content: Reply) => void): void;
}

interface Reply {
  id: string;
  answer: unknown;
}

interface ViewerPiece {
  text: string;
  next: number | null;
  error?: string;
}

const millisecondsUntilOverdue = 3000;

/** The viewer's page by its version, for all the cells that share this document. */
const shared = globalThis as { warpwalkViewers?: Map<string, string> };

function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: string,
  text = "",
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.style.cssText = style;
  made.textContent = text;
  return made;
}

/** Notebooks have no common way to name their theme, but a light one has dark text. */
function isOnLightPage(place: Element): boolean {
  const [red, green, blue] = getComputedStyle(place)
    .color.match(/[\d.]+/g)
    ?.map(Number) ?? [0, 0, 0];
  return red + green + blue < 3 * 128;
}

class CellView {
  readonly #model: Model;
  readonly #root: HTMLElement;
  readonly #frame = element("iframe", "display:block; width:100%; border:0");
  /** It takes no room until the viewer runs, since the saved picture shows until then. */
  readonly #box = element("div", "height:0; overflow:hidden");
  readonly #remark = element("p", "margin:0.4em 0; font:13px sans-serif");
  readonly #pending = new Map<string, (answer: unknown) => void>();
  readonly #onScreen = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && this.#open());
  readonly #searchForPicture = setInterval(() => this.#findPicture(), 200);

  #isOpen = false;
  #page = "";
  #shown?: Shown;
  #trouble = "";
  #picture?: HTMLImageElement;

  constructor(model: Model, root: HTMLElement) {
    this.#model = model;
    this.#root = root;
    Object.assign(this.#frame, { title: "warpwalk's viewer", allow: "fullscreen", onload: () => this.#welcomePage() });
    this.#remark.role = "status";
    root.append(this.#box, this.#remark);
    addEventListener("pagehide", this.#endPage);
    model.on("msg:custom", this.#takeReply);
    // A notebook may have dozens of viewers, and each takes memory. So one starts only when it, or its picture, is seen.
    this.#onScreen.observe(root);
  }

  close(): void {
    this.#onScreen.disconnect();
    removeEventListener("pagehide", this.#endPage);
    this.#model.off("msg:custom", this.#takeReply);
    clearInterval(this.#searchForPicture);
    this.#picture?.style.removeProperty("display");
    this.#endPage();
  }

  readonly #takeReply = ({ id, answer }: Reply): void => {
    this.#pending.get(id)?.(answer);
    this.#pending.delete(id);
  };

  async #ask<Result>(question: { viewerFrom: number } | (Question & { page: string })): Promise<Result> {
    const id = randomId();
    const answered = new Promise((resolve) => this.#pending.set(id, resolve));
    const overdue = setTimeout(
      () => this.#setTrouble("Waiting for the notebook's kernel. If it has been restarted, run the cell again."),
      millisecondsUntilOverdue,
    );
    this.#model.send({ id, question });

    const answer = await answered;
    clearTimeout(overdue);
    this.#setTrouble("");
    return answer as Result;
  }

  async #fetchViewer(): Promise<string> {
    let page = "";
    for (let from: number | null = 0; from !== null; ) {
      const piece: ViewerPiece = await this.#ask({ viewerFrom: from });
      if (piece.error !== undefined) throw new Error(piece.error);
      page += piece.text;
      from = piece.next;
    }
    return page;
  }

  async #open(): Promise<void> {
    if (this.#isOpen) return;
    this.#isOpen = true;
    shared.warpwalkViewers ??= new Map();
    const version = this.#model.get("viewer_version");
    try {
      // A cell whose kernel is gone gets no answer, so a fetch is shared only once it is complete.
      const page = shared.warpwalkViewers.get(version) ?? (await this.#fetchViewer());
      shared.warpwalkViewers.set(version, page);
      // The page draws nothing until it has room.
      this.#frame.style.height = `${this.#model.get("height")}px`;
      this.#frame.srcdoc = page;
      this.#box.append(this.#frame);
    } catch (error) {
      this.#setTrouble(`The viewer could not start: ${(error as Error).message}`);
    }
  }

  /** The frame loads anew whenever the notebook moves the cell, and then goes on where it was. */
  #welcomePage(): void {
    this.#endPage();
    const page = randomId();
    this.#page = page;

    const { port1, port2 } = new MessageChannel();
    port1.onmessage = async ({ data }: MessageEvent<FromPage>): Promise<void> => {
      if ("shown" in data) return this.#show(data.shown);
      const answer = await this.#ask<Answer>({ page, ...data.question });
      if (answer.error !== undefined) this.#setTrouble(answer.error);
      port1.postMessage(answer);
    };
    const welcome: Welcome = {
      isOnLightPage: isOnLightPage(this.#root),
      place: this.#hasChanged() ? this.#shown?.place : undefined,
    };
    this.#frame.contentWindow?.postMessage(welcome, "*", [port2]);
  }

  /** Stops the jobs of a page that is gone. */
  readonly #endPage = (): void => {
    if (this.#page !== "")
      this.#model.send({ id: "", question: { page: this.#page, orders: [{ do: "leave" }], awaits: [] } });
    this.#page = "";
  };

  #hasChanged(): boolean {
    return this.#shown !== undefined && (this.#shown.hasRunAgain || this.#shown.editedCode !== undefined);
  }

  #show(shown: Shown): void {
    const before = this.#shown;
    this.#shown = shown;
    if (before === undefined) this.#takePlaceOfPicture();
    if (before?.hasRunAgain !== shown.hasRunAgain || before.editedCode !== shown.editedCode) this.#updateRemark();
  }

  /** The picture is an output of its own, since a notebook that has no kernel shows nothing of a widget's. */
  #findPicture(): void {
    const end = this.#model.get("picture_end");
    const follows = (image: Element): boolean =>
      (this.#root.compareDocumentPosition(image) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
    this.#picture = [...document.images].find(
      (image) => image.src.slice(-2 * end.length).includes(end) && follows(image),
    );
    if (!this.#root.isConnected || this.#picture === undefined) return;

    clearInterval(this.#searchForPicture);
    this.#onScreen.observe(this.#picture);
  }

  #takePlaceOfPicture(): void {
    this.#box.style.cssText = `height:${this.#model.get("height")}px; overflow:hidden; resize:vertical; padding-bottom:8px`;
    this.#frame.style.height = "100%";
    this.#findPicture();
    clearInterval(this.#searchForPicture);
    this.#picture?.style.setProperty("display", "none");
  }

  #setTrouble(trouble: string): void {
    if (trouble === this.#trouble) return;
    this.#trouble = trouble;
    this.#updateRemark();
  }

  #updateRemark(): void {
    const code = this.#shown?.editedCode;
    const change = code !== undefined ? "Your edits are only in the viewer." : "The viewer has run the code again.";
    this.#remark.textContent =
      this.#trouble || (this.#hasChanged() ? `${change} The text below is about the cell's own run.` : "");
    if (code === undefined) return;

    const copy = element("button", "margin-left:0.7em; font:inherit", "Copy the edited code");
    copy.onclick = (): Promise<void> =>
      navigator.clipboard.writeText(code).then(
        () => copy.replaceChildren("Copied"),
        () => copy.replaceChildren("Not allowed here: use Ctrl+A and Ctrl+C in the editor"),
      );
    if (isSecureContext) this.#remark.append(copy);
  }
}

export default {
  render({ model, el }: { model: Model; el: HTMLElement }): () => void {
    const view = new CellView(model, el);
    return () => view.close();
  },
};
