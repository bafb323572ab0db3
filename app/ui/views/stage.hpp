#pragma once

#include <memory>

#include "ui/views/view.hpp"

namespace warpwalk::ui {

/// The middle of the window. It owns one of each view, and draws their tabs, the launch and the view that is shown.
class Stage {
 public:
  Stage();

  [[nodiscard]] View& shownView(const Session& session) const;
  [[nodiscard]] bool isZoomed(const Session& session) const;

  /// Takes a row from the top of `room`, if there are any tabs. They reach over the panels beside the stage.
  void drawTabs(Frame& frame, Rect& room) const;
  void draw(Frame& frame, Rect rect);
  /// Lets the keys choose a view. There must be a launch.
  void takeKeys(const Input& input, Session& session, const Guide& guide) const;
  /// Throws an Error unless the view that the job names can show its picture.
  void requireRenderable(const protocol::WindowJob& job, const Session& session) const;

 private:
  /// Returns whether the lesson hides any tab, since a later lesson explains it.
  bool drawMainTabs(Frame& frame, Rect& row) const;
  /// Returns what is left of the row.
  Rect drawConfigurationTabs(Frame& frame, Rect row) const;
  void drawHeader(Frame& frame, Rect& room) const;
  void drawWithLaunch(Frame& frame, Rect rect) const;

  std::vector<std::unique_ptr<View>> views_;
  uint32_t visits_ = 0;  ///< The walk's count when the cameras were last reset.
};

}  // namespace warpwalk::ui
