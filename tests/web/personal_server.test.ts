import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { closeBrowser, inBrowser, linkTo, Student, scratch, scratchFile, serve } from "./support.ts";

const source = scratchFile("work/fill.cu", "__global__ void fill(int* out) { out[threadIdx.x] = 5; }\n");
const address = await serve(source, "--grid", "1", "--block", "4");
const server = new URL("/", address);
after(closeBrowser);

function statusOf(path: string, headers: Record<string, string>, method = "GET"): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port: server.port, path, method, headers };
    request(options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

test("each request needs the token, a loopback Host and the page's own Origin", async () => {
  const token = address.searchParams.get("token") ?? "";
  const cookie = `warpwalk-${server.port}=${token}`;
  assert.match(token, /^[0-9a-f]{32}$/);
  assert.equal(await statusOf(`/?token=${token}`, {}), 200);
  assert.equal(await statusOf("/", { cookie, host: "localhost:9000", origin: "http://localhost:9000" }), 200);

  for (const [path, method] of [
    ["/", "GET"],
    ["/bundle.bin", "GET"],
    ["/job", "POST"],
    [`/files/read?path=${source}`, "POST"],
  ]) {
    assert.equal(await statusOf(path, {}, method), 403);
    assert.equal(await statusOf(path, { cookie: `${cookie.slice(0, -32)}${"0".repeat(32)}` }, method), 403);
    assert.equal(await statusOf(path, { cookie, host: "localhost.example.org" }, method), 403);
    assert.equal(await statusOf(path, { cookie, origin: "http://127.0.0.1:1" }, method), 403);
    assert.equal(await statusOf(path, { cookie, origin: "null" }, method), 403);
  }
});

test("the page saves the user's file, and follows another editor's changes", inBrowser, async () => {
  const student = await Student.opening(address);
  assert.doesNotMatch(student.page.url(), /token/);
  await student.replaceSource("__global__ void fill(int* out) { out[threadIdx.x] = 6; }\n");
  await student.press("Control+s", "Escape", "ArrowRight");
  assert.match(await student.text("sentence"), /4 threads writes 6/);
  assert.match(readFileSync(source, "utf8"), /= 6/);

  writeFileSync(source, "__global__ void fill(int* out) { out[threadIdx.x] = 7; }\n");
  await student.sees("sentence", /writes 7/);
  await student.reload();
  assert.match(await student.text("sentence"), /4 threads writes 7/);

  await student.click("Lessons", "Reductions", "Why the grid-stride loop?", "Take the tour");
  assert.match(await student.text("panels"), /With 5 blocks of 4/);
  await student.address();
  assert.match(readFileSync(join(scratch, "state/warpwalk/progress.json"), "utf8"), /grid-stride/);
  await student.leave();
});

test("a whole program opens from the server's folder, and gets its input from the page", inBrowser, async () => {
  scratchFile(
    "work/ask.cu",
    `#include <cstdio>
__global__ void twice(int n) { printf("twice is %d\\n", 2 * n); }
#ifndef LIBRARY
int main() { int n; puts("A number?"); fflush(stdout); scanf("%d", &n); twice<<<1, 1>>>(n); cudaDeviceSynchronize(); }
#endif
`,
  );
  const student = await Student.opening(address);

  await student.press("Control+o");
  await student.page.mouse.click(...(await student.pointOn("ask.cu")));
  await student.sees("panels", /A number\?/);
  await student.page.mouse.click(...(await student.pointOn("program input")));
  await student.page.locator("input.field").fill("21");
  await student.press("Enter");
  await student.sees("panels", /twice is 42/);
  await student.leave();
});

test("code in a link does not run without a question", inBrowser, async () => {
  const marker = join(scratch, "it ran");
  const code = `#include <cstdio>\nint main() { fopen("${marker}", "w"); }`;
  const student = await Student.opening(address);
  for (const arrive of [() => student.rest(), () => student.page.goto("about:blank")]) {
    await arrive();
    await student.goTo(linkTo(server, { target: "gift.cu", code }));
    await student.sees("popups", /Go on only if you trust.*fopen/);
    await student.press("Enter", "Escape");
    assert.doesNotMatch(await student.text("source"), /fopen/);
  }

  // Nor does a link start a program that is on the server already.
  await student.goTo(linkTo(server, { target: scratchFile("there.cu", code) }));
  await student.sees("verdict", /runs when you ask/);
  assert(!existsSync(marker));
  await student.click("Run");
  assert(existsSync(marker));
  await student.leave();
});
