// The C++ reads and writes files in the module's memory. This connects those to where they really are.

interface FsNode {
  usedBytes: number;
}

/** The part of Emscripten's FS that is used here. */
export interface EmscriptenFs {
  ErrnoError: new (code: number) => object;
  getPath(node: FsNode): string;
  analyzePath(path: string): { exists: boolean; path: string; object: FsNode };
  lookup(parent: FsNode, name: string): FsNode;
  lookupNode(parent: FsNode, name: string): FsNode;
  open(path: string, ...rest: unknown[]): unknown;
  readdir(path: string): string[];
  rename(from: string, to: string): void;
  unlink(path: string): void;
  mkdirTree(path: string): void;
  chmod(path: string, mode: number): void;
  utime(path: string, accessed: number, modified: number): void;
  readFile(path: string): Uint8Array;
  writeFile(path: string, bytes: Uint8Array): void;
}

/** The numbers that Emscripten gives to errno. */
export const Errno = { Denied: 2, Busy: 10, InputOutput: 29, NoSpace: 51 } as const;

export interface FileEntry {
  isFolder: boolean;
  size: number;
  isWritable: boolean;
}

/** A place where files really are. A function that returns a number returns an Errno, and otherwise has succeeded. */
export interface Store {
  covers(path: string): boolean;
  write(path: string, bytes: Uint8Array): number | undefined;
  remove?(path: string): void;

  // A store with these is asked for each file when that is first wanted.
  find?(path: string): FileEntry | undefined;
  list?(folder: string): Iterable<string>;
  read?(path: string): Uint8Array | number;
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export class FileSystem {
  /** The first that covers a path has it. A file that none covers lasts only as long as the page. */
  readonly stores: Store[] = [];

  readonly #fs: EmscriptenFs;
  /** The files that have been found in a store, and not yet read from it. */
  readonly #unread = new Set<string>();
  #bypassesStores = false;
  #latestChange = 0;

  constructor(fs: EmscriptenFs) {
    this.#fs = fs;
    this.#interceptReading();
    this.#interceptWriting();
  }

  /** Tells the C++ of a file as a store has it. Its bytes are read when they are wanted, if they are not given. */
  put(path: string, contents: Uint8Array | FileEntry): void {
    const fs = this.#fs;
    this.#inMemory(() => {
      const isEntry = !(contents instanceof Uint8Array);
      if (isEntry && contents.isFolder) return fs.mkdirTree(path);

      this.forget(path);
      fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      fs.writeFile(path, isEntry ? new Uint8Array() : contents);
      // The C++ notices a change by this time, so no two may be the same.
      this.#latestChange = Math.max(Date.now(), this.#latestChange + 1);
      fs.utime(path, this.#latestChange, this.#latestChange);
      if (!isEntry) return;

      this.#unread.add(path);
      fs.analyzePath(path).object.usedBytes = contents.size;
      if (!contents.isWritable) fs.chmod(path, 0o444);
    });
  }

  /** Tells the C++ that a store no longer has a file. */
  forget(path: string): void {
    this.#unread.delete(path);
    this.#inMemory(() => this.#fs.analyzePath(path).exists && this.#fs.unlink(path));
  }

  #inMemory<Result>(work: () => Result): Result {
    const before = this.#bypassesStores;
    this.#bypassesStores = true;
    try {
      return work();
    } finally {
      this.#bypassesStores = before;
    }
  }

  #storeOf(path: string): Store | undefined {
    // warpwalk writes each file under such a name, and then renames it.
    if (this.#bypassesStores || path.endsWith(".part")) return undefined;
    return this.stores.find((store) => store.covers(path));
  }

  #absolute(path: string): string {
    const fs = this.#fs;
    const slash = path.lastIndexOf("/");
    const folder = fs.analyzePath(slash < 0 ? "." : path.slice(0, slash + 1));
    return folder.exists ? `${fs.getPath(folder.object).replace(/\/$/, "")}/${path.slice(slash + 1)}` : path;
  }

  #readIfUnread(path: string): void {
    const bytes = this.#unread.has(path) ? this.#storeOf(path)?.read?.(path) : undefined;
    if (bytes === undefined) return;
    if (typeof bytes === "number") throw new this.#fs.ErrnoError(bytes);

    // The file must not look changed, or lose its permissions.
    this.#unread.delete(path);
    Object.assign(this.#fs.analyzePath(path).object, { contents: bytes, usedBytes: bytes.length });
  }

  #interceptReading(): void {
    const fs = this.#fs;
    const { lookup, open, readdir } = fs;

    // Emscripten calls this for a name that it does not have.
    fs.lookup = (parent, name) => {
      const path = `${fs.getPath(parent).replace(/\/$/, "")}/${name}`;
      const entry = this.#storeOf(path)?.find?.(path);
      if (entry === undefined) return lookup(parent, name);
      this.put(path, entry);
      return fs.lookupNode(parent, name);
    };

    fs.open = (path, ...rest) => {
      if (typeof path === "string" && fs.analyzePath(path).exists) this.#readIfUnread(this.#absolute(path));
      return open(path, ...rest);
    };

    fs.readdir = (folder) => {
      for (const name of this.#storeOf(folder)?.list?.(folder) ?? []) fs.analyzePath(`${folder}/${name}`);
      return readdir(folder);
    };
  }

  #interceptWriting(): void {
    const fs = this.#fs;
    const { rename, unlink } = fs;

    fs.rename = (from, to) => {
      const path = this.#absolute(to);
      const failure = this.#storeOf(path)?.write(path, fs.readFile(from));
      if (failure !== undefined) throw new fs.ErrnoError(failure);
      this.#unread.delete(path);
      rename(from, to);
    };

    fs.unlink = (name) => {
      const path = this.#absolute(name);
      unlink(name);
      this.#storeOf(path)?.remove?.(path);
    };
  }
}
