#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/value.hpp"

namespace warpwalk {

/// A piece of a printf format: plain text, or one conversion such as `%5.2f`.
struct FormatPiece {
  std::string text;
  /// What the conversion takes from printf's arguments: an int for each `*`, then its value. Empty for plain text.
  std::vector<Scalar> arguments;
};

std::vector<FormatPiece> parsePrintFormat(std::string_view format);

/// Something in a format that C's printf can do, but a GPU's cannot.
struct FormatFlaw {
  std::string what;       ///< The unsupported part, such as "%zu".
  std::string_view hint;  ///< What to write in its place.
};

/// Returns the first flaw in a format. From there on, a GPU prints the conversions literally, prints the wrong bytes,
/// or faults.
std::optional<FormatFlaw> flawOf(std::string_view format);

}  // namespace warpwalk
