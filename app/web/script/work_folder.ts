import { type FileEntry, isInside, type Store } from "./file_system.ts";
import { besideScript, requestNow } from "./requests.ts";

function download(name: string, bytes: Uint8Array): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([bytes.slice()], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The working folder of a page that has no disk. Saving downloads a file, and the site's recordings are found in it. */
export class WorkFolder implements Store {
  /** The files that the user has opened or saved, which the workers need too. */
  readonly usersFiles = new Map<string, Uint8Array>();

  readonly #folder: string;
  readonly #script: string;
  readonly #recordings = new Map<string, Uint8Array>();

  /** `script` is the script's address, or empty in a page that is one file. */
  constructor(folder: string, script: string) {
    this.#folder = folder;
    this.#script = script;
  }

  covers(path: string): boolean {
    return isInside(path, this.#folder);
  }

  write(path: string, bytes: Uint8Array): undefined {
    this.usersFiles.set(path, bytes);
    download(path.slice(path.lastIndexOf("/") + 1), bytes);
  }

  /** Fetches a link's recording without holding up the page. Returns its path and its bytes, if the site has it. */
  async fetchRecording(target: string): Promise<[string, Uint8Array] | undefined> {
    const isBelowSite = target.split("/").every((part) => part !== "" && part !== "..");
    if (this.#script === "" || !isRecording(target) || !isBelowSite) return undefined;

    const response = await fetch(this.#addressOf(target)).catch(() => undefined);
    return response?.ok ? [`${this.#folder}/${target}`, new Uint8Array(await response.arrayBuffer())] : undefined;
  }

  /** A playlist's recordings are below this folder, and are fetched when a stop needs them. */
  find(path: string): FileEntry | undefined {
    const relative = path.slice(this.#folder.length + 1);
    if (this.#script === "" || !isInside(relative, "recordings")) return undefined;
    if (!isRecording(path)) return { isFolder: true, size: 0, isWritable: true };

    const reply = requestNow(this.#addressOf(relative));
    if (reply.status !== 200) return undefined;
    this.#recordings.set(path, reply.bytes);
    return { isFolder: false, size: reply.bytes.length, isWritable: true };
  }

  read(path: string): Uint8Array {
    return this.#recordings.get(path) ?? new Uint8Array();
  }

  /** A teacher may replace a recording without writing the site again, so it is not cached under the site's version. */
  #addressOf(relative: string): string {
    return besideScript(relative, this.#script).pathname;
  }
}

function isRecording(path: string): boolean {
  return path.toLowerCase().endsWith(".warp");
}
