#pragma once

#include <filesystem>
#include <functional>

#include "ui/fields.hpp"
#include "ui/session.hpp"

namespace warpwalk::ui {

/// Choosing files, and the questions that keep work from being lost. One is shown at a time, above everything else.
class Dialogs {
 public:
  using UseFile = std::function<void(const std::filesystem::path&)>;

  explicit Dialogs(Session& session) : session_(session) {}

  void open();
  /// `then` follows once it is saved.
  void save(const std::function<void()>& then = nullptr);
  void saveAs(const std::function<void()>& then = nullptr);
  void saveLaunch();
  void chooseTable(UseFile use);
  void chooseFolder(UseFile use);
  void tell(std::string title, std::string text) { question_ = {std::move(title), std::move(text), {{"OK"}}}; }

  void draw(const Canvas& canvas, Fields& fields, Rect window);

 private:
  struct Answer {
    std::string label;
    std::function<void()> action;
  };

  /// The last answer is the one that changes nothing, and Escape gives it.
  struct Question {
    std::string title;
    std::string text;
    std::vector<Answer> answers;
  };

  struct Chooser {
    std::string title;
    std::vector<std::string> extensions;
    std::string name;  ///< Suggested for a file to write; empty for one to read.
    UseFile use;
    bool writes = !name.empty();
    bool fresh = true;
    bool wantsFolder = false;
  };

  void choose(Chooser chooser);
  void enter(const std::filesystem::path& folder);
  void accept(std::filesystem::path path);
  void write(const std::vector<std::filesystem::path>& paths, const std::function<void()>& action);
  void attempt(const std::function<void()>& action);
  void askWhatTheSessionNeeds();
  void drawQuestion(const Canvas& canvas, Rect room);
  void drawChooser(const Canvas& canvas, Fields& fields, Rect room);

  Session& session_;
  std::optional<Question> question_;
  std::optional<Chooser> chooser_;
  std::filesystem::path folder_;
  std::vector<std::string> entries_;  ///< Folders first, each with a closing slash.
  std::string complaint_;
};

}  // namespace warpwalk::ui
