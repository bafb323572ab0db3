// The static site, on a host that sends no special headers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { decode } from "fast-png";
import { checkout, closeBrowser, hostStatically, inBrowser, linkTo, run, Student, sharedSite } from "./support.ts";

const site = await hostStatically(sharedSite);
const opening = (options: Record<string, string>) => Student.opening(linkTo(site, options));
after(closeBrowser);

test("a student takes a tour, goes Back, reloads, predicts, and finds the progress kept", inBrowser, async () => {
  const student = await Student.opening(site);
  assert.match(await student.text("sentence"), /2 blocks of 4 threads are ready/);
  await student.click("Lessons");
  await student.press(..."stride sum");
  await student.click("Why the grid-stride loop?", "Take the tour", "Next stop");
  assert.match(await student.text("panels"), /With 2 blocks there are only 8 threads/);
  assert.equal(String(await student.address()), "target=grid-stride&stop=2");

  await student.page.goBack();
  await student.sees("panels", /With 5 blocks of 4 there is a thread/);
  await student.reload();
  assert.match(await student.text("panels"), /With 5 blocks of 4 there is a thread/);

  await student.press("t", "t", "t", "t", "t");
  assert.match(await student.text("findings"), /past the end of in/);
  await student.press("t");
  assert.match(await student.text("panels"), /Which element does it read next/);
  assert.equal(await student.text("sentence"), "");

  await student.goTo(site);
  await student.click("Lessons", "Reductions");
  assert.match(await student.text("popups"), /prediction to do Why the grid-stride loop/);
  await student.leave();
});

test("a slider and a field change the run, and the address leads a friend to it", inBrowser, async () => {
  const student = await opening({ target: "grid-stride" });
  await student.drag("n slider 0", 1);
  await student.click("threads value");
  await student.page.keyboard.type("3");
  await student.press("Enter");
  await student.press("ArrowRight", "ArrowRight");
  const address = await student.address();
  assert.deepEqual([address.get("set"), address.get("block"), address.get("step")], ["n=64", "3", "2"]);

  const friend = await Student.opening(student.page.url());
  assert.match(await friend.text("sentence"), /Each of the 6 threads/);
  assert.equal(await friend.text("sentence"), await student.text("sentence"));
  await Promise.all([student.leave(), friend.leave()]);
});

test("every stop of every tour plays", inBrowser, async () => {
  const student = await Student.opening(site);
  const lessons = JSON.parse(run("lessons", "--json"));
  for (const { id } of lessons) {
    const stops = readFileSync(join(checkout, `assets/lessons/${id}.toml`), "utf8").match(/^\[\[tour\]\]/gm) ?? [];
    for (let stop = 1; stop <= stops.length; ++stop) {
      await student.goTo(linkTo(site, { target: id, stop: String(stop) }));
      assert.match(await student.text("verdict"), /Recorded on the CPU/, `stop ${stop} of ${id}`);
      assert.doesNotMatch(await student.text("panels"), /\.toml:|no compiler/, `stop ${stop} of ${id}`);
    }
  }
  assert(lessons.length > 20);
  await student.leave();
});

test("a program's lesson plays from a recording, with its prediction", inBrowser, async () => {
  const student = await opening({ target: "host-and-device" });
  assert.match(await student.text("panels"), /The host has 6 2 8 10/);
  await student.click("Predict");
  assert.doesNotMatch(await student.text("panels"), /The host has/);
  await student.click("6 1 4 5");
  assert.match(await student.text("panels"), /Right: 6 1 4 5/);

  await student.goTo(linkTo(site, { target: "flash-attention", view: "ladder" }));
  await student.sees("panels", /The fastest is “flash”/);
  await student.leave();
});

test("a slider that needs compiling offers only what is ready, and an edit says what it needs", inBrowser, async () => {
  const student = await opening({ target: "reduce-columns-2d" });
  for (const share of [0, 0.3, 0.6, 1]) {
    await student.drag("m slider 0", share);
    await student.drag("n slider 0", 1 - share);
    assert.match(await student.text("verdict"), /No mistakes found/);
  }
  await student.replaceSource("__global__ void k() {}");
  assert.match(await student.text("verdict"), /This site has no compiler.*serve --class/);
  await student.leave();
});

test("a teacher's lesson and playlist are there, and their text stays text", inBrowser, async () => {
  const student = await opening({ target: "doubling", step: "last" });
  assert.match(await student.text("panels"), /<script>alert\(1\)<\/script> stays text/);
  await student.drag("k slider 0", 1);
  assert.equal((await student.address()).get("set"), "k=100");
  assert.match(await student.text("verdict"), /No mistakes found/);

  await student.click("File", "talk");
  assert.match(await student.text("source"), /void sum/);
  await student.press("PageDown");
  assert.match(await student.text("sentence"), /writes 7/);
  assert.equal(String(await student.address()), "target=talk.playlist&stop=2");
  await student.reload();
  assert.match(await student.text("sentence"), /writes 7/);
  await student.leave();
});

test("recordings open by link, by drop and through the dialog, and a damaged one is refused", inBrowser, async () => {
  const student = await opening({ target: "lecture.warp" });
  assert.match(await student.text("source"), /__shared__/);

  const released = readFileSync(join(checkout, "tests/formats/1/program.warp"));
  await student.dropFiles({ "program.warp": released });
  await student.sees("source", /int main/);

  const damaged = Buffer.from(released);
  damaged[damaged.length - 1] ^= 1;
  const dialog = student.page.waitForEvent("filechooser");
  await student.click("File", "Open");
  await (await dialog).setFiles({ name: "damaged.warp", mimeType: "application/octet-stream", buffer: damaged });
  await student.sees("verdict", /damaged or cut short/);
  await student.leave();
});

test("a wrong address is explained", inBrowser, async () => {
  const student = await opening({ target: "grid-stride", nvcc: "--run" });
  assert.match(await student.text("popups"), /'nvcc', which is none of warpwalk's options/);
  await student.click("OK");
  await student.goTo(linkTo(site, { target: "https://example.org/far.warp" }));
  await student.sees("verdict", /cannot read/);
  await student.leave();
});

test("a long run leaves the page alive, and can be cancelled", inBrowser, async () => {
  const student = await Student.arriving();
  await student.page.goto(linkTo(site, { target: "grid-stride", set: "n=8000000", grid: "1", block: "1" }));
  await student.click("Running… Cancel");
  assert.match(await student.text("verdict"), /You cancelled the run/);
  await student.click("Reset the launch");
  assert.match(await student.text("verdict"), /No mistakes found/);
  await student.leave();
});

test("a finger steps on a dense screen, and a picture can be exported", inBrowser, async () => {
  const student = await Student.opening(site, { hasTouch: true, deviceScaleFactor: 2 });
  await student.page.touchscreen.tap(...(await student.pointOn("Step")));
  await student.sees("sentence", /sets its own i/);
  assert.equal(await student.page.locator("canvas").getAttribute("width"), "2720");

  await student.press("Control+e");
  const picture = decode(await student.downloadOf(() => student.click("Save")));
  assert.deepEqual([picture.width, picture.height], [1600, 900]);
  assert(new Set(picture.data).size > 100);
  await student.leave();
});
