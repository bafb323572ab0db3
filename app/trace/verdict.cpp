#include "trace/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "trace/text.hpp"

namespace warpwalk {

std::string deviceText(const Recording& recording) {
  if (recording.device == "gpu") return fmt::format("Recorded on the GPU ({})", recording.deviceName);
  return "Recorded on the CPU, by warpwalk's interpreter" +
         (recording.schedule.empty() ? "" : ", in the order " + recording.schedule) +
         (recording.deviceNote.empty() ? "" : ", because " + recording.deviceNote);
}

std::string plainTimeText(const LaunchRecord& record) {
  return fmt::format("The optimised kernel took {} on the GPU, launch included.",
                     durationText(record.plainMilliseconds.value_or(0)));
}

std::string headlineOf(const Recording& recording) {
  const auto errors = static_cast<uint64_t>(std::ranges::count_if(recording.findings, &Finding::isError));
  return errors == 0 ? "No mistakes found" : counted(errors, "mistake") + " found";
}

std::vector<std::string> assurancesOf(const Recording& recording) {
  std::vector<std::string> sentences;
  const bool racesChecked = std::ranges::all_of(
      recording.launches, [](const LaunchRecord& record) { return record.refused || record.racesChecked; });
  if (recording.program) sentences.push_back(endText(*recording.program) + ".");
  if (!recording.hasErrors()) {
    sentences.emplace_back(
        recording.launches.empty() ? "No kernel ran."
        : racesChecked ? "No access is out of bounds, nothing is read before it is written, and no two threads race."
                       : "No access is out of bounds, and nothing is read before it is written.");
    if (const auto& total = recording.total; total && total->value) {
      sentences.push_back(fmt::format("The {} of {} is {}, and the serial version gives {}.", total->combine,
                                      recording.buffers[total->buffer].name, total->value->text(),
                                      total->expected.text()));
    }
    std::vector<std::string> compared;
    for (size_t i = 0; i < recording.buffers.size(); ++i) {
      if (recording.roles[i].expected) compared.push_back(recording.buffers[i].name);
    }
    if (!compared.empty()) sentences.push_back(fmt::format("The serial version agrees on {}.", listed(compared)));
  }
  if (recording.program) {
    sentences.emplace_back("Result not checked: that is up to the program.");
  } else if (recording.serialName.empty()) {
    sentences.emplace_back("Result not checked: no serial version gave one to compare with.");
  }
  if (!racesChecked) sentences.emplace_back("Not all memory was checked for races.");
  return sentences;
}

std::string typeText(const Array& array) {
  if (array.freed) return "freed";
  std::string text = array.element.name;
  for (const uint64_t size : array.shape) text += fmt::format("[{}]", size);
  return text;
}

}  // namespace warpwalk
