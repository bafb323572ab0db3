import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { zstdDecompressSync } from "node:zlib";
import { run, scratch, scratchFile, sharedSite } from "./support.ts";
import { teachersFiles } from "./teachers_files.ts";

// The folder has an earlier site, and a recording that the teacher has put there.
rmSync(sharedSite, { recursive: true, force: true });
mkdirSync(sharedSite, { recursive: true });
writeFileSync(join(sharedSite, "old.bin"), "");
writeFileSync(join(sharedSite, "warpwalk-files.txt"), "old.bin\n");
run("record", "prefix-sum", "-o", join(sharedSite, "lecture.warp"));
run("site", "-o", sharedSite, ...teachersFiles());

test("a site has what the teacher's lessons need, and nothing else of theirs", () => {
  const bundle = zstdDecompressSync(readFileSync(join(sharedSite, "bundle.bin")));
  assert(bundle.includes("twice.cuh"));
  assert(!bundle.includes("solutions of the exam"));
  assert(bundle.includes("i < 4; i++) out[i] = 5"));
  assert(!bundle.includes("onlyInTheSolution"));
  assert(!bundle.includes(scratch));
});

test("the first picture needs less than 2 MB", () => {
  const sizeOf = (name: string) => statSync(join(sharedSite, name)).size;
  const viewer = readdirSync(sharedSite).filter((name) => /\.(html|js|bin|woff2)$/.test(name));
  const largestPack = Math.max(...readdirSync(join(sharedSite, "ptx")).map((name) => sizeOf(`ptx/${name}`)));
  const bytes = viewer.reduce((sum, name) => sum + sizeOf(name), largestPack);
  assert(bytes < 2_000_000, `${bytes} bytes`);
});

test("writing it again replaces only warpwalk's own files", () => {
  assert(!existsSync(join(sharedSite, "old.bin")));
  assert(existsSync(join(sharedSite, "lecture.warp")));

  const home = scratchFile("home/index.html", "My own page");
  assert.throws(() => run("site", "-o", "home"), /warpwalk did not write it/);
  assert.equal(readFileSync(home, "utf8"), "My own page");
});

test("a lesson that a page could not run is refused", () => {
  scratchFile("absolute/l.toml", `source = "${scratchFile("k.cu", "__global__ void k() {}")}"`);
  assert.throws(() => run("site", "-o", "out", "--lessons", "absolute"), /Give its path from the lesson's folder/);
  assert.throws(() => run("site", "-o", "out", "k.cu"), /is no \.playlist/);
  assert(!existsSync(join(scratch, "out")));
});
