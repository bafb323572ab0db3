#pragma once

#include "lesson/teaching.hpp"
#include "ui/state/walk.hpp"

// These functions find in a recording what a lesson's tour or prediction speaks of.

namespace warpwalk::ui {

/// A thread or a cell that is a right answer to a prediction.
struct Answer {
  Selection selection;
  uint32_t step = 0;  ///< The step at which the picture shows why it is right.
};

/// Returns every right answer to a prediction that is answered by a click. Throws an Error if there is none.
std::vector<Answer> answersTo(const lesson::Prediction& prediction, const replay::Replay& replay);

/// Returns the step that a tour's stop names. Throws an Error if the run has no such step.
uint32_t stepOf(const lesson::TourStop& stop, const replay::Replay& replay);
/// Returns the choice of a prediction that the run bears out. Throws an Error if it bears out none.
std::string rightChoiceOf(const lesson::Prediction& prediction, const replay::Replay& replay);
/// Returns the item of a program's timeline that a stop names, or kNone. Throws an Error if there is no such item.
uint32_t timelineItemOf(const lesson::TourStop& stop, const Recording& recording);

}  // namespace warpwalk::ui
