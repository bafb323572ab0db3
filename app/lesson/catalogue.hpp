#pragma once

#include "lesson/launch_file.hpp"

namespace warpwalk::lesson {

/// The environment variable that lists further folders of lessons, separated by colons. `--lessons` sets it, so that
/// the window and the worker see them too.
inline constexpr const char* kFoldersVariable = "WARPWALK_LESSONS";

/// A launch file in one of the folders of lessons.
struct Lesson {
  std::string id;  ///< The file's name without its extension.
  std::filesystem::path path;
  LaunchFile file;
  /// If the file or one of its variants cannot be read, this says why and at which line. Otherwise it is empty.
  std::string mistake;
};

/// Returns all lessons and exercises: ours in teaching order, and then those of each teacher's folder.
std::vector<Lesson> listLessons();

/// Which of a folder's lessons a learner takes.
enum class Path : uint8_t { Everything, Essentials };

/// Whether a lesson's topic, title, chapter, id or text has each word of the query, in any case.
bool matches(const Lesson& lesson, std::string_view query);

/// Where a lesson stands among those of its folder.
struct CoursePosition {
  std::string previousId;  ///< Empty for the first lesson.
  std::string nextId;      ///< Empty for the last lesson.
  std::string nextTitle;
  std::vector<Panel> laterPanels;  ///< The panels that later lessons introduce.
};

/// Returns an empty CoursePosition if the target is not a lesson's id.
CoursePosition coursePositionOf(const std::string& target, Path path);

/// Where a page finds the recording of a lesson that is a whole program, below the data folder.
std::filesystem::path recordingOfProgram(const std::string& id, const std::optional<std::string>& variant);

/// Returns the teachers' folders that are remembered between runs.
std::vector<std::filesystem::path> savedLessonFolders();
/// Replaces the list of remembered folders. Throws an Error if it cannot be written.
void saveLessonFolders(const std::vector<std::filesystem::path>& folders);

/// Whether a path is in one of the folders of lessons and kernels that come with warpwalk.
bool belongsToALesson(const std::filesystem::path& path);

/// Users' files may name one of our kernels without its chapter's folder, as in `kernels/solutions/square.cu`, which is
/// where the first release had it. If `path` does not exist but leads into our kernels folder, this returns the same
/// relative path in the chapter that has it. Otherwise it returns `path` unchanged.
std::filesystem::path followMovedKernel(const std::filesystem::path& path);

// A target is what the user asks to open: a lesson's id, or a file, whose extension tells its kind.
bool isLesson(const std::string& target);
bool isLaunchFile(std::string_view target);
bool isRecording(std::string_view target);
bool isPlaylist(std::string_view target);

/// Returns the launch file for a lesson's id, a .toml file or a source file. Throws an Error if there is none.
LaunchFile openTarget(const std::string& target, const std::optional<std::string>& variant = std::nullopt);

}  // namespace warpwalk::lesson
