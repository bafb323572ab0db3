#pragma once

#include "ui/closeup/axis_plan.hpp"
#include "ui/closeup/figure.hpp"

namespace warpwalk::ui {

/// Chooses the rows and the columns of an array's sheet at each step: those that some threads touch, the ends, and
/// whatever the framing requires.
class SheetFolder {
 public:
  /// `threads` are those whose cells should be in view, the most important first. The sheet must have its room.
  SheetFolder(const Sheet& sheet, const replay::BlockStudy& study, std::span<const uint32_t> threads);

  void fold(Sheet& sheet, const Framing& framing, uint32_t step) const;
  /// Whether in some step the threads touch more cells than fit.
  [[nodiscard]] bool overflows() const { return columns_.overflows() || rows_.overflows(); }

 private:
  AxisPlan rows_;
  AxisPlan columns_;
};

/// Chooses the rows and the columns of the threads' sheet, for the whole launch: some neighbours of a typical thread,
/// the ends, and the threads on both sides of each place where the behaviour changes.
void foldThreads(Sheet& sheet, const replay::BlockStudy& study, const Framing& framing);

/// Adds the indices that the user has opened along an axis to the wishes for it.
void addOpenedIndices(FoldedAxis::Wishes& wishes, const Framing& framing, AxisId axis, AxisRoom room);

}  // namespace warpwalk::ui
