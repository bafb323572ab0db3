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

std::map<std::string, Progress> progressIn(const json& lessons) {
  std::map<std::string, Progress> all;
  for (const auto& [lesson, flags] : lessons.items()) {
    for (const auto& [key, flag] : kFlags) all[lesson].*flag = flags.contains(key) && flags[key] == true;
  }
  return all;
}

std::filesystem::path answersFolder() { return stateFolder() / "answers"; }

}  // namespace

std::filesystem::path answerFile(const std::string& exercise) { return answersFolder() / (exercise + ".cu"); }

std::map<std::string, Progress> savedProgress() {
  return progressIn(readDocument().value_or(json::object())["lessons"]);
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

std::string progressFileText() {
  json document = readDocument().value_or(json{{"format", 1}, {"lessons", json::object()}});
  document["answers"] = json::object();
  std::error_code none;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(answersFolder(), none)) {
    if (file.extension() == ".cu") document["answers"][file.stem().string()] = readFile(file);
  }
  return document.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

CarriedProgress readProgressFile(const std::filesystem::path& path) {
  const std::string text = readTextFile(path);
  requireShallowJson(text);
  try {
    const json document = json::parse(text);
    if (document.at("format") > 1) fail("{} has a newer format: update warpwalk", path.filename().string());
    CarriedProgress carried{progressIn(document.at("lessons")), document.at("answers")};

    // An id becomes a file's name.
    for (const auto& [exercise, answer] : carried.answers) {
      if (exercise.find_first_of("./") != std::string::npos) fail("'{}' cannot be the id of an exercise", exercise);
    }
    return carried;
  } catch (const json::exception&) {
    fail("{} is damaged, or is no file of progress", path.filename().string());
  }
}

std::vector<std::string> otherAnswersThan(const CarriedProgress& carried) {
  std::vector<std::string> exercises;
  for (const auto& [exercise, answer] : carried.answers) {
    std::error_code none;
    if (exists(answerFile(exercise), none) && readFile(answerFile(exercise)) != answer) exercises.push_back(exercise);
  }
  return exercises;
}

void takeProgress(const CarriedProgress& carried, bool replacesAnswers) {
  for (const auto& [lesson, progress] : carried.lessons) addProgress(lesson, progress);
  create_directories(answersFolder());
  for (const auto& [exercise, answer] : carried.answers) {
    if (replacesAnswers || !exists(answerFile(exercise))) writeFile(answerFile(exercise), answer);
  }
}

}  // namespace warpwalk::ui
