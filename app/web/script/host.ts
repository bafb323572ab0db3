// What the C++ calls, through web::host(). Bytes that it passes lie in the module's memory, and must be copied to be kept.
import type { Places } from "./address_bar.ts";
import type { codecs } from "./codecs.ts";
import type { Jobs } from "./jobs.ts";
import type { Painter } from "./painter.ts";
import type { TextField } from "./text_field.ts";

/** The bytes of a response, nothing for a missing file, or else a text that says what went wrong. */
export type Fetched = Uint8Array | undefined | string;

export interface WorkerHost {
  codecs: typeof codecs;
  download(path: string): Fetched;
  compile(job: Uint8Array): Fetched;
}

export interface PageHost {
  codecs: typeof codecs;
  jobs: Jobs;
  addressBar: Places;
  field: TextField;
  painter: Painter;
  prefersReducedMotion: boolean;
  /** Only a notebook says this. */
  isOnLightPage?: boolean;

  /** Asks for a frame. */
  wake(): void;
  emsOf(character: Uint8Array, face: number): number;
  painterOfFile(width: number, height: number): Painter;
  noteFrame(isEditing: boolean, caretX: number, caretY: number, presents: boolean): void;
  copy(text: string): void;
  pickFile(extensions: string[]): void;
}
