import { BrowserStorage } from "./browser_storage.ts";
import { FileSystem } from "./file_system.ts";
import { type BundleFacts, Hosting, type Module } from "./module.ts";
import type { NotebookLink } from "./notebook_link.ts";
import { ServerFiles } from "./server_files.ts";
import { WorkFolder } from "./work_folder.ts";

const mostBytesOfAFile = 512 << 20;

/** Gives each folder of the module the store that suits the hosting, and brings in the user's files. */
export class PageFiles {
  readonly #files: FileSystem;
  readonly #facts: BundleFacts;
  readonly #store: ServerFiles | WorkFolder;
  readonly #notebook?: NotebookLink;

  constructor(
    module: Module,
    facts: BundleFacts,
    script: string,
    draftsInUse: Set<string>,
    onChange: () => void,
    notebook?: NotebookLink,
  ) {
    this.#notebook = notebook;
    this.#files = new FileSystem(module.FS);
    this.#facts = facts;
    const isPersonal = facts.hosting === Hosting.Personal;
    // A notebook's page has copies of files from any folder, and saving one of those must download it too.
    const workFolder = notebook !== undefined ? "" : facts.folder;
    this.#store = isPersonal ? new ServerFiles(this.#files, facts, onChange) : new WorkFolder(workFolder, script);

    // Drafts stay in the browser even then, so that they are safe when the connection to the server breaks.
    const drafts = `${facts.stateFolder}/drafts`;
    const kept = isPersonal ? [drafts] : [facts.stateFolder, facts.configFolder];
    if (facts.hosting !== Hosting.File)
      this.#files.stores.push(new BrowserStorage(this.#files, kept, drafts, draftsInUse));
    this.#files.stores.push(this.#store);
  }

  /** The files that a worker needs besides the bundle's. */
  get usersFiles(): ReadonlyMap<string, Uint8Array> {
    return this.#store instanceof WorkFolder ? this.#store.usersFiles : new Map();
  }

  get hasUnsent(): boolean {
    return this.#store instanceof ServerFiles && this.#store.hasUnsent;
  }

  /** Fetches the recording that an address names, if it names one of the site's. */
  async fetchTargetOf(address: [string, string][]): Promise<void> {
    const target = new Map(address).get("target");
    const recording =
      target !== undefined && this.#store instanceof WorkFolder ? await this.#store.fetchRecording(target) : undefined;
    if (recording !== undefined) this.#files.put(...recording);
  }

  /** Takes files from the user's computer, and returns the path of the one to open. The others may be its headers or data. */
  async bringIn(files: File[]): Promise<string> {
    const pathOf = (file: File): string => `${this.#facts.dropFolder}/${file.name}`;
    for (const file of files) {
      if (file.size > mostBytesOfAFile) throw new Error(`${file.name} is too large for a browser.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      if (this.#store instanceof ServerFiles) await this.#store.upload(pathOf(file), bytes);
      else if (this.#notebook !== undefined) this.#notebook.upload(file.name, bytes);
      else if (!file.name.endsWith(".warp")) this.#store.usersFiles.set(pathOf(file), bytes);
      this.#files.put(pathOf(file), bytes);
    }

    const withEnding = (ending: string): File | undefined => files.find(({ name }) => name.endsWith(ending));
    return pathOf([".playlist", ".toml", ".cu"].map(withEnding).find(Boolean) ?? files[0]);
  }
}
