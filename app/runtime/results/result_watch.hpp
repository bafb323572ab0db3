#pragma once

#include <list>

#include "runtime/results/reference_search.hpp"
#include "runtime/results/serial_check.hpp"

namespace warpwalk::runtime {

/// Follows what a program's kernels write until the host has it, and has that compared with whatever says what it
/// should be: values from the user, a serial version, or an array of the program's own.
class ResultWatch {
 public:
  struct Parts {
    const Settings& settings;
    Child& child;
    Allocations& memory;
    HostMemory& hostMemory;
    HostVariables& variables;
    const Journal& journal;
    const stand_in::Call& call;  ///< Whichever call is being answered.
  };

  explicit ResultWatch(const Parts& parts);

  void beforeLaunch(const Kernel& kernel, const Launch& launch, const std::vector<ReachedBuffer>& reached);
  void afterLaunch(const LaunchOutcome& outcome);
  /// Must be called with each pointer to plain host memory that a copy is given.
  void noteCopied(uint64_t pointer) { arrays_.noteCopied(pointer); }
  /// Must be called after a copy from the device to the host.
  void noteFetch(Allocation& source, CopiedRows rows);

  // These must be called around each call of the program's, with the function's name.
  void beforeCall(std::string_view function);
  void afterCall(std::string_view function);

  /// Adds the compared results and their findings. The recording must have its launches, and say how the program ended.
  /// Throws an Error if the user gave values for a result that the program does not have.
  void report(Recording& recording);

 private:
  using Moment = ReferenceSearch::Moment;

  /// What the launches have done to one buffer.
  struct History {
    std::vector<ResultWrite> writes;
    std::optional<uint64_t> changesSeen;  ///< Allocation::changes after the latest launch that could reach it.
    bool holdsResult = false;             ///< Whether a kernel had written it last, by then.
    uint32_t timesAnInput = 0;
  };

  /// Whether nothing but kernels has changed the buffer since one wrote to it.
  [[nodiscard]] bool holdsResult(const Allocation& buffer);
  /// Returns the name under which the user gave values for a buffer, or null.
  [[nodiscard]] const std::string* givenNameOf(const std::string& name, const std::string& hostName) const;
  /// Keeps the rows of a buffer as a result, and returns that. Returns null if it cannot be compared.
  FetchedResult* keep(Allocation& buffer, CopiedRows rows);
  void makeRoom();
  /// Keeps what kernels have written to managed and mapped memory, which the host reads with no copy.
  void keepSharedResults(Moment moment);
  void look(FetchedResult& result, Moment moment);
  void reportGivenNames(Recording& recording);

  const Settings& settings_;
  Child& child_;
  Allocations& memory_;
  const Journal& journal_;
  const stand_in::Call& call_;

  HostArrays arrays_;
  ReferenceSearch search_;
  SerialCheck serial_;

  std::map<uint32_t, History> histories_;
  std::vector<uint32_t> reached_;     ///< The buffers of the launch that is running.
  std::set<uint32_t> sharedResults_;  ///< The buffers in the host's own memory that were written, and not kept yet.
  std::set<const Kernel*> seenKernels_;
  analysis::Precision precision_ = analysis::Precision::Exact;  ///< The least of all the kernels so far.
  std::list<FetchedResult> results_;                            ///< The latest last.
  uint64_t passingLooks_ = 0;
};

}  // namespace warpwalk::runtime
