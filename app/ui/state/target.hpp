#pragma once

#include "lesson/catalogue.hpp"
#include "lesson/launch_file.hpp"
#include "lesson/ready_values.hpp"
#include "protocol/request.hpp"

namespace warpwalk::ui {

/// What compiles the code that the window runs.
struct Compiling {
  enum class By : uint8_t { OwnCompiler, SharedCompiler, Nothing };

  By by = By::OwnCompiler;
  lesson::ReadyValues readyValues;  ///< Where nothing compiles, the sliders offer only these.
};

/// What the window has open: the request, and the lesson or launch file that the request names.
class Target {
 public:
  /// Reads the launch file of the request's target. Throws an Error if that fails, and then leaves a file with only a
  /// title.
  void read();
  /// Call when files may have changed on disk, before reading them again.
  void noteFilesChanged();
  /// Call when the user opens something, even the same target again.
  void noteOpening();
  /// Decides which lessons come before and after this one.
  void takePath(lesson::Path path);
  [[nodiscard]] lesson::Path path() const { return path_; }

  [[nodiscard]] bool isRecording() const { return lesson::isRecording(request.target); }
  [[nodiscard]] bool isLesson() const { return lesson::isLesson(request.target); }

  /// Empty but for its title when the target is a recording or could not be read.
  [[nodiscard]] const lesson::LaunchFile& file() const { return file_; }
  /// The lessons before and after this one.
  [[nodiscard]] const lesson::CoursePosition& coursePosition() const { return coursePosition_; }

  /// Whether the window has this panel. The lessons before the one that explains a panel leave it out.
  [[nodiscard]] bool shows(lesson::Panel panel) const {
    return showsAllPanels || std::ranges::count(coursePosition_.laterPanels, panel) == 0;
  }

  /// The request without the user's changes to the launch, the parameters and the buffers.
  [[nodiscard]] protocol::Request withPlainLaunch() const { return request.following({.schedule = request.schedule}); }
  [[nodiscard]] bool launchIsChanged() const { return request != withPlainLaunch(); }

  /// Counts the calls of `noteOpening`.
  [[nodiscard]] uint64_t openings() const { return openings_; }
  /// Counts the calls of `noteFilesChanged`. Whatever was worked out from the files holds only for one count.
  [[nodiscard]] uint64_t fileChanges() const { return fileChanges_; }

  /// Setting it runs nothing: RunControl::change does both.
  protocol::Request request;
  bool showsAllPanels = false;
  Compiling compiling;

 private:
  lesson::LaunchFile file_;
  lesson::Path path_ = lesson::Path::Everything;
  lesson::CoursePosition coursePosition_;
  std::optional<std::string> coursePositionFor_;  ///< The target that `coursePosition_` is about.
  uint64_t openings_ = 0;
  uint64_t fileChanges_ = 0;
};

}  // namespace warpwalk::ui
