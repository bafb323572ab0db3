#pragma once

#include "runtime/journal.hpp"
#include "runtime/launch/launch_memo.hpp"
#include "runtime/modules.hpp"

namespace warpwalk::runtime {

/// Compares a program's launches with their kernels' serial versions, each from the memory that its launch found.
class SerialCheck {
 public:
  SerialCheck(const Settings& settings, Allocations& memory, const Journal& journal)
      : settings_(settings), memory_(memory), journal_(journal) {}

  /// Must be called before each launch. `frames` say where the program made it.
  void beforeLaunch(const Kernel& kernel, const Launch& launch, const std::vector<ReachedBuffer>& reached,
                    const Frames& frames);
  void afterLaunch(const LaunchOutcome& outcome);
  /// Must be called when the host gets a buffer. A serial version may do the job of several launches together, so a
  /// buffer that is right by now was not wrong.
  void noteFetched(Allocation& buffer);

  /// Adds the results and their findings. The recording must have its launches.
  void report(Recording& recording);

 private:
  /// A launch that is about to run, and is to be compared.
  struct Pending {
    Launch kernel;
    Launch serial;
    std::vector<Array> buffers;  ///< By their indices. A serial version that returns a value has one more for that.
    MemoryImage before;
  };

  struct Compared {
    CheckedResult result;
    bool wentOn = false;  ///< Another kernel has written to the buffer since.
  };

  const std::optional<Program>& serialOf(const Kernel& kernel, const Launch& launch);
  void compare(const Pending& pending, const LaunchOutcome& outcome);
  /// Adds a note that says why a kernel was not compared with its serial version.
  void noteUnused(const Program& serial, const std::string& reason);

  const Settings& settings_;
  Allocations& memory_;
  const Journal& journal_;

  std::map<const Kernel*, std::optional<Program>> serials_;
  std::map<const Kernel*, std::set<Journal::Key>> seenLaunches_;
  std::optional<Pending> pending_;
  std::vector<Compared> compared_;
  std::vector<Finding> findings_;
};

}  // namespace warpwalk::runtime
