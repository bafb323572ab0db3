#pragma once

#include "ui/timeline/whereabouts.hpp"

// The labels and sentences of a timeline's picture.
namespace warpwalk::ui {

/// The two lines in a box. Together they say what its colour says.
struct BoxLabel {
  std::string title;
  std::string detail;
};

BoxLabel labelOf(const ProgramTimeline& timeline, const TimelineBox& box);

/// Says what a box is, and for an item, what it waits for and what it may overlap with.
std::string describeBox(const ProgramTimeline& timeline, const WorkOrder& order, const TimelineBox& box);
/// Says in one sentence whether anything in the program may overlap.
std::string describeOverlap(const ProgramTimeline& timeline, const WorkOrder& order);
/// Returns a space and a sentence on how long the device's work would take, and on what overlap saves, if that is
/// known.
std::string describeTime(const ProgramTimeline& timeline, const WorkOrder& order);
/// Says which other lanes a lane waits for by itself.
std::string describeLane(const TimelineLane& lane);

std::string nameOf(const TimelineBuffer& buffer);
/// Returns a label for a buffer's row, and a shorter one for where that does not fit.
std::pair<std::string_view, std::string_view> labelsOf(Whereabouts where);
/// Says where a buffer's data is during a span, and since when.
std::string describeSpan(const ProgramTimeline& timeline, uint32_t buffer, const DataSpan& span);

}  // namespace warpwalk::ui
