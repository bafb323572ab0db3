#pragma once

#include "ui/state/guide.hpp"

// A presenter's clicker has two keys. They move through the open playlist's stops, or else through the tours of one
// lesson after another.

namespace warpwalk::ui {

/// Whether the keys have stops to move through. Outside a presentation, a lesson's stops count only once its tour or
/// its question has begun.
bool hasStops(const Session& session, const Guide& guide, bool presenting);
/// Goes to the next stop. After a tour's last stop come the question, its answer, and then the next lesson.
void clickForward(Session& session, Guide& guide);
/// Goes to the previous stop. Before a tour's first stop come the lesson as it opens, and then the previous lesson's
/// last stop.
void clickBack(Session& session, Guide& guide);
/// Goes back to the latest stop after the user has wandered away from it.
void returnToStop(Session& session, Guide& guide);

}  // namespace warpwalk::ui
