#pragma once

#include "ui/views/frame.hpp"
#include "ui/views/program/timeline_painter.hpp"

namespace warpwalk::ui {

/// One recording's timeline on the screen: what is folded, how far it is scrolled, and what the mouse and keys do.
class TimelinePicture {
 public:
  /// The recording must have a timeline.
  explicit TimelinePicture(std::shared_ptr<const Recording> recording);
  TimelinePicture(const TimelinePicture&) = delete;
  TimelinePicture& operator=(const TimelinePicture&) = delete;

  /// Returns the sentence that belongs below the picture.
  std::string draw(Frame& frame, Rect rect);
  void takeKeys(const Input& input, Walk& walk);

  [[nodiscard]] bool isOf(const Recording* recording) const { return recording == recording_.get(); }
  [[nodiscard]] bool hasOpenFolds() const { return !opened_.empty() || showsAllLanes_ || showsAllBuffers_; }
  void closeFolds();

 private:
  /// What the pointer is over.
  struct Pointed {
    uint32_t box = kNone;
    std::string sentence;  ///< What to say if it is something other than a box.
    std::optional<HostPlace> place;
  };

  /// The finding that the picture tells of: the one that is shown, or else the first if something is wrong.
  [[nodiscard]] const Finding* toldFinding(const Walk& walk) const;
  /// The finding whose two ends are joined, or null.
  [[nodiscard]] const Finding* linkedFinding(const Walk& walk) const;
  [[nodiscard]] uint32_t selectedBox(const Walk& walk) const;
  [[nodiscard]] std::string sentenceFor(const Walk& walk, uint32_t box, bool pointedAt) const;

  /// Makes the chart again if the room, the folds or the pair have changed.
  void updateChart(const Canvas& canvas, Rect room, const Finding* linked);
  /// Takes the chart's height from the top of `room`.
  TimelineGeometry arrange(const Canvas& canvas, Rect& room) const;
  /// Returns how far the chart can be scrolled sideways in a plot of this width.
  [[nodiscard]] float scrollRange(float plotWidth) const;
  /// Scrolls to a newly selected box or a newly shown finding.
  void reveal(Frame& frame, const TimelineScene& scene);
  void takeScrolling(const Canvas& canvas, Rect plot, bool scrollsDown);
  void drawScrollBar(const Canvas& canvas, Rect track);

  Pointed takePointer(const TimelineScene& scene, Walk& walk);
  void takePointerOnRows(const TimelineScene& scene, Pointed& pointed);
  /// Selects a box, and opens it if it is a fold or a launch.
  void activate(const TimelineBox& box, Walk& walk);
  void select(const TimelineBox& box, Walk& walk) const;
  /// Returns the box that an arrow key, Home or End leads to, or null.
  [[nodiscard]] const TimelineBox* boxForKey(const Input& input, uint32_t selected) const;
  /// Returns the nearest box in the next row that has one, where `step` is 1 for down and -1 for up.
  [[nodiscard]] const TimelineBox* boxInNextRow(const TimelineBox& from, int step) const;

  std::shared_ptr<const Recording> recording_;
  const ProgramTimeline& timeline_;
  WorkOrder order_;
  TimelineMarks marks_;
  size_t laneCount_;

  std::set<TimelinePiece> opened_;
  bool showsAllLanes_ = false;
  bool showsAllBuffers_ = false;
  bool keysLead_ = false;  ///< A key has moved the selection, so the pointer counts again only once it moves.
  float scroll_ = 0;
  uint32_t revealedItem_ = kNone;
  uint32_t revealedVisit_ = 0;  ///< The value of Walk::findingVisits when a finding was last scrolled to.

  std::optional<ChartWish> wish_;  ///< What `chart_` was made for.
  float smallestText_ = -1;        ///< The Canvas::smallestText that the widths were measured with.
  float namesWidth_ = 0;
  std::vector<float> itemWidths_;
  TimelineChart chart_;
};

}  // namespace warpwalk::ui
