import { bytesOfLatin1, latin1Of } from "./codecs.ts";
import { Errno, type FileSystem, isInside, type Store } from "./file_system.ts";

/** How long another tab has to say which drafts are its own. */
const millisecondsToAnswer = 60;

/** Keeps the files in some folders in localStorage, where they outlast the page and every tab of the site sees them. */
export class BrowserStorage implements Store {
  readonly #files: FileSystem;
  readonly #folders: string[];
  readonly #drafts: string;
  readonly #ownDrafts = new Set<string>();

  /** Several courses may share one host, as on GitHub Pages. */
  static readonly #prefix = `warpwalk ${location.pathname.replace(/[^/]*$/, "")} `;
  static #channel?: BroadcastChannel;

  /** Asks the site's other tabs for the files of their drafts, which are in use and must not be offered for restoring. */
  static async draftsInUse(): Promise<Set<string>> {
    const inUse = new Set<string>();
    const channel = new BroadcastChannel(BrowserStorage.#prefix);
    BrowserStorage.#channel = channel;
    channel.onmessage = ({ data }: MessageEvent<string[] | null>): void => {
      for (const path of data ?? []) inUse.add(path);
    };
    channel.postMessage(null);
    await new Promise((resolve) => setTimeout(resolve, millisecondsToAnswer));
    return inUse;
  }

  constructor(files: FileSystem, folders: string[], drafts: string, draftsInUse: Set<string>) {
    this.#files = files;
    this.#folders = folders;
    this.#drafts = drafts;

    for (const [key, text] of storedItems()) {
      const path = this.#pathOf(key);
      if (path !== undefined && !draftsInUse.has(path)) files.put(path, bytesOfLatin1(text));
    }
    addEventListener("storage", (change) => this.#follow(change));

    const channel = BrowserStorage.#channel;
    channel?.addEventListener("message", ({ data }) => data === null && channel.postMessage([...this.#ownDrafts]));
  }

  #pathOf(key: string | null): string | undefined {
    const path = key?.startsWith(BrowserStorage.#prefix) ? key.slice(BrowserStorage.#prefix.length) : undefined;
    return path !== undefined && this.covers(path) ? path : undefined;
  }

  /** Takes in what another tab has saved, so that neither writes over the other's progress or answers. */
  #follow({ key, newValue }: StorageEvent): void {
    const path = this.#pathOf(key);
    if (path === undefined) return;
    if (newValue === null) this.#files.forget(path);
    else if (!isInside(path, this.#drafts)) this.#files.put(path, bytesOfLatin1(newValue));
  }

  covers(path: string): boolean {
    return this.#folders.some((folder) => isInside(path, folder));
  }

  write(path: string, bytes: Uint8Array): number | undefined {
    try {
      localStorage.setItem(BrowserStorage.#prefix + path, latin1Of(bytes));
    } catch (error) {
      return error instanceof DOMException && error.name === "QuotaExceededError" ? Errno.NoSpace : Errno.Denied;
    }
    if (isInside(path, this.#drafts)) this.#ownDrafts.add(path);
    return undefined;
  }

  remove(path: string): void {
    this.#ownDrafts.delete(path);
    if (storedItems().length > 0) localStorage.removeItem(BrowserStorage.#prefix + path);
  }
}

/** Returns none if the browser forbids storage. Saving then fails, and the window says so. */
function storedItems(): [string, string][] {
  try {
    return Object.entries(localStorage);
  } catch {
    return [];
  }
}
