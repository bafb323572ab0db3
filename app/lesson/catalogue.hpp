#pragma once

#include "lesson/launch_file.hpp"

namespace warpwalk::lesson {

/// Further folders of lessons, separated by colons. `--lessons` sets it, so that the window and the worker see them
/// too.
inline constexpr const char* kFoldersVariable = "WARPWALK_LESSONS";

struct Lesson {
  std::string id;
  LaunchFile file;
  std::string mistake;  ///< With its line, if the file or one of its variants cannot be read.
};

/// Lessons and exercises: ours in teaching order, and then those of each teacher's folder.
std::vector<Lesson> listLessons();

/// Where a lesson stands among those of its folder.
struct Outlook {
  std::string previousId;  ///< Empty for the first.
  std::string nextId;      ///< Empty for the last.
  std::string nextTitle;
  std::vector<Panel> laterPanels;
};

Outlook outlookOf(const std::string& target);

/// The teachers' folders that are remembered between runs.
std::vector<std::filesystem::path> savedLessonFolders();
/// Throws an Error if the list cannot be written.
void saveLessonFolders(const std::vector<std::filesystem::path>& folders);

bool isLesson(const std::string& target);
/// Whether a path is in one of the folders that come with warpwalk.
bool belongsToALesson(const std::filesystem::path& path);
bool isLaunchFile(std::string_view target);
bool isRecording(std::string_view target);
bool isPlaylist(std::string_view target);

/// The launch file for a lesson's id, a .toml file or a source file.
LaunchFile openTarget(const std::string& target, const std::optional<std::string>& variant = std::nullopt);

}  // namespace warpwalk::lesson
