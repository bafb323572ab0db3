#pragma once

#include "ui/state/navigator.hpp"
#include "ui/views/frame.hpp"

// A whole program's terminal: its output, its input, and starting and stopping it.
namespace warpwalk::ui {

/// Returns the output as a terminal would show it, but without colours.
std::string printable(std::string_view output);

/// Shows what the program has printed, while it runs and afterwards.
class OutputPanel {
 public:
  explicit OutputPanel(const RunControl& runs) : runs_(runs) {}

  void draw(Frame& frame, Rect rect);

 private:
  [[nodiscard]] std::string outputToShow(const Walk& walk) const;

  const RunControl& runs_;

  std::string text_;
  std::vector<std::string_view> rows_;  ///< `text_`, wrapped.
  uint64_t wrappedVersion_ = 0;         ///< The Walk::version that `rows_` is for, or 0 while the program runs.
  float wrappedWidth_ = 0;
};

/// Takes the place of the transport bar. It says how the run is going or went, and has its controls.
class RunBar {
 public:
  RunBar(const Target& target, const Document& document, RunControl& runs, Navigator& navigator)
      : target_(target), document_(document), runs_(runs), navigator_(navigator) {}

  void draw(Frame& frame, Rect rect) const;

 private:
  [[nodiscard]] std::string status(const Recording* recording) const;
  void drawInput(Frame& frame, Rect row) const;
  void drawArguments(Frame& frame, Rect row) const;

  const Target& target_;
  const Document& document_;
  RunControl& runs_;
  Navigator& navigator_;
};

}  // namespace warpwalk::ui
