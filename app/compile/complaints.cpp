#include "compile/complaints.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/diagnostics.hpp"
#include "source/tokens.hpp"
#include "trace/features.hpp"

namespace warpwalk::compile {
namespace {

/// Only the start of a line can be its place, and a template's name can make it very long.
constexpr size_t kLongestPlace = 4200;
/// The editor shows a diagnostic beside the code, and the error's own message has the rest.
constexpr size_t kLongestDiagnostic = 400;
/// An error that the compiler gives no line, such as a missing last brace.
constexpr std::string_view kErrorAtEnd = "At end of source: error: ";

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

/// The compiler quotes the source line within the few lines that follow a complaint, and puts a caret below it.
void findCaret(std::span<const std::string> following, Complaint& complaint) {
  constexpr size_t kMostLines = 5;
  constexpr size_t kQuoteIndent = 2;
  for (size_t below = 1; below < std::min(kMostLines, following.size()); ++below) {
    if (trim(following[below]) != "^") continue;
    const size_t column = following[below].find('^');
    if (column >= kQuoteIndent) complaint.caretColumn = column - kQuoteIndent;
    complaint.quotedLine = following[below - 1];
    return;
  }
}

/// `code` is the lines of the file that the complaint is about. There must be at least one.
source::Diagnostic diagnosticOf(const Complaint& complaint, const std::vector<std::string>& code) {
  const uint32_t number = std::clamp(complaint.place.line, 1U, size32(code));
  const std::string& line = code[number - 1];
  source::Diagnostic diagnostic{.file = complaint.place.file,
                                .line = number,
                                .first = std::min(line.find_first_not_of(" \t"), line.size()),
                                .end = line.size(),
                                .severity = complaint.isError ? Severity::Error : Severity::Warning,
                                .message = complaint.text.substr(0, kLongestDiagnostic)};

  // The caret narrows it to one token, unless the compiler quotes something else, such as an expanded macro.
  if (complaint.caretColumn && *complaint.caretColumn < line.size() && trim(complaint.quotedLine) == trim(line)) {
    diagnostic.first = *complaint.caretColumn;
    diagnostic.end = diagnostic.first + source::tokenLength(std::string_view(line).substr(diagnostic.first));
  }

  static const std::regex kUndefined(R"re(^identifier "(\w+)" is undefined)re");
  std::smatch match;
  if (std::regex_search(diagnostic.message, match, kUndefined)) diagnostic.undefinedName = match.str(1);
  return diagnostic;
}

std::vector<source::Diagnostic> diagnosticsOf(const std::vector<Complaint>& complaints,
                                              const std::vector<SourceFile>& files) {
  std::vector<source::Diagnostic> diagnostics;
  for (const SourceFile& file : files) {
    const std::vector<std::string> code = linesOf(file.text);
    for (const Complaint& complaint : complaints) {
      const bool isAboutFile = complaint.inUsersFile && complaint.place.file == file.name;
      if (isAboutFile && !code.empty()) diagnostics.push_back(diagnosticOf(complaint, code));
    }
  }
  return diagnostics;
}

}  // namespace

std::vector<Complaint> complaintsIn(std::string_view messages, const std::vector<SourceFile>& files) {
  // nvcc writes "a.cu(3): warning #177-D: ..." and g++ writes "a.cu:3:10: fatal error: ...".
  static const std::regex kPlace(R"((?:\((\d{1,9})\)|:(\d{1,9})(?::\d+)?): (?:\w+ )?(error|warning)(?: #[-\w]+)?: )");
  std::vector<Complaint> complaints;
  const std::vector<std::string> lines = linesOf(messages);
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (!files.empty() && line.starts_with(kErrorAtEnd)) {
      complaints.push_back({.place = {files[0].name, size32(linesOf(files[0].text))},
                            .text = line.substr(line.rfind(": ") + 2) + " before the end",
                            .inUsersFile = true});
      continue;
    }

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
    findCaret(std::span(lines).subspan(index + 1), complaints.back());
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
  const std::vector<Complaint> complaints = complaintsIn(messages, files);
  std::string_view hint;
  for (const Complaint& complaint : complaints) {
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
  const std::string message = fmt::format("{} does not compile:\n{}{}{}", files[0].name, shortened, hint,
                                          stray ? typographicRemark(messages) : "");
  throw source::CompileError(message, diagnosticsOf(complaints, files));
}

}  // namespace warpwalk::compile
