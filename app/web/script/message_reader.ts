import type { Deliver } from "./jobs.ts";

/** The size of a protocol::MessageHeader. */
const headerBytes = 16;

/** Cuts a stream of bytes into messages. */
export class MessageReader {
  readonly #deliver: Deliver;
  #buffer = new Uint8Array(headerBytes);
  #filled = 0;
  /** The kind of the message whose bytes `#buffer` is for. While it is for a header, there is none. */
  #kind?: number;

  constructor(deliver: Deliver) {
    this.#deliver = deliver;
  }

  push(chunk: Uint8Array): void {
    for (let rest = chunk; ; ) {
      const piece = rest.subarray(0, this.#buffer.length - this.#filled);
      this.#buffer.set(piece, this.#filled);
      this.#filled += piece.length;
      rest = rest.subarray(piece.length);
      if (this.#filled < this.#buffer.length) return;
      this.#takeBuffer();
    }
  }

  #takeBuffer(): void {
    const [kind, bytes] = [this.#kind, this.#buffer];
    const header = new DataView(bytes.buffer);
    this.#kind = kind === undefined ? header.getUint32(0, true) : undefined;
    this.#buffer = new Uint8Array(kind === undefined ? Number(header.getBigUint64(8, true)) : headerBytes);
    this.#filled = 0;
    if (kind !== undefined) this.#deliver({ kind, bytes });
  }
}
