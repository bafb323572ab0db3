#pragma once

#include "lesson/launch_file.hpp"

namespace warpwalk::lesson {

struct Lesson {
  std::string id;
  LaunchFile file;
};

/// In teaching order.
std::vector<Lesson> listLessons();

bool isLesson(const std::string& target);
/// Whether a path is in one of the folders that come with warpwalk.
bool belongsToALesson(const std::filesystem::path& path);
bool isRecording(std::string_view target);

/// The launch file for a lesson's id, a .toml file or a source file.
LaunchFile openTarget(const std::string& target, const std::string& variant);

}  // namespace warpwalk::lesson
