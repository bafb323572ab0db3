#pragma once

#include "lesson/launch_file.hpp"

namespace warpwalk::inference {

/// Words for what was guessed, with the values that it has in the recording.
std::vector<Guess> describeGuesses(const std::vector<std::string>& subjects, const lesson::LaunchFile& file,
                                   const Recording& recording);

/// Begins the message of each error that rests on guesses by naming them.
void admitGuesses(Recording& recording);

}  // namespace warpwalk::inference
