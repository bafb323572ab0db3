#pragma once

#include "lesson/launch_file.hpp"
#include "protocol/small_launch.hpp"

namespace warpwalk::engine {

/// What guessing made of a scale whose sizes were left open.
struct GuessedScale {
  lesson::SmallChoice scale;
  std::vector<std::string> sizes;  ///< The parameters that were left open.
  lesson::LaunchFile file;
  Recording recording;  ///< Nothing in it has run.
};

/// The ways to give a scale its sizes, with the one that is most like the real launch first.
std::vector<lesson::SmallChoice> variationsOf(const GuessedScale& guessed, const protocol::RealLaunch& real);

/// Adds the host's mistakes to a choice: where the real launch had fewer blocks, less shared memory or a shorter buffer
/// than the guessed formulas give for it, the stand-in falls short in the same way.
lesson::SmallChoice withShortfalls(lesson::SmallChoice choice, const GuessedScale& guessed,
                                   const protocol::RealLaunch& real);

}  // namespace warpwalk::engine
