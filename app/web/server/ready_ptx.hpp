#pragma once

#include "compile/compiler.hpp"
#include "web/server/course.hpp"

namespace warpwalk::web {

/// What takes the place of a compiler on a static site.
struct ReadyPtx {
  Files packs;  ///< By CompileJob::packPath.
  lesson::ReadyValues values;
};

/// Compiles all that a page can ask for in a course's lessons without an edit. Any thread must be able to use
/// `compiler`. Throws an Error if a lesson does not run as it is.
ReadyPtx compileAhead(const Course& course, compile::Compiler& compiler);

}  // namespace warpwalk::web
