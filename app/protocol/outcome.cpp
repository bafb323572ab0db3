#include "protocol/outcome.hpp"

#include "base/error.hpp"

namespace warpwalk::protocol {

Failure Failure::of(const std::exception& error) {
  if (const auto* compileError = dynamic_cast<const source::CompileError*>(&error)) {
    return {Kind::DoesNotCompile, error.what(), compileError->diagnostics()};
  }
  return {Kind::Refused, messageOf(error)};
}

Recording Outcome::takeRecording() {
  if (failure() != nullptr) throw Error(failure()->message);
  return std::get<Recording>(std::move(result));
}

}  // namespace warpwalk::protocol
