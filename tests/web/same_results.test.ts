import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { codecs } from "../../app/web/script/codecs.ts";
import { build, checkout, scratch, sharedSite } from "./support.ts";

test("the conformance suite and every lesson give the same bits in WebAssembly as natively", async () => {
  const words = [sharedSite, join(build, "share/warpwalk")];
  const native = promisify(execFile)(join(build, "bin/fingerprints"), [...words, join(scratch, "native")]);
  const { default: start } = await import(join(checkout, "build-web/bin/fingerprints.mjs"));
  await start({ host: { codecs }, arguments: [...words, join(scratch, "wasm")] });
  await native;

  const [expected, lines] = ["native", "wasm"].map((name) => readFileSync(join(scratch, name), "utf8").split("\n"));
  assert(expected.filter((line) => line.startsWith("form ")).length > 1000);
  assert(expected.filter((line) => line.startsWith("lesson ")).length > 100);
  assert.deepEqual(
    expected.filter((line, index) => line !== lines[index]),
    [],
  );
});
