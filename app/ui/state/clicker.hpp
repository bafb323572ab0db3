#pragma once

#include "ui/state/guide.hpp"

// What a clicker's two keys do: they walk the open playlist, or else the tours of one lesson after another.
namespace warpwalk::ui {

/// Whether there are stops to walk. Outside a presentation, a lesson's count only once its tour has begun.
bool hasStops(const Session& session, const Guide& guide, bool presenting);
void clickForward(Session& session, Guide& guide);
void clickBack(Session& session, Guide& guide);
/// After a detour.
void returnToStop(Session& session, Guide& guide);

}  // namespace warpwalk::ui
