/** A protocol::Message. */
export interface Message {
  kind: number;
  bytes: Uint8Array;
}

/** Takes a job's replies. A text in place of one says that the job has died, and why. */
export type Deliver = (reply: Message | string) => void;

/** A job that is under way somewhere. */
export interface Running {
  /** Passes on a program's input, or the wish to cancel it. */
  tell(message: Message): void;
  /** Ends the job. It may be over already. */
  stop(): void;
}

/** Whatever does the jobs. */
export interface JobRunner {
  start(job: Message, deliver: Deliver): Running;
  /** Does a job before it returns. Only `warpwalk serve` is ever asked to. */
  finish?(job: Message, deliver: Deliver): void;
}

/** What HostedJob in client/task.cpp holds. */
class Job {
  running?: Running;
  replies: (Message | string)[] = [];

  hasNews(): boolean {
    return this.replies.length > 0;
  }

  take(): (Message | string)[] {
    return this.replies.splice(0);
  }

  tell(kind: number, bytes: Uint8Array): void {
    this.running?.tell({ kind, bytes: bytes.slice() });
  }

  abandon(): void {
    this.running?.stop();
    this.running = undefined;
  }
}

/** Holds each job's replies until the C++ takes them. */
export class Jobs {
  readonly #runner: JobRunner;
  readonly #onNews: () => void;

  constructor(runner: JobRunner, onNews: () => void) {
    this.#runner = runner;
    this.#onNews = onNews;
  }

  start(kind: number, bytes: Uint8Array): Job {
    const job = new Job();
    job.running = this.#runner.start({ kind, bytes: bytes.slice() }, (reply) => {
      job.replies.push(reply);
      this.#onNews();
    });
    return job;
  }

  finish(kind: number, bytes: Uint8Array): Job {
    const job = new Job();
    this.#runner.finish?.({ kind, bytes: bytes.slice() }, (reply) => job.replies.push(reply));
    return job;
  }
}
