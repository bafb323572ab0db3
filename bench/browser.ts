// Measures what docs/performance.md lists for browsers. Start it as ./run bench web. It writes a site, unless
// it is given the folder of one.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { compile, endlessSource } from "../tests/web/compile_requests.ts";
import {
  checkout,
  closeBrowser,
  hostStatically,
  linkTo,
  run,
  Student,
  scratch,
  serve,
  warpwalk,
} from "../tests/web/support.ts";

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(Math.floor(share * values.length), values.length - 1)];
}

/** When the page last gave a worker a job, had its answer, and then finished painting a frame. */
interface Times {
  asked: number;
  answered: number;
  painted: number;
  moved: number;
}

declare const times: Times;

/** Runs in the page, before its own script. */
function noteTimes(): void {
  const noted: Times = { asked: 0, answered: 0, painted: 0, moved: 0 };
  Object.assign(globalThis, { times: noted });
  addEventListener(
    "pointerdown",
    (event) => Object.assign(noted, { moved: event.timeStamp, painted: 0, answered: 0 }),
    true,
  );

  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (this: Worker, message: unknown): void {
    noted.asked = performance.now();
    this.addEventListener("message", () => Object.assign(noted, { answered: performance.now(), painted: 0 }), {
      once: true,
    });
    post.call(this, message);
  };

  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (draw: FrameRequestCallback): number =>
    request((time) => {
      draw(time);
      // A message arrives once the browser has done its own part of the frame.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = (): void => {
        noted.painted ||= performance.now();
      };
      if (noted.answered !== 0) port2.postMessage(null);
    });
}

async function watchedStudent(): Promise<Student> {
  const student = await Student.arriving();
  await student.page.addInitScript(noteTimes);
  return student;
}

async function measureFirstPicture(site: URL): Promise<void> {
  const seconds: number[] = [];
  let bytes = 0;
  for (let visit = 0; visit < 5; ++visit) {
    const student = await watchedStudent();
    const bodies = new Map<string, Promise<Buffer>>();
    student.page.context().on("response", (response) => bodies.set(response.url(), response.body()));
    await student.goTo(linkTo(site, { target: "grid-stride" }));
    seconds.push((await student.page.evaluate(() => times.painted)) / 1000);
    bytes = (await Promise.all(bodies.values())).reduce((sum, body) => sum + body.length, 0);
    await student.leave();
  }
  console.log(`download before the first picture: ${(bytes / 1e6).toFixed(2)} MB`);
  console.log(
    `link to first picture: ${quantile(seconds, 0.5).toFixed(2)} s, at worst ${quantile(seconds, 1).toFixed(2)} s`,
  );
}

async function measureSliders(site: URL): Promise<void> {
  const student = await watchedStudent();
  const medians: [number, string][] = [];
  for (const { id } of JSON.parse(run("lessons", "--json"))) {
    await student.goTo(linkTo(site, { target: id }));
    const sliders = student.page.locator("nav button").getByText(/ slider 0$/);
    const name = (await sliders.allTextContents()).at(-1);
    if (name === undefined) continue;

    const milliseconds: number[] = [];
    for (const share of [0.2, 0.35, 0.2, 0.35, 0.2]) {
      await student.page.mouse.click(...(await student.pointOn(name, share)), { delay: 40 });
      await student.rest();
      const { moved, painted } = await student.page.evaluate(() => times);
      if (painted !== 0) milliseconds.push(painted - moved);
    }
    if (milliseconds.length > 0) medians.push([quantile(milliseconds, 0.5), id]);
  }

  medians.sort(([a], [b]) => b - a);
  const slowest = medians.slice(0, 5).map(([time, id]) => `${id} ${time.toFixed(0)}`);
  const typical = medians[medians.length >> 1][0];
  console.log(
    `slider to picture, in ${medians.length} lessons: ${typical.toFixed(0)} ms, at worst ${slowest.join(", ")}`,
  );
  await student.leave();
}

/** Both sides check a launch and hand over its recording, with the PTX compiled already. */
async function measureInterpreter(server: URL): Promise<void> {
  const sizes: [string, string, string[]][] = [
    ["vector-add", "256", ["n=1000000"]],
    ["grid-stride", "256", ["n=2000000"]],
    ["tiled-matmul", "16,16", ["n=128"]],
  ];
  for (const [target, block, settings] of sizes) {
    const words = [
      "-c",
      "0",
      warpwalk,
      "record",
      target,
      "--device",
      "cpu",
      "--block",
      block,
      "-o",
      join(scratch, "native.warp"),
    ];
    const [native, inChromium]: number[][] = [[], []];
    const student = await watchedStudent();
    await student.goTo(linkTo(server, { target, block }));
    for (let repeat = 0; repeat < 3; ++repeat) {
      const started = performance.now();
      execFileSync("taskset", [...words, ...settings.flatMap((setting) => ["--set", setting])]);
      native.push(performance.now() - started);

      await student.goTo(linkTo(server, { target, block, set: settings[0], step: String(repeat) }));
      await student.rest();
      inChromium.push(await student.page.evaluate(() => times.answered - times.asked));
    }
    const [ours, theirs] = [quantile(inChromium, 0.5), quantile(native, 0.5)];
    console.log(
      `${target} ${settings}: ${ours.toFixed(0)} ms in Chromium, ${(ours / theirs).toFixed(1)} times the native ${theirs.toFixed(0)} ms`,
    );
    await student.leave();
  }
}

async function measureClass(server: URL): Promise<void> {
  const [students, pause, edits] = [200, 20_000, 3];
  const source = readFileSync(join(checkout, "kernels/threads/grid_stride.cu"), "utf8");
  const seconds: number[] = [];
  let lost = 0;

  const work = async (student: number): Promise<void> => {
    await sleep(Math.random() * pause);
    for (let edit = 0; edit < edits; ++edit) {
      const next = sleep(edit + 1 < edits ? pause : 0);
      const started = performance.now();
      const { text } = await compile(
        server,
        `${source}__device__ int edit = ${student * edits + edit};`,
        `student ${student}`,
      );
      seconds.push((performance.now() - started) / 1000);
      if (!text.includes(".entry")) ++lost;
      await next;
    }
  };

  let isOver = false;
  const compileForEver = async (): Promise<void> => {
    while (!isOver) await compile(server, endlessSource, "the endless one");
  };
  const endless = compileForEver();
  await Promise.all(Array.from({ length: students }, (_, student) => work(student)));
  isOver = true;
  await endless;

  const times = [0.5, 0.95, 1].map((share) => quantile(seconds, share).toFixed(2));
  console.log(
    `${students} students and an endless compile: ${times[0]} s, 95% in ${times[1]} s, at worst ${times[2]} s, ${lost} of ${seconds.length} lost`,
  );
}

const folder = process.argv[2] ?? join(scratch, "site");
if (process.argv[2] === undefined) run("site", "-o", folder);
const site = await hostStatically(folder);
await measureFirstPicture(site);
await measureSliders(site);

const server = await serve("--class");
await measureInterpreter(server);
await closeBrowser();
await measureClass(server);
