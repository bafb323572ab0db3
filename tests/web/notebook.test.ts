// The wheel in a real JupyterLab, which cannot see the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { canHideCheckout, installWheel, Notebook, notebooks, startJupyterLab, writeNotebook } from "./jupyter.ts";
import { closeBrowser, inBrowser } from "./support.ts";

const skip = inBrowser.skip || (!canHideCheckout && "bubblewrap cannot make a namespace here");
let server: URL;

function isRunning(word: string): boolean {
  return execFileSync("ps", ["-eo", "args"], { encoding: "utf8" }).includes(word);
}

describe("a notebook", { skip }, () => {
  let example: Notebook;

  before(async () => {
    const installed = installWheel();
    server = await startJupyterLab();
    copyFileSync(join(installed, "example.ipynb"), join(notebooks, "example.ipynb"));
    example = await Notebook.open(server, "example.ipynb");
    await example.do("notebook:run-all-cells");
  });
  after(closeBrowser);

  test("runs the example, with the findings as text", async () => {
    await example.outputSays(example.cell("void twice"), /twice<<<5, 4>>>.*No mistakes found/s);
    await example.outputSays(example.cell("void reverse"), /cell\.cu:4: error: .*\[race\].*1 mistake found/s);
    await example.outputSays(example.cell("import numpy"), /ok: True.*\[ 0\., {2}6\., 12\., 18\.\],/s);
    await example.outputSays(example.cell("faulty"), /18 wrong: \['wrong-result'/);
    await example.outputSays(example.cell("int main"), /12 threads ran.*No mistakes found/s);
    await example.outputSays(example.cell("marked ="), /passed: True/);
    assert.equal(await example.page.locator("[data-mime-type$='stderr'], [data-mime-type$='error']").count(), 0);
  });

  test("shows the viewer in place of the picture, and runs again for a slider", async () => {
    const cell = example.cell("void twice");
    const viewer = await example.viewerOf(cell);
    await cell.locator("img").waitFor({ state: "hidden" });
    assert.match(await viewer.text("sentence"), /5 blocks of 4 threads are ready/);
    await viewer.click("Step", "Step");
    assert.match(await viewer.text("sentence"), /20 threads/);

    await viewer.drag("blocks slider 0", 0);
    assert.match(await viewer.text("verdict"), /1 mistake found/);
    await example.outputSays(cell, /The viewer has run the code again\. The text below is about the cell's own run/);
  });

  test("runs an edit, and keeps it when the cell is moved", async () => {
    const cell = example.cell("void reverse");
    let viewer = await example.viewerOf(cell);
    assert.match(await viewer.text("findings"), /race/);
    await viewer.replaceSource((await viewer.text("source")).replace("  out[", "  __syncthreads();\n  out["));
    await viewer.sees("verdict", /No mistakes found/);
    await example.outputSays(cell, /Your edits are only in the viewer/);

    // A frame that is put into the page again loads anew.
    await cell.locator("iframe").evaluate((frame) => frame.parentNode?.append(frame));
    viewer = await example.viewerOf(cell);
    assert.match(await viewer.text("source"), /__syncthreads/);
    await viewer.sees("verdict", /No mistakes found/);
  });

  test("opens on the wrong elements, and takes a dropped file", async () => {
    const viewer = await example.viewerOf(example.cell("faulty"));
    assert.match(await viewer.text("panels"), /18 of the 24 elements of out differ/);
    await viewer.drag("rows slider 0", 0);
    await viewer.sees("verdict", /No mistakes found/);

    const twice = await example.viewerOf(example.cell("void twice"));
    await twice.dropFiles({
      "other.cu": '#include "step.h"\n__global__ void fill(int* out) { out[0] = STEP / 0; }',
      "step.h": "#define STEP 7",
    });
    await twice.sees("findings", /zero/);
  });

  test("has the course, and leaves the wheel to the notebook until the viewer is clicked", async () => {
    const cell = example.cell('lesson("grid-stride")');
    const viewer = await example.viewerOf(cell);
    const top = async (): Promise<number> => (await cell.boundingBox())?.y ?? 0;
    const before = await top();
    await example.page.mouse.move(...(await viewer.pointOn("Step")));
    await example.page.mouse.wheel(0, 60);
    await example.page.waitForTimeout(500);
    assert((await top()) < before);

    await viewer.click("Take the tour", "Next stop");
    assert.match(await viewer.text("panels"), /With 2 blocks there are only 8 threads/);
  });

  test("is saved with pictures and without the viewer, and shows them to a stranger who has no kernel", async () => {
    const saved = await example.save();
    assert(saved.length < 800_000, `the notebook has ${saved.length} bytes`);

    // The server trusts only the text that it has saved itself.
    writeFileSync(join(notebooks, "shared.ipynb"), saved.replace("warpwalk in a notebook", "From a teacher"));
    const shared = await Notebook.open(server, "shared.ipynb");
    const picture = shared.cell("void twice").locator("img");
    await picture.scrollIntoViewIfNeeded();
    assert.equal(await picture.evaluate((image: HTMLImageElement) => image.naturalWidth), 1620);
    await shared.outputSays(shared.cell("void twice"), /No mistakes found/);
    await shared.student.leave();
    await example.student.leave();
  });

  test("runs a program once for a cell, and stops it when the cell is interrupted", async () => {
    const program = (rest: string): string =>
      `#include <cstdio>\n#include <cstdlib>\n__global__ void one(int* out) { *out = 1; }\nint main(int count, char**) {\n` +
      `FILE* log = fopen("runs.txt", "a"); fputs("x", log); fclose(log);\n` +
      `int* out; cudaMalloc(&out, 4); one<<<1, 1>>>(out); cudaDeviceSynchronize(); ${rest} }`;
    const waits = program('if (count > 1) { puts("waiting"); fflush(stdout); system("exec sleep 987.5"); }');
    writeNotebook("programs.ipynb", [
      "%load_ext warpwalk",
      "%warpwalk grid-stride --thread 99:0",
      `%%warpwalk --theme dark\n${waits}`,
      `%%warpwalk -- endless\n${waits}`,
    ]);
    const notebook = await Notebook.open(server, "programs.ipynb");
    const running = notebook.do("notebook:run-all-cells");

    await notebook.outputSays(notebook.cell("endless"), /waiting/);
    while (!isRunning("sleep 987.5")) await notebook.page.waitForTimeout(50);
    await notebook.do("notebook:interrupt-kernel");
    await notebook.outputSays(notebook.cell("endless"), /KeyboardInterrupt/);
    await running;
    assert(!isRunning("sleep 987.5"));

    await notebook.outputSays(notebook.cell("--thread"), /warpwalk: .*block/);
    const viewer = await notebook.viewerOf(notebook.cell("--theme dark"));
    assert.match(await viewer.text("panels"), /What waits for what/);
    const log = join(notebooks, "runs.txt");
    assert(existsSync(log));
    assert.equal(readFileSync(log, "utf8"), "xx");
    await viewer.click("Run again");
    assert.equal(readFileSync(log, "utf8"), "xxx");
    await notebook.student.leave();
  });
});
