#pragma once

#include "lesson/formula.hpp"
#include "lesson/launch_file.hpp"
#include "source/signature.hpp"

// A launch's kernel may have formulas as its template arguments, as in "sum<n>".
namespace warpwalk::setup {

/// The whole-number parameters, as the file and the user's settings have them before anything is compiled.
lesson::Names namesBeforeCompiling(const lesson::LaunchFile& file, const std::map<std::string, std::string>& settings);

/// No template gets more guesses than this.
inline constexpr size_t kMostInstances = 4;

/// Makes up instances of a template kernel, such as "scan<float, 8>", the likeliest first. Parameters with defaults
/// keep them.
std::vector<std::string> guessInstances(const source::Signature& kernel, std::string_view source);

/// Evaluates the formulas in a kernel's template arguments, so that "sum<n>" becomes "sum<20>". An argument that uses
/// none of these names, such as a type, stays as it is.
std::string instanceOf(const std::string& kernel, const lesson::Names& names);

/// The template kernels that these files declare.
std::vector<source::Signature> templatesIn(const std::vector<SourceFile>& files);

/// Returns "float" and "256" for "sum<float, 256>", and nothing for a kernel that is no template's instance.
std::vector<std::string> templateArgumentsOf(const std::string& kernel);

}  // namespace warpwalk::setup
