#include "ui/state/running/run_failure.hpp"

namespace warpwalk::ui {

void RunFailure::set(protocol::Failure failure, const std::string& file, std::string text) {
  kind_ = failure.kind;
  message_ = std::move(failure.message);
  diagnosedText_ = std::move(text);

  diagnostics_ = std::move(failure.diagnostics);
  std::erase_if(diagnostics_, [&](const source::Diagnostic& diagnostic) {
    return diagnostic.file != file || diagnostic.severity != Severity::Error;
  });
  missingNames = source::missingNames(diagnostics_, diagnosedText_);
}

}  // namespace warpwalk::ui
