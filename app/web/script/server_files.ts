import { lenientTextOf } from "./codecs.ts";
import { Errno, type FileEntry, type FileSystem, isInside, type Store } from "./file_system.ts";
import type { BundleFacts } from "./module.ts";
import { showNotice } from "./notice.ts";
import { type Reply, requestNow } from "./requests.ts";

/** As server/file_routes.cpp describes a path. It is null where there is nothing. */
type ServerEntry = (FileEntry & { version: string }) | null;

const millisecondsBetweenPolls = 400;

function jsonIn<Value>(reply: Reply, otherwise: Value): Value {
  return reply.status === 200 ? JSON.parse(lenientTextOf(reply.bytes)) : otherwise;
}

function routeFor(action: string, path: string, version = ""): string {
  return `files/${action}?${new URLSearchParams({ path, version })}`;
}

/** The files of the machine that runs `warpwalk serve`. */
export class ServerFiles implements Store {
  readonly #files: FileSystem;
  readonly #facts: BundleFacts;
  readonly #onChange: () => void;
  /** What the server has at each path that the C++ has looked at. These are watched. */
  readonly #known = new Map<string, ServerEntry>();
  /** What the latest listing of a folder said, which saves asking for each of its files. */
  #listed = new Map<string, ServerEntry>();
  /** The window's own files that are still to be written. Waiting for each would slow typing on a distant server. */
  readonly #unsent = new Map<string, Uint8Array>();
  #isSending = false;
  #writes = 0;

  constructor(files: FileSystem, facts: BundleFacts, onChange: () => void) {
    this.#files = files;
    this.#facts = facts;
    this.#onChange = onChange;
    void this.#watch();
  }

  get hasUnsent(): boolean {
    return this.#unsent.size > 0;
  }

  covers(path: string): boolean {
    return ![this.#facts.dataFolder, "/dev", "/proc"].some((folder) => isInside(path, folder));
  }

  find(path: string): FileEntry | undefined {
    if (!this.#known.has(path)) {
      const ask = (): ServerEntry => jsonIn(requestNow("files/entries", JSON.stringify([path])), [null])[0];
      this.#known.set(path, this.#listed.get(path) ?? ask());
    }
    return this.#known.get(path) ?? undefined;
  }

  list(folder: string): string[] {
    const entries = Object.entries(jsonIn<Record<string, ServerEntry>>(requestNow(routeFor("list", folder), ""), {}));
    const present = entries.filter(([, entry]) => entry !== null);
    this.#listed = new Map(present.map(([name, entry]) => [`${folder.replace(/\/$/, "")}/${name}`, entry]));
    return present.map(([name]) => name);
  }

  read(path: string): Uint8Array | number {
    const reply = requestNow(routeFor("read", path), "");
    return reply.status === 200 ? reply.bytes : Errno.InputOutput;
  }

  write(path: string, bytes: Uint8Array): number | undefined {
    ++this.#writes;
    if (isInside(path, this.#facts.stateFolder) || isInside(path, this.#facts.configFolder)) {
      this.#unsent.set(path, bytes);
      void this.#sendUnsent();
      return undefined;
    }

    const reply = requestNow(routeFor("write", path, this.#known.get(path)?.version), bytes);
    if (reply.status === 0) return Errno.InputOutput;
    if (reply.status !== 200) return reply.status === 409 ? Errno.Busy : Errno.Denied;
    this.#known.set(path, jsonIn(reply, null));
    return undefined;
  }

  /** Sends a file that the user has dropped. */
  async upload(path: string, bytes: Uint8Array, keepalive = false): Promise<void> {
    ++this.#writes;
    const response = await fetch(routeFor("write", path, "any"), { method: "POST", body: bytes.slice(), keepalive });
    if (!response.ok) throw new Error(await response.text());
    this.#known.set(path, await response.json());
    ++this.#writes;
  }

  async #sendUnsent(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      while (this.hasUnsent) {
        const [[path, bytes]] = this.#unsent;
        // A small request may outlast the page.
        await this.upload(path, bytes, bytes.length < 32_000);
        if (this.#unsent.get(path) === bytes) this.#unsent.delete(path);
      }
      showNotice("");
    } catch {
      showNotice(
        "Your progress and answers are not being saved: `warpwalk serve` has ended, or cannot write its files.",
      );
    }
    this.#isSending = false;
  }

  /** Passes on changes that other programs make, such as the user's own editor. */
  async #watch(): Promise<never> {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, millisecondsBetweenPolls));
      if (this.hasUnsent) await this.#sendUnsent();
      if (!document.hidden && !this.hasUnsent) await this.#poll().catch(() => {});
    }
  }

  async #poll(): Promise<void> {
    const writes = this.#writes;
    const paths = [...this.#known].filter(([, entry]) => !entry?.isFolder).map(([path]) => path);
    const response = await fetch("files/entries", { method: "POST", body: JSON.stringify(paths) });
    const entries: ServerEntry[] = await response.json();
    if (writes !== this.#writes) return;

    paths.forEach((path, index) => {
      const entry = entries[index];
      if (entry?.version === this.#known.get(path)?.version) return;
      this.#known.set(path, entry);
      if (entry === null) this.#files.forget(path);
      else this.#files.put(path, entry);
      this.#onChange();
    });
  }
}
