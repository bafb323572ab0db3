import create from "viewer-module";
import type { Entry } from "./address_bar.ts";
import type { EmscriptenFs } from "./file_system.ts";
import type { PageHost, WorkerHost } from "./host.ts";
import type { InputEvent } from "./input.ts";

/** The numbers of web::Hosting. */
export const Hosting = { File: 0, Site: 1, Class: 2, Personal: 3, Notebook: 4 } as const;

/** What a bundle says about the page. The folders are in the module's file system. */
export interface BundleFacts {
  hosting: number;
  folder: string;
  dropFolder: string;
  dataFolder: string;
  stateFolder: string;
  configFolder: string;
}

/** What client/exports.cpp exports. */
export interface Module {
  FS: EmscriptenFs;
  openBundle(pack: Uint8Array): BundleFacts;
  doJob(kind: number, bytes: Uint8Array, reply: (kind: number, bytes: Uint8Array) => void): void;
  startViewer(entry: Entry): void;
  drawFrame(width: number, height: number, seconds: number): boolean;
  resumeTasks(): void;
  takeEvent(event: InputEvent): void;
  hasInput(): boolean;
  leave(): boolean;
  follow(entry: Entry): void;
  takeFile(path: string, wasPicked: boolean): void;
  setClipboard(text: string): void;
  reading(): string;
}

export function instantiate(code: WebAssembly.Module, host: Partial<PageHost> | WorkerHost): Promise<Module> {
  return new Promise((resolve, reject) => {
    const instantiateWasm = (imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object => {
      WebAssembly.instantiate(code, imports).then(done, reject);
      return {};
    };
    create({ host, instantiateWasm, locateFile: (name) => name }).then((module) => resolve(module as Module), reject);
  });
}
