import { bytesOfLatin1, lenientTextOf } from "./codecs.ts";

export interface Reply {
  /** 0 if the server could not be reached. */
  status: number;
  bytes: Uint8Array;
}

/** Sends a request and waits for the reply, for C++ that cannot wait in any other way. With a body, it is a POST. */
export function requestNow(url: string | URL, body?: Uint8Array | string, headers: Record<string, string> = {}): Reply {
  const request = new XMLHttpRequest();
  request.open(body === undefined ? "GET" : "POST", url, false);
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);

  // Only a worker may ask for bytes as such. In this character set, each is the low byte of a character.
  const isWorker = typeof document === "undefined";
  if (isWorker) request.responseType = "arraybuffer";
  else request.overrideMimeType("text/plain; charset=x-user-defined");

  try {
    request.send(typeof body === "string" ? body : body?.slice());
  } catch {
    return { status: 0, bytes: new Uint8Array() };
  }
  return {
    status: request.status,
    bytes: isWorker ? new Uint8Array(request.response) : bytesOfLatin1(request.responseText),
  };
}

/** Says why a request failed. warpwalk's servers say that in plain text, and other hosts in a page that is of no use here. */
export function complaintAbout({ status, bytes }: Reply): string {
  if (status === 0) return "The server cannot be reached. Check your connection, and run again.";
  const text = lenientTextOf(bytes).trim();
  return text === "" || text.startsWith("<") ? `The server answered with error ${status}.` : text;
}

/** Returns the address of a file beside the script. It has the script's query, which names the site's version. */
export function besideScript(path: string, script: string): URL {
  const url = new URL(`./${path.split("/").map(encodeURIComponent).join("/")}`, script);
  url.search = new URL(script).search;
  return url;
}

export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (word) => word.toString(36)).join("");
}
