#pragma once

#include "lesson/formula.hpp"
#include "lesson/launch_file.hpp"

// A launch's kernel may have formulas as its template arguments, as in "sum<n>".
namespace warpwalk::setup {

/// The whole-number parameters, as the file and the user's settings have them before anything is compiled.
lesson::Names namesBeforeCompiling(const lesson::LaunchFile& file, const std::map<std::string, std::string>& settings);

/// Evaluates the formulas in a kernel's template arguments, so that "sum<n>" becomes "sum<20>". An argument that uses
/// none of these names, such as a type, stays as it is.
std::string instanceOf(const std::string& kernel, const lesson::Names& names);

}  // namespace warpwalk::setup
