#pragma once

#include "protocol/sweep.hpp"

namespace warpwalk::protocol {

/// The answer of a sweep: which launch to use, and why not the others.
class Advice {
 public:
  /// The sweep must outlive it. It goes by measured times if the sweep has any, and otherwise by the estimates.
  explicit Advice(const Sweep& sweep);

  /// The index of the fastest point that has no error and does all the work, if there is one.
  [[nodiscard]] std::optional<size_t> recommended() const { return recommended_; }
  /// Whether a point is about as fast as that one, and could be recommended too.
  [[nodiscard]] bool isGood(size_t point) const;
  [[nodiscard]] bool isMeasured() const { return isMeasured_; }
  /// The time that a point is judged by, if it has one.
  [[nodiscard]] std::optional<double> millisecondsOf(const SweepPoint& point) const;

  /// Such as "Use 128 to 512 threads. Smaller blocks are limited by starting them."
  [[nodiscard]] std::string text() const;

 private:
  /// The points that may be recommended, if they differ in a single number, in the order of that number.
  struct Scale;

  [[nodiscard]] std::optional<Scale> scale() const;
  [[nodiscard]] std::string textAlong(const Scale& scale) const;
  [[nodiscard]] std::string textOfList() const;

  const Sweep& sweep_;
  bool isMeasured_;
  bool differInWork_ = false;       ///< The varied value changes the problem, so there is nothing to choose.
  std::vector<size_t> candidates_;  ///< The points that may be recommended.
  std::optional<size_t> recommended_;
};

}  // namespace warpwalk::protocol
