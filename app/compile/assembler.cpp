#include "compile/assembler.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/cache.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/toolkit.hpp"

namespace warpwalk::compile {
namespace {

/// Removes the names of anonymous namespaces from a mangled symbol, since nvcc makes up other ones in each build.
std::string withoutAnonymousNamespaces(std::string_view symbol) {
  const size_t name = symbol.find("_GLOBAL__N_");
  if (name == symbol.npos) return std::string(symbol);

  // A mangled name is preceded by its length.
  const size_t digits = symbol.find_last_not_of("0123456789", name - 1) + 1;
  const size_t length = std::strtoul(std::string(symbol.substr(digits, name - digits)).c_str(), nullptr, 10);
  const size_t rest = std::clamp(name + length, name + 1, symbol.size());
  return std::string(symbol.substr(0, digits)) + withoutAnonymousNamespaces(symbol.substr(rest));
}

/// Gives every `.file` line the same plain name. ptxas cannot read every name that a file may have, and needs none.
std::string withoutFileNames(std::string_view ptx) {
  std::string result;
  for (const std::string& line : linesOf(ptx)) {
    result += trim(line).starts_with(".file") ? line.substr(0, line.find('"')) + "\"unit.cu\"\n" : line + '\n';
  }
  return result;
}

ToolRun runPtxas(const std::string& ptx, const std::string& arch, const Flags& flags) {
  const ScratchFolder scratch;
  writeFile(scratch.path() / "unit.ptx", ptx);
  Flags command{toolkit().programFolder / "ptxas", "unit.ptx", "-o", "unit.cubin", "-arch=" + arch};
  command.insert(command.end(), flags.begin(), flags.end());
  return runTool(command, scratch.path());
}

/// Runs the ptxas that NVRTC has inside it, for the wheels that come with PyTorch, which have no other. NVRTC takes
/// only C++, so the PTX goes in as inline assembly that closes one kernel before it and opens another after it.
ToolRun runPtxasOfNvrtc(const std::string& ptx, const std::string& arch, const Flags& flags) {
  NvrtcJob job{.name = "unit.cu", .flags = {"-arch=" + arch, "--no-cache"}};
  for (const std::string& flag : flags) job.flags.push_back("--ptxas-options=" + flag);

  job.text = "__global__ void warpwalk_before() { asm volatile(R\"warpwalk(}\n";
  for (const std::string& line : linesOf(ptx)) {
    const bool isOfHead =
        line.starts_with(".version") || line.starts_with(".target") || line.starts_with(".address_size");
    if (!isOfHead) job.text += line + '\n';
  }
  job.text += ".entry warpwalk_after() {)warpwalk\"); }";

  // NVRTC puts this before each line that continues a message.
  const CompileResult result = compileByNvrtc(job);
  return {result.worked(), replaced(result.messages, "ptxas         .", "")};
}

/// Assembles PTX. The result's output is not the binary, but ptxas's report on it. A newline is added to that, since an
/// empty output would mean a failure.
CompileResult assemble(const std::string& ptx, const std::string& arch, const Flags& flags) {
  return cached(fmt::format("{} {} {} {}", toolkit().version(), arch, flags, ptx), [&] {
    const auto run = toolkit().hasProgram("ptxas") ? runPtxas : runPtxasOfNvrtc;
    const ToolRun assembler = run(withoutFileNames(ptx), arch, flags);
    return assembler.worked ? CompileResult{.output = assembler.messages + '\n'}
                            : CompileResult{.messages = assembler.messages};
  });
}

/// Reads the smallest stack frame of a called function from ptxas's report, which has two lines for each function:
/// "Function properties for NAME", and "16 bytes stack frame, ...". Returns 0 if no such function has a frame.
uint32_t smallestCallFrame(const std::string& report, const std::string& entry) {
  uint32_t smallest = 0;
  const std::vector<std::string> lines = linesOf(report);
  for (size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].find(" bytes stack frame") == std::string::npos || lines[i - 1].ends_with(' ' + entry)) continue;
    const auto bytes = static_cast<uint32_t>(std::strtoul(lines[i].c_str(), nullptr, 10));
    if (bytes != 0 && (smallest == 0 || bytes < smallest)) smallest = bytes;
  }
  return smallest;
}

}  // namespace

