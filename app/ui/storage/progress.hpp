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
  bool answeredRightly = false;  ///< Its prediction, or for an exercise, all its cases.
};

/// By lesson.
std::map<std::string, Progress> savedProgress();
/// Adds to what is saved, and takes nothing away from it.
void addProgress(const std::string& lesson, Progress progress);

/// Where the learner's work on an exercise is kept.
std::filesystem::path answerFile(const std::string& exercise);

}  // namespace warpwalk::ui
