#pragma once

#include "experiments/run_request.hpp"

namespace warpwalk::experiments {

/// How an answer to an exercise did in one of its cases.
struct Mark {
  enum class Verdict : uint8_t { Passed, Mistaken, OverBudget, CouldNotRun };

  /// How much of one of the exercise's budgets the answer used.
  struct Spending {
    const NamedCount* count = nullptr;
    uint64_t spent = 0;
    uint64_t allowed = 0;
  };

  Verdict verdict = Verdict::Passed;
  std::string label;  ///< Names the case, as in "n = 100, in 4 blocks of 32".
  std::string kind;   ///< Why the case failed: the name of a FindingKind, or "over-budget".
  std::string message;
  std::string hint;
  std::vector<Spending> spendings;
  bool hasWarnings = false;
  lesson::Setup setup;  ///< The case, with the random sizes and seeds that were drawn for it.
};

/// How an answer did in all of an exercise's cases.
struct Marks {
  std::vector<Mark> cases;  ///< Marking stops after the first case that could not run.
  size_t caseCount = 0;     ///< How many cases the exercise has.
  DeviceKind device = DeviceKind::Cpu;
  uint32_t seed = 0;  ///< Marking with this seed gives the same sizes and inputs again.

  [[nodiscard]] bool passed() const;
  /// Sums up the marks, as in "Not yet: it passes 2 of 5 cases".
  [[nodiscard]] std::string headline() const;
};

/// Returns a random seed for marking.
uint32_t drawSeed();

/// The exercise's cases, with a random number in place of each range such as 100..200, and a seed for each random
/// buffer that has none.
std::vector<lesson::Setup> drawCases(const lesson::Exercise& exercise, uint32_t seed);

/// Runs the request's source, which is the answer, in each of the exercise's cases. If the request has no seed, one is
/// drawn. If `run` gives up, the last case is marked as one that could not run.
Marks markAnswer(const protocol::Request& request, const lesson::Exercise& exercise, const RunRequest& run);

}  // namespace warpwalk::experiments
