// Starts warpwalk's servers and a real Chromium, and uses a page as a student would, with the mouse and the keys.
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  type Frame,
  type Locator,
  type Page,
} from "playwright-core";

export const checkout = resolve(import.meta.dirname, "../..");
export const build = process.env.WARPWALK_BUILD ?? join(checkout, "build");
export const warpwalk = join(build, "bin/warpwalk");
/** Where write_site.test.ts leaves the site that the other tests share. */
export const sharedSite = join(build, "tests/web/site");

export const scratch = mkdtempSync(join(tmpdir(), "warpwalk-web-"));
const environment = {
  ...process.env,
  // The other tests compile the same lessons.
  XDG_CACHE_HOME: join(build, "test-cache"),
  XDG_STATE_HOME: join(scratch, "state"),
  XDG_CONFIG_HOME: join(scratch, "config"),
};
const servers: ChildProcess[] = [];
process.on("exit", () => {
  for (const server of servers) server.kill();
  rmSync(scratch, { recursive: true, force: true });
});

const chromiumPath = (process.env.PATH ?? "")
  .split(":")
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);
/** The options of a test that needs a browser. */
export const inBrowser = { skip: chromiumPath === undefined && "Chromium is not installed" };

export function scratchFile(name: string, contents: string | Uint8Array): string {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

/** Runs a command of warpwalk's, and returns what it printed. Throws if it fails. */
export function run(...words: string[]): string {
  return execFileSync(warpwalk, words, { cwd: scratch, env: environment, encoding: "utf8", stdio: "pipe" });
}

/** Starts `warpwalk serve` on any port, and returns the address that it prints. */
export async function serve(...options: string[]): Promise<URL> {
  const server = spawn(warpwalk, ["serve", "--port", "0", ...options], { cwd: scratch, env: environment });
  servers.push(server);
  let complaint = "";
  server.stderr.on("data", (bytes) => {
    complaint += bytes;
  });

  for await (const line of createInterface(server.stdout)) {
    for (const handle of [server, server.stdout as Socket, server.stderr as Socket]) handle.unref();
    return new URL(line);
  }
  throw new Error(complaint);
}

/** Serves a folder as the plainest host would: below a path, with no types, compression or other headers. */
export async function hostStatically(folder: string): Promise<URL> {
  const below = "/some/course/";
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", "http://host").pathname);
    const file = join(folder, path.slice(below.length) || "index.html");
    const found = path.startsWith(below) && existsSync(file);
    if (file.endsWith(".js")) response.setHeader("Content-Type", "text/javascript");
    response.writeHead(found ? 200 : 404).end(found ? readFileSync(file) : "<h1>Not found</h1>");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}${below}`);
}

let browser: Browser | undefined;

export async function closeBrowser(): Promise<void> {
  await browser?.close();
}

export function linkTo(base: URL | string, options: Record<string, string>): string {
  return `${base}#${new URLSearchParams(options)}`;
}

/** A page, seen through what it tells screen readers. */
export class Student {
  readonly page: Page;
  /** The page's uncaught errors, and its requests to other hosts. */
  readonly troubles: string[] = [];

  /** The frame that has the viewer. */
  readonly frame: Frame;

  constructor(page: Page, frame: Frame = page.mainFrame()) {
    this.page = page;
    this.frame = frame;
    page.on("pageerror", (error) => this.troubles.push(error.message));
    page.on("request", (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith("http") && !["127.0.0.1", "localhost"].includes(hostname))
        this.troubles.push(request.url());
    });
  }

  /** Returns a student with a browser profile of their own, and a blank page. */
  static async arriving(options: BrowserContextOptions = {}): Promise<Student> {
    browser ??= await chromium.launch({ executablePath: chromiumPath });
    const context = await browser.newContext({
      viewport: { width: 1360, height: 765 },
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(60_000);
    return new Student(await context.newPage());
  }

  static async opening(address: URL | string, options: BrowserContextOptions = {}): Promise<Student> {
    const student = await Student.arriving(options);
    await student.goTo(address);
    return student;
  }

  /** Returns the student as the user of a viewer inside the page. */
  within(frame: Frame): Student {
    return new Student(this.page, frame);
  }

  async goTo(address: URL | string): Promise<void> {
    await this.page.goto(String(address));
    await this.rest();
  }

  /** Waits until nothing runs or moves. */
  async rest(): Promise<void> {
    await this.frame.waitForFunction(() => document.querySelector("main")?.ariaBusy === "false");
    assert.deepEqual(this.troubles, []);
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.rest();
  }

  control(name: string | RegExp): Locator {
    return this.frame.locator("nav button").getByText(name, { exact: true }).first();
  }

  /** Returns a point of a control, at this share of its width. */
  async pointOn(name: string | RegExp, share = 0.5): Promise<[number, number]> {
    const box = await this.control(name).boundingBox();
    assert(box);
    return [box.x + share * box.width, box.y + box.height / 2];
  }

  async click(...names: (string | RegExp)[]): Promise<void> {
    for (const name of names) {
      await this.page.mouse.click(...(await this.pointOn(name)));
      await this.rest();
    }
  }

  async drag(slider: string, share: number): Promise<void> {
    await this.page.mouse.move(...(await this.pointOn(slider)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.pointOn(slider, share)), { steps: 4 });
    await this.page.mouse.up();
    await this.rest();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.rest();
  }

  /** Clicks into the editor, and puts this text in place of all that it has. */
  async replaceSource(text: string): Promise<void> {
    await this.click("Edit the source");
    await this.press("Control+a");
    await this.page.keyboard.insertText(text);
    await this.rest();
  }

  async dropFiles(files: Record<string, string | Uint8Array>): Promise<void> {
    const contents = Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]] as const);
    await this.frame.evaluate((list) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of list) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, contents);
  }

  /** Returns the bytes of the file that an action downloads. */
  async downloadOf(action: () => Promise<void>): Promise<Buffer> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return readFileSync(await download.path());
  }

  async text(id: "sentence" | "verdict" | "findings" | "source" | "panels" | "popups"): Promise<string> {
    return (await this.frame.locator(`#${id}`).textContent()) ?? "";
  }

  /** Waits until one of the page's texts matches, for something that the page has yet to notice. */
  async sees(id: Parameters<Student["text"]>[0], words: RegExp): Promise<void> {
    const matching = this.frame.locator(`#${id}`).filter({ hasText: words });
    await matching.waitFor({ state: "attached" }).catch(async () => assert.match(await this.text(id), words));
  }

  /** The options in the address, once it has caught up. */
  async address(): Promise<URLSearchParams> {
    await this.page.waitForTimeout(350);
    return new URLSearchParams(new URL(this.page.url()).hash.slice(1));
  }

  async leave(): Promise<void> {
    assert.deepEqual(this.troubles, []);
    await this.page.context().close();
  }
}
