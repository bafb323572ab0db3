import type { Deliver, JobRunner, Message, Running } from "./jobs.ts";
import type { WorkerAnswer, WorkerJob, WorkerSetup } from "./worker.ts";

interface PooledWorker {
  worker: Worker;
  /** The user's files as it has been sent them. */
  files: Map<string, Uint8Array>;
}

/** Runs each job in a Web Worker that has no other. Stopping a job ends its worker. */
export class WorkerPool implements JobRunner {
  readonly #script: string;
  readonly #setup: WorkerSetup;
  readonly #usersFiles: ReadonlyMap<string, Uint8Array>;
  readonly #idle: PooledWorker[] = [];

  /** Starts a first worker, so that it is ready by the time the window has a job. */
  constructor(script: string, setup: WorkerSetup, usersFiles: ReadonlyMap<string, Uint8Array>) {
    this.#script = script;
    this.#setup = setup;
    this.#usersFiles = usersFiles;
    this.#idle.push(this.#newWorker());
  }

  #newWorker(): PooledWorker {
    const worker = new Worker(this.#script);
    worker.postMessage(this.#setup);
    return { worker, files: new Map() };
  }

  start(job: Message, deliver: Deliver): Running {
    const pooled = this.#idle.pop() ?? this.#newWorker();
    const { worker } = pooled;
    let isOver = false;

    worker.onmessage = ({ data }: MessageEvent<WorkerAnswer>): void => {
      isOver = true;
      if (data.isSpent) worker.terminate();
      else this.#idle.push(pooled);
      for (const reply of data.replies) deliver(reply);
    };
    worker.onerror = (): void =>
      deliver("the page could not start its interpreter. Check your connection, and run again");

    const files = [...this.#usersFiles].filter(([path, bytes]) => pooled.files.get(path) !== bytes);
    pooled.files = new Map(this.#usersFiles);
    worker.postMessage({ job, files } satisfies WorkerJob);

    const stop = (): void => {
      if (isOver) return;
      worker.onmessage = null;
      worker.terminate();
    };
    return { tell: () => {}, stop };
  }
}
