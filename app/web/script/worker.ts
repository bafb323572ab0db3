// A Web Worker, which runs kernels on the interpreter. worker_pool.ts is the other end.
import { codecs } from "./codecs.ts";
import { FetchedAssets } from "./fetched_assets.ts";
import { FileSystem } from "./file_system.ts";
import type { Fetched, WorkerHost } from "./host.ts";
import type { Message } from "./jobs.ts";
import { instantiate, type Module } from "./module.ts";
import { messageOf } from "./notice.ts";
import { besideScript, complaintAbout, type Reply, requestNow } from "./requests.ts";

/** The first message to a worker. */
export interface WorkerSetup {
  code: WebAssembly.Module;
  bundle: Uint8Array;
  /** The page's name for itself, by which a class's server tells the students behind one address apart. */
  client: string;
}

/** Each later one. `files` are those of the user's that the worker does not have yet. */
export interface WorkerJob {
  job: Message;
  files: [string, Uint8Array][];
}

/** The answer to each. A worker that has crashed or grown large takes no other job. */
export interface WorkerAnswer {
  replies: (Message | string)[];
  isSpent: boolean;
}

/** A module never gives memory back. */
const mostMemoryToKeep = 256 << 20;

function fetchedFrom(reply: Reply): Fetched {
  if (reply.status === 404) return undefined;
  return reply.status === 200 ? reply.bytes : complaintAbout(reply);
}

async function setUp({ code, bundle, client }: WorkerSetup): Promise<Module> {
  const host: WorkerHost = {
    codecs,
    download: (path) => fetchedFrom(requestNow(besideScript(path, location.href))),
    compile: (job) => fetchedFrom(requestNow("compile", job, { "X-Warpwalk-Client": client })),
  };
  const module = await instantiate(code, host);
  const { dataFolder } = module.openBundle(bundle);
  new FileSystem(module.FS).stores.push(new FetchedAssets(dataFolder));
  return module;
}

async function answerTo({ job, files }: WorkerJob, ready: Promise<Module>): Promise<WorkerAnswer> {
  try {
    const module = await ready;
    for (const [path, bytes] of files) module.FS.writeFile(path, bytes);

    const answer: WorkerAnswer = { replies: [], isSpent: false };
    module.doJob(job.kind, job.bytes, (kind, bytes) => {
      answer.replies.push({ kind, bytes: bytes.slice() });
      answer.isSpent = bytes.buffer.byteLength > mostMemoryToKeep;
    });
    return answer;
  } catch (error) {
    return {
      replies: [`the run ended unexpectedly (${messageOf(error)}). It may be too large for a browser`],
      isSpent: true,
    };
  }
}

export function serveJobs(): void {
  self.onmessage = (first: MessageEvent<WorkerSetup>): void => {
    const ready = setUp(first.data);
    self.onmessage = async (next: MessageEvent<WorkerJob>): Promise<void> => {
      const answer = await answerTo(next.data, ready);
      const transfer = answer.replies.flatMap((reply) => (typeof reply === "string" ? [] : [reply.bytes.buffer]));
      self.postMessage(answer, { transfer });
    };
  };
}
