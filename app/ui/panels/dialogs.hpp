#pragma once

#include <filesystem>
#include <functional>

#include "ui/state/session.hpp"
#include "ui/widgets/file_chooser.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

enum class ExportFormat : uint8_t { Png, Svg, Gif, Html };

/// A file that the user has asked to export.
struct ExportRequest {
  std::filesystem::path path;  ///< Its extension says what kind of file.
  Point pixels;
  bool strict = false;  ///< Whether a view that cannot be worked out fails the export.
  /// Unless this is 0, the export is of all the open playlist's stops, of which there are this many.
  size_t stops = 0;

  [[nodiscard]] ExportFormat format() const;
  /// Whether the file goes through the steps, instead of showing one.
  [[nodiscard]] bool hasSteps() const { return format() == ExportFormat::Gif || format() == ExportFormat::Html; }
  /// Returns the files to write: `path`, or for the stops of a playlist as pictures, one numbered file for each.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// Lets the user choose files, and asks the questions that keep work from being lost. One dialog is shown at a time,
/// above everything else.
class Dialogs {
 public:
  explicit Dialogs(Session& session) : session_(session) {}

  /// Asks for a file, and opens it.
  void open();
  /// Opens a file. A picture or a file of values goes into a buffer of the kernel, after a question if several would
  /// do.
  void openFile(const std::filesystem::path& path);
  /// Asks for a name, and saves the buffer with this index as it is after the shown launch.
  void saveBuffer(uint32_t buffer);
  /// Saves the source, after asking for a name or for leave to replace a file if need be. Calls `then` once it is
  /// saved.
  void save(const std::function<void()>& then = nullptr);
  /// Asks for a name, and saves the source under it. Calls `then` once it is saved.
  void saveAs(const std::function<void()>& then = nullptr);
  /// Asks for a name, and saves the shown launch as a launch file.
  void saveLaunch();
  /// Asks for a name and a size, and leaves them in `exportRequest`. If a playlist is open, it first asks whether to
  /// export all of its stops.
  void exportView();

  /// Adds the current place to the open playlist, and first asks for one if there is none.
  void addStop(const std::string& text);
  /// Asks whether to remove one of the playlist's stops.
  void removeStop(size_t index);
  /// Calls `action`, which saves something, and tells the user if it throws. `rescued` is then added to the message.
  void attempt(const std::function<void()>& action, const std::string& rescued = "");

  /// Asks for a picture, a NumPy file or a CSV file.
  void chooseTable(UseFile use);
  /// Asks for a folder of lessons.
  void chooseFolder(UseFile use);
  void showShortcuts();
  /// Shows a message with an OK button.
  void tell(std::string title, std::string text) { question_ = {std::move(title), std::move(text), {{"OK"}}}; }

  /// Asks whether to open code that a link has brought, where that would run on the user's own machine.
  void askBeforeFollowingLink(const protocol::Request& request, const std::function<void()>& follow);

  /// Asks for a name, and saves the learner's progress and answers.
  void saveProgress();

  /// For a page that has no disk. From now on `pick` asks for each file to read, and a file to write needs only a name.
  void useBrowsersFiles(std::function<void(const FileRequest&)> pick);
  [[nodiscard]] bool hasDisk() const { return pick_ == nullptr; }
  /// Says where a file that has just been written is.
  [[nodiscard]] std::string whereIs(const std::filesystem::path& path) const;

  void draw(const Canvas& canvas, Fields& fields, Rect window);

  std::vector<MenuItem> hostsFileItems;        ///< What a page adds to the File menu.
  std::optional<ExportRequest> exportRequest;  ///< The window's loop takes it, and does the export between two frames.

 private:
  struct Answer {
    std::string label;
    std::function<void()> action;
  };

  /// The last answer is the one that changes nothing, and Escape gives it. Enter gives the first.
  struct Question {
    std::string title;
    std::string text;
    std::vector<Answer> answers;
    bool listsKeys = false;  ///< Whether the sheet of shortcuts follows the text.
    bool takesEnter = true;  ///< False where a stray Enter must not give the first answer.
    bool shown = false;      ///< Whether it has been drawn in an earlier frame.
  };

  [[nodiscard]] bool isShown() const { return question_ || chooser_.isOpen(); }
  [[nodiscard]] Point sizeIn(const Canvas& canvas, Rect window) const;
  void drawQuestion(const Canvas& canvas, Rect room);

  /// Opens the file chooser, in the folder of the user's own source if there is one.
  void choose(FileRequest wish);
  /// Suggests a name for a file that is made from the source. `extension` replaces the source's own.
  [[nodiscard]] std::string suggestedName(const std::filesystem::path& extension) const;
  /// Calls `action`, which writes these files, after asking whether to replace any that exist.
  void write(const std::vector<std::filesystem::path>& paths, const std::function<void()>& action);
  /// Asks for the name and the size of an export. `stops` is as in ExportRequest.
  void chooseExport(const std::filesystem::path& namesake, size_t stops);

  /// Takes in a file of progress. It is in progress_files.cpp.
  void loadProgress(const std::filesystem::path& path);

  // These are in questions.cpp.
  [[nodiscard]] std::string documentName() const;
  /// Shows the most urgent question or message that a part of the session has left, if any.
  void askWhatTheSessionNeeds();
  void askBeforeLeaving();
  void askBeforeReplacing(const std::function<void()>& then);
  void askBeforeRunning();
  void askWhichAnswerStays();
  void offerDraft(const Draft& draft);

  Session& session_;
  std::optional<Question> question_;
  FileChooser chooser_;
  std::function<void(const FileRequest&)> pick_;
};

}  // namespace warpwalk::ui
