// What `render -o FILE.html` writes, opened as a file and with no network.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { closeBrowser, inBrowser, run, Student, scratch, scratchFile } from "./support.ts";
import { teachersFiles } from "./teachers_files.ts";

after(closeBrowser);

function openingPageOf(...words: string[]): Promise<Student> {
  run("render", ...words, "-o", "page.html");
  return Student.opening(pathToFileURL(join(scratch, "page.html")), { offline: true });
}

test("a page steps through a recording, and users' text stays text", inBrowser, async () => {
  const text =
    "// </script><script>throw new Error('it ran')</script>\n__global__ void k(int* out) { out[threadIdx.x + 1] = 5; }\n";
  const student = await openingPageOf(
    scratchFile('<b>&"x.cu', text),
    "--grid",
    "1",
    "--block",
    "4",
    "--shape",
    "out=4",
  );
  assert.match(await student.page.title(), /^<b>&"x\.cu.*step 0 of/);
  assert.equal(await student.text("source"), text);
  assert.match(await student.text("findings"), /past the end of out/);

  await student.click("Step");
  assert.match(await student.text("sentence"), /write out\[1\.\.4\]/);
  await student.address();
  await student.reload();
  assert.match(await student.page.title(), /step 1 of/);
  await student.leave();
});

test("a lesson's page has its text, and a playlist's has every stop", inBrowser, async () => {
  const lesson = await openingPageOf("grid-stride", "--step", "7");
  assert.match(await lesson.page.title(), /step 7 of 32/);
  assert.match(await lesson.text("panels"), /Why loop, when in\[i\] would do/);

  const talk = await openingPageOf(teachersFiles()[2]);
  assert.match(await talk.text("panels"), /In a lesson/);
  await talk.press("PageDown");
  assert.match(await talk.text("sentence"), /writes 7/);
  await Promise.all([lesson.leave(), talk.leave()]);
});
