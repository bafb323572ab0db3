#include "compile/complaints.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "trace/error.hpp"
#include "trace/features.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {
namespace {

struct Complaint {
  HostPlace place;
  std::string text;

  [[nodiscard]] bool has(std::string_view words) const { return text.find(words) != text.npos; }
};

/// nvcc writes "a.cu(3): error: ..." and g++ writes "a.cu:3:10: fatal error: ...".
std::vector<Complaint> complaintsIn(std::string_view messages, const std::vector<SourceFile>& files) {
  std::vector<Complaint> complaints;
  for (const std::string& line : linesOf(messages)) {
    const size_t error = line.find("error: ");
    if (error == line.npos) continue;
    size_t number = 1;
    while (number < error &&
           (std::isdigit(line[number]) == 0 || (line[number - 1] != '(' && line[number - 1] != ':'))) {
      ++number;
    }
    if (number >= error) continue;
    const std::string path = line.substr(0, number - 1);
    const SourceFile* file = usersFileAt(path, files);
    complaints.push_back({{file != nullptr ? file->name : path, static_cast<uint32_t>(std::stoul(line.substr(number)))},
                          line.substr(error + 7)});
  }
  return complaints;
}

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

std::vector<Finding> removedCallsIn(std::string_view messages, const std::vector<SourceFile>& files) {
  const std::vector<Complaint> complaints = complaintsIn(messages, files);
  std::vector<Finding> notes;
  for (const Removal& removal : kRemovals) {
    const auto first = std::ranges::find_if(complaints, [&](const Complaint& c) { return c.has(removal.mentioned); });
    if (first == complaints.end()) continue;
    notes.push_back(findingAt(
        first->place, FindingKind::RemovedCall,
        fmt::format("CUDA 13 has removed {}. warpwalk fills the gap, but nvcc alone would refuse this program.",
                    removal.what),
        fmt::format("Use {}.", removal.replacement)));
  }
  return notes;
}

void failToCompile(const Unit& unit, std::string_view messages) {
  std::string_view hint;
  for (const Complaint& complaint : complaintsIn(messages, unit.files)) {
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
  // The messages quote the lines that they are about.
  const bool stray = messages.find("unrecognized token") != messages.npos;
  fail("{} does not compile:\n{}{}{}", unit.files[0].name, trim(messages), hint,
       stray ? typographicRemark(messages) : "");
}

}  // namespace warpwalk::compile
