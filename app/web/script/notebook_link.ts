import type { Entry, Places } from "./address_bar.ts";
import { base64Of, bytesOfBase64 } from "./codecs.ts";
import type { Deliver, JobRunner, Message, Running } from "./jobs.ts";
import { MessageReader } from "./message_reader.ts";
import type { Answer, FromPage, Order, Welcome } from "./notebook_messages.ts";

/** Notebook servers close a connection over a message of 10 MiB. */
const bytesInAPiece = 1 << 20;
/** The kinds of protocol::Message that run code: Run and RunProgram. */
const kindsOfRuns = [0, 1];

/** Joins a page to the notebook that shows it. The notebook's kernel does its jobs, and the widget keeps its place. */
export class NotebookLink implements JobRunner, Places {
  readonly welcome: Welcome;

  readonly #port: MessagePort;
  readonly #awaited = new Map<number, { reader: MessageReader; deliver: Deliver }>();
  readonly #orders: Order[] = [];
  #isAsking = false;
  #jobs = 0;
  #runs = 0;
  #entry?: Entry;

  static connect(): Promise<NotebookLink> {
    return new Promise((resolve) => {
      addEventListener("message", ({ source, data, ports }: MessageEvent<Welcome>) => {
        if (source === parent && ports.length > 0) resolve(new NotebookLink(data, ports[0]));
      });
    });
  }

  constructor(welcome: Welcome, port: MessagePort) {
    this.welcome = welcome;
    this.#port = port;
    port.onmessage = ({ data }: MessageEvent<Answer>): void => this.#takeAnswer(data);
  }

  fetchBundle(): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const job = this.#await((reply) => (typeof reply === "string" ? reject(new Error(reply)) : resolve(reply.bytes)));
      this.#order({ do: "bundle", job });
    });
  }

  /** Puts a file that the user has dropped where the kernel's runs find it. Later jobs wait for that. */
  upload(name: string, bytes: Uint8Array): void {
    for (let start = 0; start === 0 || start < bytes.length; start += bytesInAPiece) {
      this.#order({
        do: "write",
        name,
        bytes: base64Of(bytes.subarray(start, start + bytesInAPiece)),
        appends: start > 0,
      });
    }
  }

  start({ kind, bytes }: Message, deliver: Deliver): Running {
    if (kindsOfRuns.includes(kind) && ++this.#runs === 2 && this.#entry !== undefined) this.show(this.#entry);
    const job = this.#await(deliver);
    this.#order({ do: "start", job, kind, bytes: base64Of(bytes) });
    return {
      tell: (message) => this.#order({ do: "tell", job, kind: message.kind, bytes: base64Of(message.bytes) }),
      stop: () => this.#awaited.delete(job) && this.#order({ do: "stop", job }),
    };
  }

  current(): Entry {
    return { address: [], place: this.welcome.place };
  }

  show(entry: Entry): void {
    this.#entry = entry;
    const { address, place = "" } = entry;
    const hasRunAgain = this.#runs > 1 || this.welcome.place !== undefined;
    this.#send({ shown: { place, editedCode: new Map(address).get("code"), hasRunAgain } });
  }

  flush(): void {}

  #send(message: FromPage): void {
    this.#port.postMessage(message);
  }

  #await(deliver: Deliver): number {
    this.#awaited.set(++this.#jobs, { reader: new MessageReader(deliver), deliver });
    return this.#jobs;
  }

  #order(order: Order): void {
    this.#orders.push(order);
    this.#askIfNeeded();
  }

  /** One question is under way at a time, so the orders arrive as they were given. */
  #askIfNeeded(): void {
    if (this.#isAsking || (this.#orders.length === 0 && this.#awaited.size === 0)) return;
    this.#isAsking = true;

    // A piece of a file ends a question. The relay cannot be asked about a job that it has not been told of.
    const firstPiece = this.#orders.findIndex((order) => order.do === "write");
    const orders = this.#orders.splice(0, firstPiece < 0 ? this.#orders.length : firstPiece + 1);
    this.#send({ question: { orders, awaits: this.#orders.length === 0 ? [...this.#awaited.keys()] : [] } });
  }

  #takeAnswer({ news = [], error }: Answer): void {
    const ended =
      error !== undefined ? [...this.#awaited.keys()] : news.filter((each) => each.isLast).map((each) => each.job);
    const listeners = new Map(this.#awaited);
    for (const job of ended) this.#awaited.delete(job);

    for (const { job, bytes } of news) listeners.get(job)?.reader.push(bytesOfBase64(bytes));
    // The C++ has stopped listening to a job that came to its end.
    for (const job of ended)
      listeners.get(job)?.deliver(error ?? "the notebook's kernel has dropped the run. Run it again");

    this.#isAsking = false;
    this.#askIfNeeded();
  }
}
