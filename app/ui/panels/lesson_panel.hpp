#pragma once

#include "ui/panels/launch_fields.hpp"
#include "ui/state/guide.hpp"

namespace warpwalk::ui {

/// Shows the lesson's text and buttons, its tour or its prediction, or what was guessed about the user's own kernel.
class LessonPanel {
 public:
  struct Parts {
    const Target& target;
    Document& document;
    const Autosave& autosave;
    RunControl& runs;
    Navigator& navigator;
    Guide& guide;
    LaunchFields& launchFields;
  };

  explicit LessonPanel(Parts parts);

  void draw(Frame& frame, Rect rect);
  /// Keeps `wantedHeight` up to date while the panel is not shown.
  void measure(Frame& frame);
  /// The height that suits the contents of the previous frame, which is 0 if there were none.
  [[nodiscard]] float wantedHeight() const;

 private:
  void drawPrediction(const Canvas& canvas, Rect& room, const lesson::Prediction& prediction) const;
  void drawIntroduction(const Canvas& canvas, Rect& room, const lesson::LaunchFile& file) const;
  void drawGuesses(Frame& frame, Rect& room, const lesson::LaunchFile& file) const;
  void drawExercise(Frame& frame, Rect& room, const lesson::LaunchFile& file);

  const Target& target_;
  Document& document_;
  const Autosave& autosave_;
  RunControl& runs_;
  Navigator& navigator_;
  Guide& guide_;
  LaunchFields& launchFields_;

  size_t hint_ = 0;            ///< The exercise's hint that is shown, counted from 1. With 0, the task is shown.
  uint64_t opening_ = 0;       ///< The value of Target::openings that `hint_` is for.
  float contentHeight_ = 200;  ///< The height that the contents took in the previous frame.
};

}  // namespace warpwalk::ui
