#pragma once

#include <filesystem>
#include <functional>

#include "ui/state/session.hpp"
#include "ui/widgets/file_chooser.hpp"

namespace warpwalk::ui {

enum class ExportFormat : uint8_t { Png, Svg, Gif, Html };

struct ExportWish {
  std::filesystem::path path;  ///< Its extension says what kind of file.
  Point pixels;
  bool strict = false;  ///< A view that could not be worked out is an error, and no picture of its message.

  [[nodiscard]] ExportFormat format() const;
  /// Whether the file goes through the steps, instead of showing one.
  [[nodiscard]] bool hasSteps() const { return format() == ExportFormat::Gif || format() == ExportFormat::Html; }
};

/// Choosing files, and the questions that keep work from being lost. One is shown at a time, above everything else.
class Dialogs {
 public:
  explicit Dialogs(Session& session) : session_(session) {}

  void open();
  /// `then` follows once it is saved.
  void save(const std::function<void()>& then = nullptr);
  void saveAs(const std::function<void()>& then = nullptr);
  void saveLaunch();
  /// Leaves an `exportWish`.
  void exportView();
  /// Adds to the open playlist, and first asks for one if there is none.
  void addStop(const std::string& text);
  void removeStop();
  void showShortcuts() { question_ = {.title = "Keys", .answers = {{"Close"}}, .listsKeys = true}; }
  void chooseTable(UseFile use);
  void chooseFolder(UseFile use);
  void tell(std::string title, std::string text) { question_ = {std::move(title), std::move(text), {{"OK"}}}; }

  void draw(const Canvas& canvas, Fields& fields, Rect window);

  std::optional<ExportWish> exportWish;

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
    bool listsKeys = false;
    bool shown = false;
  };

  [[nodiscard]] bool isShown() const { return question_ || chooser_.isOpen(); }
  [[nodiscard]] Point sizeIn(const Canvas& canvas, Rect window) const;
  void choose(FileWish wish);
  void write(const std::vector<std::filesystem::path>& paths, const std::function<void()>& action);
  void attempt(const std::function<void()>& action);
  [[nodiscard]] std::string documentName() const;
  void askWhatTheSessionNeeds();
  void askBeforeLeaving();
  void askBeforeReplacing(const std::function<void()>& then);
  void askBeforeRunning();
  void askWhichAnswerStays();
  void offerDraft(const Draft& draft);
  void drawQuestion(const Canvas& canvas, Rect room);

  Session& session_;
  std::optional<Question> question_;
  FileChooser chooser_;
};

}  // namespace warpwalk::ui
