// Starts a real JupyterLab with the wheel, and uses its notebooks through a browser.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Frame, Locator, Page } from "playwright-core";
import { build, checkout, Student, scratch, scratchFile } from "./support.ts";

const python = join(checkout, ".toolchain/python");
const toolkit = join(checkout, ".toolchain/env");
const environment = join(scratch, "environment");
export const notebooks = join(scratch, "notebooks");

/** Leaves a command only Python and the toolkit of the checkout, and no other toolkit. It ends when the test does. */
const withoutCheckout = [
  ...[join(toolkit, "bin/bwrap"), "--die-with-parent", "--dev-bind", "/", "/"],
  ...["--tmpfs", checkout, "--ro-bind", python, python, "--ro-bind", toolkit, toolkit, "--tmpfs", "/usr/local"],
];
export const canHideCheckout =
  spawnSync(withoutCheckout[0], [...withoutCheckout.slice(1), "--chdir", "/", "true"]).status === 0;

/** Installs the wheel into a new environment, and returns the folder of the package. */
export function installWheel(): string {
  const wheels = join(build, "tests/python/dist");
  const run = (...words: string[]): string =>
    execFileSync(words[0], words.slice(1), { cwd: scratch, encoding: "utf8" });
  run(join(python, "bin/python"), "-m", "venv", "--system-site-packages", "--without-pip", environment);
  run(join(environment, "bin/python"), "-m", "pip", "install", "--no-index", join(wheels, readdirSync(wheels)[0]));
  run(join(environment, "bin/python"), "-m", "ipykernel", "install", "--sys-prefix");
  return run(join(environment, "bin/python"), "-c", "import warpwalk; print(warpwalk.__path__[0])").trim();
}

/** Returns the server's address, with its token. */
export async function startJupyterLab(): Promise<URL> {
  mkdirSync(notebooks, { recursive: true });
  scratchFile("settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings", '{"fetchNews": "false"}');
  const lab = [
    ...[
      join(environment, "bin/python"),
      "-m",
      "jupyterlab",
      "--no-browser",
      "--allow-root",
      "--ip=127.0.0.1",
      "--port=0",
    ],
    ...[`--app-dir=${python}/share/jupyter/lab`, "--expose-app-in-browser", "--LabApp.extension_manager=readonly"],
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  ];
  const env = {
    HOME: join(scratch, "home"),
    PATH: `${environment}/bin:/usr/bin:/bin`,
    TMPDIR: scratch,
    CUDA_HOME: toolkit,
    JUPYTER_PATH: `${environment}/share/jupyter:${python}/share/jupyter`,
    JUPYTERLAB_SETTINGS_DIR: join(scratch, "settings"),
  };
  const server = spawn(withoutCheckout[0], [...withoutCheckout.slice(1), ...lab], {
    cwd: notebooks,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.on("exit", () => server.kill());

  let log = "";
  for await (const line of createInterface(server.stderr)) {
    log += `${line}\n`;
    const address = line.match(/http:\/\/127\.0\.0\.1:\d+\/lab\?token=\w+/);
    if (address === null) continue;
    server.unref();
    (server.stderr.resume() as unknown as { unref(): void }).unref();
    return new URL(address[0]);
  }
  throw new Error(log);
}

export function writeNotebook(name: string, sources: string[]): void {
  const cells = sources.map((source) => ({
    cell_type: "code",
    execution_count: null,
    metadata: {},
    outputs: [],
    source,
  }));
  const metadata = { kernelspec: { name: "python3", display_name: "Python 3" } };
  scratchFile(`notebooks/${name}`, JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 4 }));
}

interface Lab {
  jupyterapp: {
    commands: { execute(name: string): Promise<unknown> };
    shell: { currentWidget?: { sessionContext?: { session?: { kernel?: { status: string } } } } };
  };
}

/** An open notebook. */
export class Notebook {
  readonly student: Student;
  readonly page: Page;
  readonly #name: string;

  constructor(student: Student, name: string) {
    this.student = student;
    this.page = student.page;
    this.#name = name;
  }

  static async open(server: URL, name: string): Promise<Notebook> {
    const notebook = new Notebook(await Student.arriving({ viewport: { width: 1500, height: 1000 } }), name);
    await notebook.page.goto(`${server.origin}/doc/tree/${name}${server.search}`);
    await notebook.page.waitForFunction(
      () =>
        (globalThis as unknown as Lab).jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status ===
        "idle",
    );
    return notebook;
  }

  /** Does what one of JupyterLab's menu items does, and waits for that. */
  async do(command: string): Promise<void> {
    await this.page.evaluate(
      async (name) => void (await (globalThis as unknown as Lab).jupyterapp.commands.execute(name)),
      command,
    );
  }

  /** The code cell whose source has this text. */
  cell(text: string): Locator {
    return this.page.locator(".jp-CodeCell").filter({ has: this.page.locator(".jp-InputArea", { hasText: text }) });
  }

  async outputSays(cell: Locator, words: RegExp): Promise<void> {
    const output = cell.locator(".jp-OutputArea");
    await output
      .filter({ hasText: words })
      .waitFor({ state: "attached" })
      .catch(async () => assert.match((await output.textContent()) ?? "", words));
  }

  /** Scrolls to a cell's viewer, and returns a student who uses it. */
  async viewerOf(cell: Locator): Promise<Student> {
    await cell.locator(".jp-OutputArea").scrollIntoViewIfNeeded();
    const element = await cell.locator("iframe").elementHandle();
    const viewer = this.student.within((await element?.contentFrame()) as Frame);
    await viewer.rest();
    await cell.locator("iframe").scrollIntoViewIfNeeded();
    return viewer;
  }

  async save(): Promise<string> {
    await this.do("docmanager:save");
    return readFileSync(join(notebooks, this.#name), "utf8");
  }
}
