#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::source {

struct Diagnostic {
  uint32_t line = 0;
  size_t first = 0;  ///< The bytes of the line that it is about.
  size_t end = 0;
  std::string message;
};

/// The errors in a compiler's messages that are about `file`, whose text is `source`.
std::vector<Diagnostic> diagnosticsIn(std::string_view messages, std::string_view file, std::string_view source);

/// A name that the code uses and nothing defines, as when a snippet leaves out its constants.
struct MissingName {
  std::string name;
  bool isType = false;
  std::string value;  ///< A suggestion, for the user to change.

  /// A line of source.
  [[nodiscard]] std::string definition() const;
};

/// Leaves out what looks like a typo, and adds the name that was probably meant to its diagnostic.
std::vector<MissingName> missingNames(std::vector<Diagnostic>& diagnostics, std::string_view source);

}  // namespace warpwalk::source
