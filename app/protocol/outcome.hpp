#pragma once

#include <variant>

#include "lesson/launch_file.hpp"
#include "source/diagnostics.hpp"
#include "trace/recording.hpp"

namespace warpwalk::protocol {

/// Why a request could not run. A mistake that shows while the code runs is a Finding, not a Failure.
struct Failure {
  enum class Kind : uint8_t {
    Refused,         ///< Something is wrong with the request or its files, or is not supported.
    DoesNotCompile,  ///< `diagnostics` says where.
    BackendDied,     ///< The process that ran the request ended. That is warpwalk's fault, or somebody killed it.
  };

  Kind kind = Kind::Refused;
  std::string message;  ///< What to tell the user.
  std::vector<source::Diagnostic> diagnostics;

  /// Describes an exception that ended a run.
  static Failure of(const std::exception& error);
};

/// What came of a Request.
struct Outcome {
  std::variant<Recording, Failure> result;
  /// What ran, with every guess filled in. Absent for a whole program, a stored recording and a failure.
  std::optional<lesson::LaunchPlan> plan;
  /// The paths at which a new or changed header would give another outcome. A failure has them too.
  std::vector<std::string> headerPaths;

  /// Returns null if the request ran.
  [[nodiscard]] const Failure* failure() const { return std::get_if<Failure>(&result); }
  /// Moves the recording out. Throws an Error with the failure's message if there is no recording.
  Recording takeRecording();
};

}  // namespace warpwalk::protocol
