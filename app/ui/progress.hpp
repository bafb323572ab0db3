#pragma once

#include <map>
#include <string>

namespace warpwalk::ui {

/// How far a learner has come in one lesson.
struct Progress {
  bool opened = false;
  bool toured = false;
  bool answered = false;
  bool answeredRightly = false;
};

/// By lesson.
std::map<std::string, Progress> savedProgress();
/// Adds to what is saved, and takes nothing away from it.
void addProgress(const std::string& lesson, Progress progress);

}  // namespace warpwalk::ui
