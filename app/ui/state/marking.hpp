#pragma once

#include "lesson/teaching.hpp"
#include "ui/state/walk.hpp"

// Finds what a lesson speaks of in a recording. Each throws an Error if it is not there.
namespace warpwalk::ui {

struct Answer {
  Selection selection;
  uint32_t step = 0;  ///< That shows it.
};

/// Every right answer to a prediction; at least one.
std::vector<Answer> answersTo(const lesson::Prediction& prediction, const replay::Replay& replay);

uint32_t stepOf(const lesson::TourStop& stop, const replay::Replay& replay);
/// For a prediction with choices: the one that the run bears out. Throws an Error if none does.
std::string rightChoiceOf(const lesson::Prediction& prediction, const replay::Replay& replay);

}  // namespace warpwalk::ui
