#include "compile/assembler.hpp"

#include "compile/cache.hpp"
#include "compile/toolkit.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {
namespace {

/// An unnamed namespace gets a name that differs from build to build.
std::string withoutUnitName(std::string_view symbol) {
  const size_t name = symbol.find("_GLOBAL__N_");
  if (name == symbol.npos) return std::string(symbol);
  const size_t digits = symbol.find_last_not_of("0123456789", name - 1) + 1;
  const size_t length = std::strtoul(std::string(symbol.substr(digits, name - digits)).c_str(), nullptr, 10);
  return std::string(symbol.substr(0, digits)) +
         withoutUnitName(symbol.substr(std::clamp(name + length, name + 1, symbol.size())));
}

}  // namespace

std::string entryLike(std::string_view symbol, std::string_view ptx) {
  constexpr std::string_view kEntry = ".entry ";
  for (size_t start = 0; (start = ptx.find(kEntry, start)) != ptx.npos;) {
    start += kEntry.size();
    const std::string_view entry = ptx.substr(start, ptx.find('(', start) - start);
    if (withoutUnitName(entry) == withoutUnitName(symbol)) return std::string(entry);
  }
  return "";
}

KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) {
  const std::string arch = fmt::format("sm_{}", capability);
  const std::string entry = entryLike(symbol, ptx);
  if (entry.empty()) fail("the kernel is missing from the build for {}", arch);
  const std::string report = cached(toolkit().version + entry + arch + ptx, ".txt", true, [&] {
    const ScratchFolder scratch;
    writeFile(scratch.path() / "unit.ptx", ptx);
    const ToolRun assembler = runTool({(toolkit().programFolder / "ptxas").string(), "-v", "-arch=" + arch, "-e", entry,
                                       "unit.ptx", "-o", "unit.cubin"},
                                      scratch.path());
    if (!assembler.worked) fail("NVIDIA's assembler refuses the kernel:\n{}", trim(assembler.messages));
    return assembler.messages;
  });
  // "Used 16 registers, used 1 barriers, 8 bytes cumulative stack size, 1024 bytes smem"
  const auto numberBefore = [&](std::string_view words) {
    const size_t end = report.find(words, report.find(": Used "));
    return end == report.npos ? 0 : static_cast<uint32_t>(std::stoul(report.substr(report.rfind(' ', end - 1))));
  };
  return {numberBefore(" registers"), numberBefore(" bytes cumulative stack"), numberBefore(" bytes smem"),
          numberBefore(" barriers")};
}

}  // namespace warpwalk::compile
