#include "compile/complaints.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/features.hpp"

namespace warpwalk::compile {
namespace {

/// Only the start of a line can be its place, and a template's name can make it very long.
constexpr size_t kLongestPlace = 4200;

struct Removal {
  std::string_view mentioned;  ///< In the compiler's complaint.
  std::string_view what;
  std::string_view replacement;
};

constexpr std::array<Removal, 15> kRemovals{{
    {"cudaThreadSynchronize", "cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadSetLimit", "cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", "cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", "cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", "cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
    {"cudaMemLocation", "the forms of cudaMemPrefetchAsync and cudaMemAdvise that take a device's number",
     "a cudaMemLocation, as in cudaMemPrefetchAsync(p, bytes, {cudaMemLocationTypeDevice, 0}, 0)"},
    {"clockRate", "cudaDeviceProp::clockRate", "cudaDeviceGetAttribute with cudaDevAttrClockRate"},
    {"memoryClockRate", "cudaDeviceProp::memoryClockRate", "cudaDeviceGetAttribute with cudaDevAttrMemoryClockRate"},
    {"deviceOverlap", "cudaDeviceProp::deviceOverlap", "asyncEngineCount"},
    {"kernelExecTimeoutEnabled", "cudaDeviceProp::kernelExecTimeoutEnabled",
     "cudaDeviceGetAttribute with cudaDevAttrKernelExecTimeout"},
    {"computeMode", "cudaDeviceProp::computeMode", "cudaDeviceGetAttribute with cudaDevAttrComputeMode"},
    {"singleToDoublePrecisionPerfRatio", "cudaDeviceProp::singleToDoublePrecisionPerfRatio",
     "cudaDeviceGetAttribute with cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"cooperativeMultiDeviceLaunch", "cudaDeviceProp::cooperativeMultiDeviceLaunch", "a launch for each device"},
    {"maxTexture1DLinear", "cudaDeviceProp::maxTexture1DLinear", "cudaDeviceGetTexture1DLinearMaxWidth"},
}};

std::string missingFeatureIn(const Complaint& complaint) {
  if (const size_t end = complaint.text.find(": No such file"); end != std::string::npos) {
    const std::string header = complaint.text.substr(0, end);
    return missingFeatureOf(header).empty() ? "" : unsupportedText("", header);
  }
  if (complaint.has("texture is not a template") || complaint.has("cudaBindTexture")) {
    return "textures, and CUDA 13 has removed the texture references that this code uses";
  }
  const bool launches = complaint.has("requires separate compilation mode") || complaint.has("calling a __global__");
  return launches ? std::string(missingFeatureOf("cudaLaunchDevice")) : "";
}

}  // namespace

std::vector<Complaint> complaintsIn(std::string_view messages, const std::vector<SourceFile>& files) {
  // nvcc writes "a.cu(3): warning #177-D: ..." and g++ writes "a.cu:3:10: fatal error: ...".
  static const std::regex kPlace(R"((?:\((\d{1,9})\)|:(\d{1,9})(?::\d+)?): (?:\w+ )?(error|warning)(?: #[-\w]+)?: )");
  std::vector<Complaint> complaints;
  for (const std::string& line : linesOf(messages)) {
    const std::string start = line.substr(0, kLongestPlace);
    std::smatch match;
    // The lines that it quotes are indented.
    if (line.starts_with(' ') || !std::regex_search(start, match, kPlace)) continue;

    const SourceFile* file = usersFileAt(match.prefix().str(), files);
    const auto number = static_cast<uint32_t>(std::stoul(match.str(1) + match.str(2)));
    complaints.push_back({.place = {file != nullptr ? file->name : match.prefix().str(), number},
                          .text = line.substr(match.position() + match.length()),
                          .isError = match[3] == "error",
                          .inUsersFile = file != nullptr});
  }
  return complaints;
}

bool showsLimitOfNvrtc(std::string_view messages, const SourceFile& source) {
  return std::ranges::any_of(complaintsIn(messages, {source}), [](const Complaint& each) {
    return each.isError && (!each.inUsersFile || each.has("open source file") || each.has("JIT mode"));
  });
}

std::vector<Finding> removedCallsIn(std::string_view messages, const std::vector<SourceFile>& files) {
  const std::vector<Complaint> complaints = complaintsIn(messages, files);
  std::vector<Finding> notes;
  for (const Removal& removal : kRemovals) {
    const auto first =
        std::ranges::find_if(complaints, [&](const Complaint& c) { return c.isError && c.has(removal.mentioned); });
    if (first == complaints.end()) continue;
    notes.push_back(findingAt(
        first->place, FindingKind::RemovedCall,
        fmt::format("CUDA 13 has removed {}. warpwalk fills the gap, but nvcc alone would refuse this program.",
                    removal.what),
        fmt::format("Use {}.", removal.replacement)));
  }
  return notes;
}

void failToCompile(const std::vector<SourceFile>& files, std::string_view messages) {
  std::string_view hint;
  for (const Complaint& complaint : complaintsIn(messages, files)) {
    if (!complaint.isError) continue;
    if (const std::string feature = missingFeatureIn(complaint); !feature.empty()) {
      fail("{}: warpwalk does not support {}", complaint.place.text(), feature);
    }
    if (complaint.has("nvToolsExt.h")) hint = "\nCUDA has moved this header: write #include <nvtx3/nvToolsExt.h>.";
    if (complaint.has("\"__shfl") && !complaint.has("_sync")) {
      hint =
          "\nCUDA has removed the shuffles without a mask: for __shfl_down(x, n), write "
          "__shfl_down_sync(0xffffffff, x, n), and likewise for the others.";
    }
  }

  std::string shortened(trim(messages));
  for (const SourceFile& file : files) {
    if (!file.path.empty()) shortened = replaced(shortened, file.path, file.name);
  }
  // The messages quote the lines that they are about.
  const bool stray = messages.find("unrecognized token") != messages.npos;
  fail("{} does not compile:\n{}{}{}", files[0].name, shortened, hint, stray ? typographicRemark(messages) : "");
}

}  // namespace warpwalk::compile
