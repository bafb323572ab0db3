#include "cli/cell_text.hpp"

#include <fmt/ranges.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/diagnostic.hpp"

namespace warpwalk::cli {
namespace {

/// Says what was launched, and what the kernels printed. A whole program has printed that itself.
std::string launchesText(const Recording& recording) {
  if (recording.isProgram()) return "";
  std::string text;
  for (uint32_t index = 0; index < recording.launches.size(); ++index) {
    const std::string& printed = recording.launches[index].output;
    text += fmt::format("{}\n{}{}", launchText(recording, index), printed,
                        printed.empty() || printed.ends_with('\n') ? "" : "\n");
  }
  return text;
}

std::string findingsAndVerdictOf(const Recording& recording) {
  std::string text = printable(launchesText(recording));
  for (const Guess& guess : recording.guesses) text += printable(fmt::format("  guessed: {}\n", guess.text));
  for (const Finding& finding : recording.findings) text += '\n' + diagnosticOf(recording, finding, false);
  text += printable(fmt::format("\n{}. {}\n", headlineOf(recording), fmt::join(assurancesOf(recording), " ")));
  return text.substr(text.find_first_not_of('\n'));
}

}  // namespace

std::string cellText(const Recording& recording) {
  return findingsAndVerdictOf(recording) + printable(deviceText(recording)) + ".\n";
}

std::string cellText(const engine::FileCheck& check) {
  std::string text;
  for (const Recording& run : check.runs) text += findingsAndVerdictOf(run) + '\n';
  for (const auto& [kernel, reason] : check.leftOut) {
    text += printable(fmt::format("{} was not checked: {}\n", kernel, reason));
  }
  return text +
         printable(fmt::format("All kernels, each by itself: {}.\n{}.\n", check.headline(), deviceText(check.runs[0])));
}

std::string taskText(const std::string& id, const lesson::LaunchFile& file) {
  return printable(fmt::format(
      "{}\n\n{}\n\nAnswer it in the viewer, or in a cell that begins as this one:\n\n%%warpwalk --exercise {}\n{}",
      file.title, trim(file.text), id, readTextFile(file.source)));
}

}  // namespace warpwalk::cli
