#pragma once

#include <string>

#include "trace/program.hpp"

// The words for the steps of asynchronous copies, barrier objects, partial barriers and `grid.sync()`.
namespace warpwalk::replay {

/// What the threads of a step do, in the plural.
struct StepWords {
  std::string verb;     ///< Such as "wait". It is empty for a site that has no words here.
  std::string rest;     ///< The rest of the sentence, from the space after the verb.
  std::string caption;  ///< What to write beside one thread.
};

/// Returns the words for any such site but the read and the write of a copy, which are told as accesses.
StepWords cooperationWordsAt(const Site& site);

/// Returns the further sentence for the read or the write of an asynchronous copy, or nothing for any other site.
std::string_view asyncCopyRemark(const Site& site);

}  // namespace warpwalk::replay
