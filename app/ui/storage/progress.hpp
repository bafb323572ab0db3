#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace warpwalk::ui {

/// How far a learner has come in one lesson.
struct Progress {
  bool opened = false;
  bool toured = false;
  bool answered = false;
  bool answeredRightly = false;  ///< The prediction was right, or the answer to an exercise passed all its cases.
};

/// Returns the saved progress, by the lesson's id.
std::map<std::string, Progress> savedProgress();
/// Saves the flags that are set in `progress`. A flag that is already saved is never cleared.
void addProgress(const std::string& lesson, Progress progress);

/// Where the learner's work on an exercise is kept.
std::filesystem::path answerFile(const std::string& exercise);

}  // namespace warpwalk::ui
