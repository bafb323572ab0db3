#pragma once

#include "experiments/run_request.hpp"

namespace warpwalk::experiments {

/// How an answer to an exercise did in one of its cases.
struct Mark {
  enum class Verdict : uint8_t { Passed, Mistaken, OverBudget, CouldNotRun };

  struct Spending {
    const NamedCount* count = nullptr;
    uint64_t spent = 0;
    uint64_t allowed = 0;
  };

  Verdict verdict = Verdict::Passed;
  std::string label;  ///< "n = 100, in 4 blocks of 32"
  std::string kind;   ///< A finding's, or "over-budget".
  std::string message;
  std::string hint;
  std::vector<Spending> spendings;
  bool hasWarnings = false;
  lesson::Setup setup;  ///< The case, with what was drawn for it.
};

struct Marks {
  std::vector<Mark> cases;  ///< They end with the first that could not run.
  size_t caseCount = 0;
  DeviceKind device = DeviceKind::Cpu;
  uint32_t seed = 0;  ///< Gives the same sizes and inputs again.

  [[nodiscard]] bool passed() const;
  /// "Not yet: 2 of 5 cases pass"
  [[nodiscard]] std::string headline() const;
};

/// With a number in place of each range such as 100..200, and a seed for each random buffer that has none.
std::vector<lesson::Setup> drawCases(const lesson::Exercise& exercise, uint32_t seed);

/// The answer is the request's source. Without a seed of the request's, one is drawn. `run` returns nothing to give up.
Marks markAnswer(const protocol::Request& request, const lesson::Exercise& exercise, const RunRequest& run);

}  // namespace warpwalk::experiments
