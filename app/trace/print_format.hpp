#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/value.hpp"

namespace warpwalk {

/// Plain text, or one conversion such as `%5.2f`.
struct FormatPiece {
  std::string text;
  /// What the conversion takes from printf's arguments: an int for each `*`, then its value. Empty for plain text.
  std::vector<Scalar> arguments;
};

std::vector<FormatPiece> parsePrintFormat(std::string_view format);

/// What a GPU's printf cannot do that C's can.
struct FormatFlaw {
  std::string what;  ///< Such as "%zu".
  std::string_view cure;
};

/// The first in the format. From there on, a GPU prints the conversions as they stand, prints other bytes, or faults.
std::optional<FormatFlaw> flawOf(std::string_view format);

}  // namespace warpwalk
