#pragma once

#include "lesson/catalogue.hpp"
#include "web/bundle.hpp"

namespace warpwalk::web {

/// What students get of a teacher's folder of lessons.
struct Handout {
  Files files;                   ///< By relative paths, as they lie towards each other.
  std::filesystem::path folder;  ///< Where the lessons' own files are among those.
};

/// Collects the files that the lessons of one folder need, and no others. Of an exercise's serial source, it keeps only
/// the serial version. Throws an Error for a lesson that cannot be moved, or whose solution cannot be left out.
Handout handoutOf(const std::vector<lesson::Lesson>& lessons);

}  // namespace warpwalk::web
