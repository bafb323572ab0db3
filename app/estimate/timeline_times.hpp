#pragma once

#include "trace/recording.hpp"

namespace warpwalk::estimate {

/// Gives the launches, copies and fills of a whole program's timeline their times on a card. The launches must have
/// their estimates for that card already.
void addTimesToTimeline(Recording& recording, const Card& card);

}  // namespace warpwalk::estimate
