import type { Deliver, JobRunner, Message, Running } from "./jobs.ts";
import { MessageReader } from "./message_reader.ts";
import { complaintAbout, randomId, requestNow } from "./requests.ts";

const serverIsGone = "`warpwalk serve` cannot be reached. Start it again, and open the address that it prints";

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
