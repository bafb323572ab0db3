#include "ui/storage/progress.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/nesting.hpp"

namespace warpwalk::ui {
namespace {

using nlohmann::json;

/// A member of Progress, and its key in the file.
struct ProgressFlag {
  const char* key = nullptr;
  bool Progress::* member = nullptr;
};

constexpr std::array<ProgressFlag, 4> kFlags{{{"opened", &Progress::opened},
                                              {"toured", &Progress::toured},
                                              {"answered", &Progress::answered},
                                              {"answered_rightly", &Progress::answeredRightly}}};

std::filesystem::path progressFile() { return stateFolder() / "progress.json"; }

/// Returns the contents of the progress file, or nothing if it is missing or damaged.
std::optional<json> readDocument() {
  try {
    const std::string text = readFile(progressFile());
    requireShallowJson(text);
    json document = json::parse(text, nullptr, false);
    return document.is_object() && document["lessons"].is_object() ? std::optional(document) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::filesystem::path answerFile(const std::string& exercise) { return stateFolder() / "answers" / (exercise + ".cu"); }

std::map<std::string, Progress> savedProgress() {
  std::map<std::string, Progress> all;
  const json lessons = readDocument().value_or(json::object())["lessons"];
  for (const auto& [lesson, flags] : lessons.items()) {
    for (const auto& [key, flag] : kFlags) all[lesson].*flag = flags.contains(key) && flags[key] == true;
  }
  return all;
}

void addProgress(const std::string& lesson, Progress progress) {
  const std::optional<json> saved = readDocument();
  std::error_code ignored;
  // A damaged file is set aside, and not written over.
  if (!saved) rename(progressFile(), progressFile().concat(".damaged"), ignored);

  json document = saved.value_or(json{{"format", 1}, {"lessons", json::object()}});
  json& flags = document["lessons"][lesson];
  if (!flags.is_object()) flags = json::object();
  for (const auto& [key, flag] : kFlags) {
    if (progress.*flag) flags[key] = true;
  }
  tryWriteFile(progressFile(), document.dump(1, ' ', false, json::error_handler_t::replace));
}

}  // namespace warpwalk::ui