void requireAssembles(const std::string& ptx, const std::string& arch, const std::string& name,
                      std::string_view warnings) {
  const CompileResult assembled = assemble(ptx, replaced(arch, "compute", "sm"), {"-O0"});
  if (assembled.worked()) return;

  std::vector<std::string> errors = linesOf(assembled.messages);
  std::erase_if(errors,
                [](const std::string& line) { return line.starts_with("ptxas info") || line.starts_with(' '); });
  std::string_view hint;
  if (assembled.messages.find("too much global constant data") != std::string::npos) {
    hint = "\nThe __constant__ variables of a file may take 64 KiB together. Put larger data in global memory.";
  }
  if (assembled.messages.find("too much shared data") != std::string::npos) {
    hint =
        "\nThe __shared__ arrays of a fixed size may take 48 KiB together. Make the large one dynamic: declare it as "
        "extern __shared__, give its size as the third value of the launch, and ask for that size before the launch "
        "with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize.";
  }

  const std::string message = fmt::format("{} does not compile, since NVIDIA's assembler refuses it:\n{}{}{}", name,
                                          warnings, fmt::join(errors, "\n"), hint);
  if (assembled.messages.find("requires .target sm_") != std::string::npos) throw OldTargetError(message);
  throw Error(message);
}

std::string withRegisterLimit(std::string ptx, uint32_t registers) {
  for (size_t entry = ptx.find(".entry "); entry != ptx.npos; entry = ptx.find(".entry ", entry + 1)) {
    const size_t body = ptx.find_first_of("{;", entry);
    if (body == ptx.npos || ptx[body] != '{') continue;
    const std::string_view head = std::string_view(ptx).substr(entry, body - entry);
    if (head.find(".maxntid") != head.npos || head.find(".maxnreg") != head.npos) continue;
    ptx.insert(body, fmt::format(".maxnreg {}\n", registers));
  }
  return ptx;
}

std::string entryLike(std::string_view symbol, std::string_view ptx) {
  constexpr std::string_view kEntry = ".entry ";
  const std::string wanted = withoutAnonymousNamespaces(symbol);
  for (size_t start = ptx.find(kEntry); start != ptx.npos; start = ptx.find(kEntry, start)) {
    start += kEntry.size();
    const std::string_view entry = ptx.substr(start, ptx.find('(', start) - start);
    if (withoutAnonymousNamespaces(entry) == wanted) return std::string(entry);
  }
  return "";
}

KernelResources assembledResources(const std::string& ptx, const std::string& symbol, uint32_t capability) {
  const std::string arch = fmt::format("sm_{}", capability);
  const std::string entry = entryLike(symbol, ptx);
  if (entry.empty()) fail("the kernel is missing from the build for {}", arch);
  const CompileResult assembled = assemble(ptx, arch, {"-v", "-e=" + entry});
  if (!assembled.worked()) fail("NVIDIA's assembler refuses the kernel:\n{}", trim(assembled.messages));

  // The report has a line like this, which may leave out a resource that the kernel does not use:
  // "ptxas info    : Used 16 registers, used 1 barriers, 8 bytes cumulative stack size, 1024 bytes smem"
  const std::string& report = assembled.output;
  const auto numberBefore = [&](std::string_view words) {
    const size_t end = report.find(words, report.find(": Used "));
    return end == report.npos ? 0 : static_cast<uint32_t>(std::stoul(report.substr(report.rfind(' ', end - 1))));
  };
  return {numberBefore(" registers"), numberBefore(" bytes cumulative stack"), numberBefore(" bytes smem"),
          numberBefore(" barriers"), smallestCallFrame(report, entry)};
}

}  // namespace warpwalk::compile
