#include "compile/remedies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/complaints.hpp"

namespace warpwalk::compile {
namespace {

constexpr size_t kMostWarnings = 50;
constexpr const char* kNewerStandard = "-std=c++20";
constexpr const char* kRemovedCalls = "--pre-include=removed_calls.cuh";

struct Remedy {
  const char* flag;
  const char* complaint;  ///< A pattern for what the compiler says without it.
  const char* reason;
  const char* header = nullptr;  ///< If the flag stands for an #include that a pasted kernel has lost.
};

constexpr std::array<Remedy, 4> kRemedies{{
    {"--expt-relaxed-constexpr", "--expt-relaxed-constexpr",
     "device code calls a constexpr function of the host's, such as std::min"},
    {"--extended-lambda", "--(expt-)?extended-lambda", "a lambda is marked __device__"},
    {"--pre-include=stdint.h", R"re("(u?int[0-9]+_t|u?intptr_t|U?INT[0-9]+_M..|SIZE_MAX)" is undefined)re",
     "it uses a name from <stdint.h>", "stdint.h"},
    {"--pre-include=float.h", R"re("(FLT|DBL)_(MIN|MAX|EPSILON)" is undefined)re", "it uses a name from <float.h>",
     "float.h"},
}};

bool callsFor(const Complaint& complaint, const Remedy& remedy) {
  return std::regex_search(complaint.text, std::regex(remedy.complaint));
}

/// The remedies that the messages call for.
Flags flagsCalledFor(const Outcome& outcome, Goal goal) {
  Flags flags;
  const std::vector<Complaint> complaints = complaintsIn(outcome.messages, {});
  for (const Remedy& remedy : kRemedies) {
    // A whole program is no snippet, and must have its own headers.
    if (remedy.header != nullptr && goal == Goal::Object) continue;
    if (std::ranges::any_of(complaints, [&](const Complaint& each) { return callsFor(each, remedy); })) {
      flags.emplace_back(remedy.flag);
    }
  }
  if (goal == Goal::Object && !removedCallsIn(outcome.messages, {}).empty()) flags.emplace_back(kRemovedCalls);
  return flags;
}

/// A flag may come from someone else's playlist, and some of nvcc's run other programs.
void requireKnown(const Flags& flags) {
  std::vector<std::string> known{kNewerStandard, kOpenMpFlag, kSeparateCompilationFlag};
  for (const Remedy& remedy : kRemedies) {
    if (remedy.header == nullptr) known.emplace_back(remedy.flag);
  }
  for (const std::string& flag : flags) {
    if (std::ranges::count(known, flag) == 0) fail("--nvcc takes {}, and not {}", listed(known), flag);
  }
}

/// Of the first complaint in the user's files that `matches`.
HostPlace placeOfFirst(const std::vector<Complaint>& complaints, const std::function<bool(const Complaint&)>& matches) {
  const auto first =
      std::ranges::find_if(complaints, [&](const Complaint& each) { return each.inUsersFile && matches(each); });
  return first != complaints.end() ? first->place : HostPlace{};
}

std::vector<Finding> warningsForRemedy(const std::string& flag, const std::string& messages,
                                       const std::vector<SourceFile>& files) {
  if (flag == kRemovedCalls) return removedCallsIn(messages, files);
  const std::vector<Complaint> complaints = complaintsIn(messages, files);
  if (flag == kNewerStandard) {
    return {flagWarning(placeOfFirst(complaints, &Complaint::isError), flag, "it uses C++20")};
  }

  const Remedy& remedy = *std::ranges::find(kRemedies, flag, &Remedy::flag);
  const HostPlace place = placeOfFirst(complaints, [&](const Complaint& each) { return callsFor(each, remedy); });
  if (remedy.header == nullptr) return {flagWarning(place, flag, remedy.reason)};
  return {findingAt(place, FindingKind::CompilerWarning,
                    fmt::format("nvcc would refuse this code, since {} and does not include it.", remedy.reason),
                    fmt::format("Put #include <{}> at the top.", remedy.header))};
}

}  // namespace

Outcome withRemedies(const Options& options, Goal goal, const std::function<Outcome(const Flags&)>& compile) {
  requireKnown(options.nvccFlags);
  Flags flags = options.nvccFlags;
  // warpwalk joins the sources instead.
  std::erase(flags, kSeparateCompilationFlag);
  std::map<std::string, std::string> remedies;
  const auto add = [&](const std::string& flag, const Outcome& without) {
    if (std::ranges::count(flags, flag) != 0) return false;
    flags.push_back(flag);
    remedies[flag] = without.messages;
    return true;
  };
  const auto compileWithFlagsCalledFor = [&] {
    while (true) {
      Outcome outcome = compile(flags);
      bool added = false;
      for (const std::string& flag : flagsCalledFor(outcome, goal)) added = add(flag, outcome) || added;
      outcome.remedies = remedies;
      if (!added) return outcome;
    }
  };

  Outcome outcome = compileWithFlagsCalledFor();
  // No message says that newer C++ would do, so it has to be tried.
  if (outcome.worked() || !add(kNewerStandard, outcome)) return outcome;
  Outcome newer = compileWithFlagsCalledFor();
  return newer.worked() || linesOf(newer.messages).size() < linesOf(outcome.messages).size() ? newer : outcome;
}

Finding flagWarning(const HostPlace& place, std::string_view flag, std::string_view reason) {
  return findingAt(place, FindingKind::CompilerWarning,
                   fmt::format("nvcc needs {} for this code, since {}.", flag, reason),
                   fmt::format("Build with that flag. If you do, tell warpwalk with --nvcc={}.", flag));
}

void addWarnings(std::vector<Finding>& warnings, const Outcome& outcome, const std::vector<SourceFile>& files) {
  std::vector<Finding> found;
  for (const auto& [flag, messages] : outcome.remedies) {
    std::ranges::move(warningsForRemedy(flag, messages, files), std::back_inserter(found));
  }
  for (const Complaint& complaint : complaintsIn(outcome.messages, files)) {
    if (!complaint.inUsersFile) continue;
    found.push_back(findingAt(complaint.place, FindingKind::CompilerWarning,
                              fmt::format("the compiler warns: {}.", complaint.text), ""));
  }

  // The host's pass and the device's say the same, and so does each source that includes a header.
  for (Finding& finding : found) {
    const auto same = [&](const Finding& other) {
      return other.file == finding.file && other.message() == finding.message();
    };
    if (warnings.size() < kMostWarnings && std::ranges::none_of(warnings, same)) warnings.push_back(std::move(finding));
  }
}

}  // namespace warpwalk::compile
