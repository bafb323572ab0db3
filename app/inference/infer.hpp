#pragma once

#include <set>

#include "setup/build.hpp"

namespace warpwalk::inference {

/// The subject of a remark which says that nothing sensible was found, and what the user should give.
inline constexpr std::string_view kOpenQuestion = "open question";
/// The subjects of remarks on sizes that the kernel has no guard for, and on an output that it writes only the inside
/// or a triangle of.
inline constexpr std::string_view kWholeTiles = "whole tiles";
inline constexpr std::string_view kBorder = "untouched border";
/// The subjects of remarks on a flag that the kernel waits for and cannot set, and on an input that it has no access
/// to.
inline constexpr std::string_view kHostFlag = "host flag";
inline constexpr std::string_view kUnusedInput = "unused input";
/// The subject of a remark that a buffer's length is only a stopgap.
inline std::string unknownLengthOf(const std::string& buffer) { return "length of " + buffer; }

/// Adds an open question to the file's remarks. Only the first is kept, since its answer may settle the others.
void askUser(lesson::LaunchFile& file, std::string question);

/// Completes a launch file: its launches, parameters, and buffers' shapes and contents, from the kernels' code and
/// from trial runs on the interpreter. Returns the subjects (see Guess) of what it had to guess, and adds what else the
/// user should know to the file's remarks. The buffers in `sizedByUser` get their lengths afterwards, so it asks for
/// none of them.
std::vector<std::string> completeLaunchFile(lesson::LaunchFile& file, const setup::Build& build,
                                            const std::set<std::string>& sizedByUser);

}  // namespace warpwalk::inference
