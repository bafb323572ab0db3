import type { Deliver, JobRunner, Message, Running } from "./jobs.ts";
import { complaintAbout, randomId, requestNow } from "./requests.ts";

/** The size of a protocol::MessageHeader. */
const headerBytes = 16;
const serverIsGone = "`warpwalk serve` cannot be reached. Start it again, and open the address that it prints";

/** Cuts a stream of bytes into messages. */
class MessageReader {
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

function post(route: string, id: string, { kind, bytes }: Message, signal: AbortSignal): Promise<Response> {
  return fetch(`${route}?id=${id}&kind=${kind}`, { method: "POST", body: bytes as Uint8Array<ArrayBuffer>, signal });
}

async function readReplies(response: Response, deliver: Deliver): Promise<void> {
  if (!response.ok || response.body === null) {
    return deliver(complaintAbout({ status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) }));
  }
  const messages = new MessageReader(deliver);
  const stream = response.body.getReader();
  for (let chunk = await stream.read(); !chunk.done; chunk = await stream.read()) messages.push(chunk.value);
  // The C++ has stopped listening if the job came to its end.
  deliver(serverIsGone);
}

/** Has `warpwalk serve` do the jobs. */
export const serverJobs: JobRunner = {
  start(job: Message, deliver: Deliver): Running {
    const id = randomId();
    const aborter = new AbortController();
    // Input must arrive in order, and not before the server knows the job, which its first reply shows.
    let noteBegun = (): void => {};
    let told = new Promise<void>((resolve) => {
      noteBegun = resolve;
    });
    const deliverAndNote: Deliver = (reply) => {
      noteBegun();
      deliver(reply);
    };
    post("job", id, job, aborter.signal)
      .then((response) => readReplies(response, deliverAndNote))
      .catch(() => deliver(serverIsGone));

    const ignore = (): void => {};
    const tell = (message: Message): void => {
      told = told.then(() => post("tell", id, message, aborter.signal)).then(ignore, ignore);
    };
    return { tell, stop: () => aborter.abort() };
  },

  finish({ kind, bytes }: Message, deliver: Deliver): void {
    const reply = requestNow(`job?id=${randomId()}&kind=${kind}`, bytes);
    if (reply.status === 200) new MessageReader(deliver).push(reply.bytes);
    deliver(serverIsGone);
  },
};
