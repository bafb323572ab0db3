// Prints the compilation database for clang-tidy: all of the native build, and what only the browser's build has.
import { execSync } from "node:child_process";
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
  return units.map(({ directory, command, file }) => ({ directory, command: `${command} ${flags}`, file }));
}

function withoutPrecompiledHeader(unit: Unit): Unit {
  return { ...unit, command: unit.command.replace(precompiledHeader, "") };
}

/** The file that clang has made of each header that g++ precompiles. */
const precompiled = new Map<string, string>();

/** clang-tidy would read the common headers for each unit, since it cannot use what g++ has made of them. */
function withClangsPrecompiledHeader(unit: Unit): Unit {
  const header = /-include ("[^"]*cmake_pch[^"]*"|\S*cmake_pch\S*)/.exec(unit.command)?.[1];
  if (header === undefined) return unit;

  const { command } = withoutPrecompiledHeader(unit);
  if (!precompiled.has(header)) {
    const output = `"${resolve(`build/lint/${precompiled.size}.pch`)}"`;
    const flags = command.replace(/^("[^"]*"|\S+)/, "").replace(/ -o ("[^"]*"|\S+) -c ("[^"]*"|\S+)/, "");
    execSync(`clang++-22 ${flags} -w -fpch-instantiate-templates -x c++-header ${header} -o ${output}`, {
      cwd: unit.directory,
    });
    precompiled.set(header, output);
  }
  return { ...unit, command: `${command} -include-pch ${precompiled.get(header)}` };
}

// Each compiler adds flags unasked, which its commands therefore lack.
const sysroot = resolve(".toolchain/web/lib/emscripten-4.0.9/cache/sysroot");
const native = unitsOf("build", `-isystem "${resolve(".toolchain/env/include")}"`).map(withClangsPrecompiledHeader);
const browser = unitsOf(
  "build-web",
  `--target=wasm32-unknown-emscripten "--sysroot=${sysroot}" -isystem "${sysroot}/include/c++/v1" -isystem "${sysroot}/include/compat" -w`,
)
  .filter(({ file }) => file.includes("/app/web/client/"))
  .map(withoutPrecompiledHeader);

console.log(JSON.stringify([...browser, ...native], null, 1).replaceAll(" -msse2", ""));
