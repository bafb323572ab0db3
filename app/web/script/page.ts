// Puts the page together.
import { decompress } from "fzstd";
import { AddressBar, type Places } from "./address_bar.ts";
import { BrowserStorage } from "./browser_storage.ts";
import { bytesOfBase64, codecs, lenientTextOf } from "./codecs.ts";
import { addFont, fontFiles, newMeasurer } from "./fonts.ts";
import { FrameLoop } from "./frame_loop.ts";
import type { PageHost } from "./host.ts";
import type { SendInput } from "./input.ts";
import { type JobRunner, Jobs } from "./jobs.ts";
import { Keyboard } from "./keyboard.ts";
import { Hosting, instantiate, type Module } from "./module.ts";
import { NotebookLink } from "./notebook_link.ts";
import { messageOf, showNotice } from "./notice.ts";
import { PageFiles } from "./page_files.ts";
import { Painter } from "./painter.ts";
import { listenToPointer } from "./pointer.ts";
import { Reader } from "./reader.ts";
import { besideScript, randomId } from "./requests.ts";
import { serverJobs } from "./server_jobs.ts";
import { TextField } from "./text_field.ts";
import { WorkerPool } from "./worker_pool.ts";

/** Lets the C++ be called from an event, and then has a frame drawn. */
type Act = (call: () => void) => void;

function fileInsidePage(name: string): Element | null {
  return document.querySelector(`script[data-file="${name}"]`);
}

/** Returns one of the viewer's files: from within the page if that is one file, and otherwise from beside the script. */
async function load(name: string, script: string): Promise<Uint8Array<ArrayBuffer>> {
  const inside = fileInsidePage(name);
  if (inside !== null) return bytesOfBase64(inside.textContent ?? "");
  if (location.protocol === "file:") throw new Error("A site must be opened through a web server, and not as a file.");

  const response = await fetch(besideScript(name, script));
  if (!response.ok) throw new Error(`The server answered with error ${response.status} for ${name}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Returns the part of the host that draws and takes input. */
function connectDisplay(
  module: Module,
  canvas: HTMLCanvasElement,
  loop: FrameLoop,
  send: SendInput,
): Partial<PageHost> {
  const keyboard = new Keyboard({ send, flush: () => loop.flush(), setClipboard: (text) => module.setClipboard(text) });
  const field = new TextField(send, () => keyboard.focus());
  listenToPointer(canvas, send);

  // A click on the canvas would otherwise take the focus. Only during a tap may a keyboard come onto the screen.
  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    loop.flush();
    if (!field.isShown) keyboard.focus();
  });
  if (window === top) keyboard.focus();

  let presented: boolean | undefined;
  const measure = newMeasurer();
  return {
    field,
    prefersReducedMotion: matchMedia("(prefers-reduced-motion: reduce)").matches,
    emsOf: (character, face) => measure(lenientTextOf(character), face),
    painterOfFile: (width, height) => new Painter(Object.assign(document.createElement("canvas"), { width, height })),
    copy: (text) => keyboard.copy(text),

    noteFrame(isEditing, caretX, caretY, presents) {
      keyboard.noteEditing(isEditing, caretX, caretY);
      // The browser may refuse, and the layout for a projector works without.
      if (presented === false && presents) document.documentElement.requestFullscreen?.().catch(() => {});
      if (presented && !presents && document.fullscreenElement) void document.exitFullscreen();
      presented = presents;
    },
  };
}

/** Takes files that are dropped on the page. Returns the function that opens the browser's dialog. */
function connectFiles(module: Module, files: PageFiles, act: Act): PageHost["pickFile"] {
  const open = async (list: FileList | null | undefined, wasPicked: boolean): Promise<void> => {
    if (!list?.length) return;
    const path = await files.bringIn([...list]).catch((error: unknown) => alert(messageOf(error)));
    if (path !== undefined) act(() => module.takeFile(path, wasPicked));
  };

  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    void open(event.dataTransfer?.files, false);
  });

  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  input.onchange = (): Promise<void> => open(input.files, true);
  document.body.append(input);
  return (extensions) => {
    // A source may need its headers.
    input.accept = (extensions.includes(".cu") ? [...extensions, ".h", ".hpp"] : extensions).join();
    input.value = "";
    input.click();
  };
}

/** Saves the place whenever the page may be about to go, and asks before it goes with work that is kept nowhere. */
function guardLeaving(module: Module, loop: FrameLoop, files: PageFiles, addressBar: Places): void {
  addEventListener("beforeunload", (event) => {
    const hadUnsent = files.hasUnsent;
    addressBar.flush();
    loop.guarded(() => (module.leave() || hadUnsent) && event.preventDefault());
  });
  document.addEventListener("visibilitychange", () => document.hidden && loop.guarded(() => module.leave()));
}

export async function startPage({ src: script }: HTMLScriptElement): Promise<void> {
  // Not every host compresses WebAssembly on its way, so it comes compressed.
  const compiling = load("viewer.bin", script).then((pack) =>
    WebAssembly.compile(decompress(pack) as Uint8Array<ArrayBuffer>),
  );
  const fonts = Promise.all(fontFiles.map(async (name, face) => addFont(face, await load(name, script))));
  // A notebook's page is one file that has all but the bundle.
  const isInNotebook = script === "" && fileInsidePage("bundle.bin") === null;
  const notebook = isInNotebook ? await NotebookLink.connect() : undefined;
  const [code, bundle, draftsInUse] = await Promise.all([
    compiling,
    notebook?.fetchBundle() ?? load("bundle.bin", script),
    BrowserStorage.draftsInUse(),
    fonts,
  ]);

  const host: Partial<PageHost> = { codecs, isOnLightPage: notebook?.welcome.isOnLightPage };
  const module = await instantiate(code, host);
  const facts = module.openBundle(bundle);

  let loop: FrameLoop | undefined;
  const wake = (): void => loop?.wake();
  const act: Act = (call) => {
    loop?.guarded(call);
    wake();
  };
  const send: SendInput = (event) => act(() => module.takeEvent(event));

  const files = new PageFiles(module, facts, script, draftsInUse, wake, notebook);
  const hasWorkers = facts.hosting === Hosting.Site || facts.hosting === Hosting.Class;
  const runner: JobRunner = hasWorkers
    ? new WorkerPool(script, { code, bundle, client: randomId() }, files.usersFiles)
    : (notebook ?? serverJobs);
  const addressBar: Places =
    notebook ??
    new AddressBar(async (entry) => {
      await files.fetchTargetOf(entry.address);
      act(() => module.follow(entry));
    });
  await files.fetchTargetOf(addressBar.current().address);

  const canvas = document.querySelector("canvas") as HTMLCanvasElement;
  const painter = new Painter(canvas);
  loop = new FrameLoop(module, canvas, painter, new Reader(send));
  const jobs = new Jobs(runner, () => {
    act(() => module.resumeTasks());
    loop.drawEarly();
  });
  const pickFile = connectFiles(module, files, act);
  Object.assign(host, { wake, painter, addressBar, jobs, pickFile }, connectDisplay(module, canvas, loop, send));

  showNotice("");
  loop.guarded(() => module.startViewer(addressBar.current()));
  guardLeaving(module, loop, files, addressBar);
}
