import { Errno, type FileEntry, isInside, type Store } from "./file_system.ts";
import { besideScript, requestNow } from "./requests.ts";

/** The folders that server/course.cpp leaves out of the bundle. */
const folders = ["assets/images", "assets/programs"];

/** The lessons' pictures and recorded programs, each of which a worker fetches when a run first needs it. */
export class FetchedAssets implements Store {
  readonly #dataFolder: string;
  readonly #fetched = new Map<string, Uint8Array>();

  constructor(dataFolder: string) {
    this.#dataFolder = dataFolder;
  }

  covers(path: string): boolean {
    return folders.some((folder) => isInside(path, `${this.#dataFolder}/${folder}`));
  }

  write(): number {
    return Errno.Denied;
  }

  find(path: string): FileEntry | undefined {
    const relative = path.slice(this.#dataFolder.length + 1);
    if (folders.includes(relative)) return { isFolder: true, size: 0, isWritable: true };

    const reply = requestNow(besideScript(relative, location.href));
    if (reply.status !== 200) return undefined;
    this.#fetched.set(path, reply.bytes);
    return { isFolder: false, size: reply.bytes.length, isWritable: false };
  }

  read(path: string): Uint8Array | number {
    return this.#fetched.get(path) ?? Errno.InputOutput;
  }
}
