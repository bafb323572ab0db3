#pragma once

#include <deque>

#include "runtime/results/fetched_result.hpp"
#include "runtime/results/host_arrays.hpp"

namespace warpwalk::runtime {

/// Compares results with the host's arrays while the program runs, and keeps those that resemble them.
class ReferenceSearch {
 public:
  /// Where the program stands at a look.
  enum class Moment : uint8_t {
    Arrival,  ///< The result has just reached the host, whose code has not seen it yet.
    Passing,  ///< The program prints, or calls the runtime.
    Last      ///< An array is about to be freed, or the program to end.
  };

  explicit ReferenceSearch(HostArrays& arrays) : arrays_(arrays) {}

  // An array that equals an input, or a stage that the work has gone on from, is a copy of that and no reference.
  void noteInput(const Bytes& input, uint64_t elementBytes);
  void noteEarlierStage(const Bytes& result);

  /// Updates the result's lookalikes.
  void look(FetchedResult& result, Moment moment, const stand_in::Call& call);

  /// The sizes that a reference for the result may have, as multiples of its own. Floats may be checked with doubles.
  static std::vector<uint64_t> wideningsOf(const FetchedResult& result);

 private:
  struct InputProbe {
    uint64_t arrayBytes = 0;
    Bytes pieces;
  };

  void lookAt(FetchedResult& result, uint64_t address, uint64_t widening, Moment moment, const stand_in::Call& call);
  [[nodiscard]] bool isNearInput(const FetchedResult& result, const Bytes& probed) const;

  HostArrays& arrays_;
  std::set<uint64_t> inputs_;  ///< Their hashes.
  std::set<uint64_t> earlierStages_;
  std::deque<InputProbe> inputProbes_;  ///< Those of the latest inputs.
};

}  // namespace warpwalk::runtime
