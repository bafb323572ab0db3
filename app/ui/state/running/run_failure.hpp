#pragma once

#include <optional>

#include "protocol/outcome.hpp"
#include "source/diagnostics.hpp"

namespace warpwalk::ui {

/// Why the latest request could not run, if it could not, and what the editor can mark and offer because of that.
class RunFailure {
 public:
  /// `file` is the name of the source in the editor, and `text` is what it held for that run.
  void set(protocol::Failure failure, const std::string& file, std::string text);
  void clear() { *this = {}; }

  /// Whether there is a failure.
  [[nodiscard]] bool happened() const { return kind_.has_value(); }
  [[nodiscard]] std::optional<protocol::Failure::Kind> kind() const { return kind_; }
  /// Empty if there is no failure.
  [[nodiscard]] const std::string& message() const { return message_; }

  /// The compiler's errors in the editor's source. Their places hold for `diagnosedText`.
  [[nodiscard]] const std::vector<source::Diagnostic>& diagnostics() const { return diagnostics_; }
  [[nodiscard]] const std::string& diagnosedText() const { return diagnosedText_; }

  /// The names that the source uses and does not define. The user may change the values that are suggested for them.
  std::vector<source::MissingName> missingNames;

 private:
  std::optional<protocol::Failure::Kind> kind_;
  std::string message_;
  std::vector<source::Diagnostic> diagnostics_;
  std::string diagnosedText_;
};

}  // namespace warpwalk::ui
