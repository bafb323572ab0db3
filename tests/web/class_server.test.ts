import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { compile, endlessSource, greedySource } from "./compile_requests.ts";
import { checkout, closeBrowser, inBrowser, linkTo, Student, scratchFile, serve, warpwalk } from "./support.ts";
import { teachersFiles } from "./teachers_files.ts";

const server = await serve("--class", ...teachersFiles());
const kernel = "__global__ void k(int* out) { out[threadIdx.x] = 5; }\n";
const answer = readFileSync(join(checkout, "kernels/threads/solutions/square.cu"), "utf8").split("\n\n")[0];
after(closeBrowser);

test("a student solves an exercise, reloads, and takes the work to another computer", inBrowser, async () => {
  const student = await Student.opening(linkTo(server, { target: "ex-square" }));
  await student.replaceSource(answer.replace("if (i < n) ", ""));
  assert.match(await student.text("findings"), /past the end of in/);
  await student.replaceSource(answer);
  await student.click("Check my answer");
  assert.match(await student.text("panels"), /Passed, in all 5 cases/);

  await student.goTo(linkTo(server, { target: "warps" }));
  await student.reload();
  await student.click("Lessons", "Threads and indices");
  assert.match(await student.text("popups"), /passed Exercise: square each element/);
  await student.click("Exercise: square each element");
  assert.equal(await student.text("source"), answer);

  await student.click("File", "Save my progress and answers");
  const progress = await student.downloadOf(() => student.click("Save"));
  const atHome = await Student.opening(linkTo(server, { target: "ex-square" }));
  await atHome.dropFiles({ "warpwalk.progress": progress });
  await atHome.sees("source", /in\[i\] \* in\[i\]/);
  await Promise.all([student.leave(), atHome.leave()]);
});

test("the clipboard and an input method edit code, which a link shares and a reload keeps", inBrowser, async () => {
  const student = await Student.opening(server, { permissions: ["clipboard-read", "clipboard-write"] });
  await student.page.evaluate((text) => navigator.clipboard.writeText(text), kernel);
  await student.press("Control+v");
  assert.equal(await student.text("source"), kernel);

  await student.click("Edit the source");
  await student.press("Control+End");
  await student.page.keyboard.type("// ");
  const inputMethod = await student.page.context().newCDPSession(student.page);
  await inputMethod.send("Input.imeSetComposition", { text: "gou", selectionStart: 3, selectionEnd: 3 });
  await inputMethod.send("Input.insertText", { text: "五" });
  await student.press("Control+a", "Control+c");
  const edited = `${kernel}// 五`;
  assert.equal(await student.page.evaluate(() => navigator.clipboard.readText()), edited);

  assert.equal((await student.address()).get("code"), edited);
  const friend = await Student.opening(student.page.url());
  await student.reload();
  for (const each of [student, friend]) {
    assert.equal(await each.text("source"), edited);
    assert.match(await each.text("verdict"), /No mistakes found/);
    assert.equal(await each.text("popups"), "");
    await each.leave();
  }
});

test("edits that were never saved outlast the tab", inBrowser, async () => {
  const student = await Student.opening(linkTo(server, { target: "first-launch" }));
  await student.replaceSource(kernel.replace(" k(", " fill("));
  const beside = new Student(await student.page.context().newPage());
  await beside.goTo(linkTo(server, { target: "warps" }));
  assert.equal(await beside.text("popups"), "");

  await student.page.close();
  await beside.goTo(linkTo(server, { target: "first-launch" }));
  await beside.reload();
  assert.match(await beside.text("source"), /= 5/);
  await beside.leave();
});

test("a whole program's kernel runs with its header, and its host code is set aside", inBrowser, async () => {
  const student = await Student.opening(server);
  await student.dropFiles({
    "add.cuh": "__device__ int add(int a, int b) { return a + b; }\n",
    "main.cu": `#include <iostream>\n#include <vector>\n#include "add.cuh"\nusing namespace std;
__global__ void k(int* out, int n) { out[threadIdx.x + n] = add(1, 2); }
int main() { vector<int> v(4); int* d; cudaMalloc(&d, 16); k<<<1, 4>>>(d, 4); cout << v[0]; }\n`,
  });
  await student.sees("source", /int main/);
  await student.rest();
  assert.match(await student.text("verdict"), /Recorded on the CPU/);

  await student.goTo(linkTo(server, { target: "doubling", step: "2" }));
  await student.sees("source", /twice.cuh/);
  await student.rest();
  assert.match(await student.text("verdict"), /No mistakes found/);
  await student.leave();
});

test("no source can read or detect a file of the server", async () => {
  const secret = scratchFile("secret.h", "#error the secret\n");
  const paths = [
    secret,
    dirname(secret),
    `../../../../../../../../../..${secret}`,
    warpwalk,
    "/etc/passwd",
    "/proc/self/environ",
  ];
  for (const path of paths) {
    const probe = `#if __has_include("${path}")\n#error it is there\n#endif\n${kernel}`;
    const { status, text } = await compile(server, probe);
    assert.equal(status, 200);
    assert.match(text, /\.entry/, path);
  }

  assert.match((await compile(server, `#include "${secret}"\n${kernel}`)).text, /\.entry/);
  const computed = await compile(server, `#define FILE "${secret}"\n#include FILE\n${kernel}`);
  assert.match(computed.text, /cannot open source file/);
  assert.doesNotMatch(computed.text, /the secret/);
});

test("each limit gives a quick and clear refusal, and an endless compile holds up nobody", async () => {
  const endless = compile(server, endlessSource);
  const started = performance.now();
  assert.match((await compile(server, `${kernel}// meanwhile`)).text, /\.entry/);
  assert(performance.now() - started < 5000);

  assert.match((await compile(server, " ".repeat(300_000))).text, /larger than 256 KiB/);
  const flood = await Promise.all(
    Array.from({ length: 10 }, (_, index) => compile(server, `${kernel}// ${index}`, "flooder")),
  );
  assert(flood.some(({ status }) => status === 429));
  assert.match((await compile(server, kernel, "a neighbour at the same address")).text, /\.entry/);
  assert.equal((await fetch(new URL("compile", server), { method: "POST", body: kernel })).status, 403);
  assert.equal((await fetch(new URL("job", server), { method: "POST", body: "" })).status, 404);

  assert.match((await endless).text, /longer to compile than the 10 seconds/);
  assert.match((await compile(server, greedySource)).text, /out of memory|1 GiB of memory|10 seconds/);
  assert.match((await compile(server, `${kernel}// afterwards`)).text, /\.entry/);
});

test("the server does not start where the compiler cannot be confined", () => {
  const refusing = scratchFile("bin/bwrap", "#!/bin/sh\necho 'No permissions to create new namespace' >&2\nexit 1\n");
  chmodSync(refusing, 0o755);
  const env = { ...process.env, PATH: `${dirname(refusing)}:${process.env.PATH}` };
  const { status, stderr } = spawnSync(warpwalk, ["serve", "--class", "--port", "0"], {
    env,
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.equal(status, 2);
  assert.match(stderr, /cannot be confined here.*No permissions to create new namespace/);
});
