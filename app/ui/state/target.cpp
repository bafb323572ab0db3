#include "ui/state/target.hpp"

#include "base/platform.hpp"
#include "ui/storage/document.hpp"

namespace warpwalk::ui {

void Target::noteFilesChanged() {
  ++fileChanges_;
  coursePositionFor_.reset();
}

void Target::noteOpening() {
  ++openings_;
  coursePositionFor_.reset();
}

void Target::takePath(lesson::Path path) {
  path_ = path;
  coursePosition_ = lesson::coursePositionOf(request.target, path_);
}

void Target::read() {
  // The position in the course needs every lesson of the folder, so it is not read again for each variant and tour
  // stop.
  if (coursePositionFor_ != request.target) {
    coursePosition_ = lesson::coursePositionOf(request.target, path_);
    coursePositionFor_ = request.target;
  }

  // This much is left if the launch file cannot be read.
  file_ = {};
  file_.title = std::filesystem::path(request.target).filename();
  if (request.sourceFile) file_.source = *request.sourceFile;
  // A page's recordings are named after their titles.
  if (kInBrowser && isRecording()) file_.title = std::filesystem::path(request.target).stem();
  if (isRecording()) return;

  file_ = lesson::openTarget(request.target, request.variant);
  if (file_.source == Document::pastedPath()) file_.title = "A pasted kernel";
  if (request.sourceFile) file_.source = *request.sourceFile;
}

}  // namespace warpwalk::ui
