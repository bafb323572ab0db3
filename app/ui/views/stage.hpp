#pragma once

#include <memory>

#include "ui/views/view.hpp"
#include "ui/views/view_parts.hpp"

namespace warpwalk::ui {

/// The middle of the window. It owns one of each view, and draws their tabs, the launch and the view that is shown.
class Stage {
 public:
  /// All that the arguments refer to must outlive the stage.
  Stage(Walk& walk, const ViewParts& parts);

  [[nodiscard]] View& shownView() const;
  /// Returns every view, in the order of their tabs.
  [[nodiscard]] const std::vector<std::unique_ptr<View>>& views() const { return views_; }
  /// Whether the view that is shown is zoomed in.
  [[nodiscard]] bool isZoomed() const;

  [[nodiscard]] bool hasTabs() const { return !shownView().hidesTabs(walk_); }
  /// Draws the views' tabs, with a menu for those that do not fit the row. Returns whether the user clicked More, which
  /// asks for the views that later lessons explain.
  [[nodiscard]] bool drawTabs(Frame& frame, Rect row) const;
  void draw(Frame& frame, Rect rect);
  /// Lets the keys work in the view that is shown, or choose another.
  void takeKeys(const Input& input) const;
  /// Throws an Error unless the view that the job names can show its picture.
  void requireRenderable(const protocol::WindowJob& job) const;

 private:
  /// Returns whether the lesson hides any tab, since a later lesson explains it.
  bool drawMainTabs(Frame& frame, Rect& row) const;
  /// Returns what is left of the row.
  Rect drawConfigurationTabs(Frame& frame, Rect row) const;
  /// Draws the choice of launch, the launch's line and any warning, from the top of `room`.
  void drawHeader(Frame& frame, Rect& room) const;
  void drawShownView(Frame& frame, Rect rect) const;
  void drawWithLaunch(Frame& frame, Rect rect) const;
  void drawWithoutLaunch(Frame& frame, Rect rect) const;
  /// Stands in for the picture of a launch whose steps were not kept.
  void drawUnkeptLaunch(const Canvas& canvas, Rect room) const;

  Walk& walk_;
  const Target& target_;
  RunControl& runs_;
  const GuideLink& guide_;
  const ErrorPanel& errorPanel_;
  Shrinker& shrinker_;

  std::vector<std::unique_ptr<View>> views_;
  uint32_t visits_ = 0;  ///< The value of Walk::visits when the cameras were last reset.
};

}  // namespace warpwalk::ui
