// Prints the compilation database for clang-tidy: all of the native build, and what only the browser's build has.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

interface Unit {
  directory: string;
  command: string;
  file: string;
}

const precompiledHeader =
  /-Winvalid-pch|(-Xclang )?-include(-pch)? (-Xclang )?("[^"]*cmake_pch[^"]*"|\S*cmake_pch\S*)/g;

function unitsOf(build: string, flags: string): Unit[] {
  const units: Unit[] = JSON.parse(readFileSync(`${build}/compile_commands.json`, "utf8"));
  return units.map(({ directory, command, file }) => ({
    directory,
    command: `${command.replace(precompiledHeader, "")} ${flags}`,
    file,
  }));
}

// Each compiler adds flags unasked, which its commands therefore lack.
const sysroot = resolve(".toolchain/web/lib/emscripten-4.0.9/cache/sysroot");
const native = unitsOf("build", `-isystem "${resolve(".toolchain/env/include")}"`);
const browser = unitsOf(
  "build-web",
  `--target=wasm32-unknown-emscripten "--sysroot=${sysroot}" -isystem "${sysroot}/include/c++/v1" -isystem "${sysroot}/include/compat" -w`,
).filter(({ file }) => file.includes("/app/web/client/"));

console.log(JSON.stringify([...browser, ...native], null, 1).replaceAll(" -msse2", ""));
