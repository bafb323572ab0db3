#pragma once

#include <atomic>

#include "ptx/module.hpp"
#include "trace/memory.hpp"

namespace warpwalk::estimate {

/// A kernel as an ordinary build makes it, ready for the interpreter.
class OptimisedKernel {
 public:
  /// `recorded` is the same kernel from the build with -G, which is `debugModule`. Throws an Error if the PTX lacks the
  /// kernel, or has what the interpreter cannot run.
  OptimisedKernel(std::string_view ptx, const Program& recorded, const ptx::Module& debugModule);

 private:
  friend class OptimisedLaunch;

  /// A variable of the optimised module that the kernel's code names.
  struct Variable {
    ptx::ModuleVariable own;
    std::optional<uint64_t> recordedAddress;  ///< Absent for a table that only the optimised build has.
  };

  Program program_;
  std::map<uint64_t, Variable> variables_;  ///< By the range of addresses that `program_` has for them.
};

/// A launch and its memory, just before it runs.
struct LaunchState {
  const Launch& launch;
  std::vector<Array>& buffers;
  MemoryImage& memory;
  std::vector<uint32_t> reachable;               ///< The indices of the buffers that it can reach, ascending.
  const std::atomic<bool>* cancelled = nullptr;  ///< If not null, another thread can set it to end the sampling.
};

/// The same launch with the optimised kernel. While it lives, the state's buffers include the kernel's own tables.
class OptimisedLaunch {
 public:
  OptimisedLaunch(const OptimisedKernel& kernel, const LaunchState& state);
  ~OptimisedLaunch();
  OptimisedLaunch(const OptimisedLaunch&) = delete;
  OptimisedLaunch& operator=(const OptimisedLaunch&) = delete;

  Launch launch;
  MemoryMap map;

 private:
  const LaunchState& state_;
  size_t ownBufferCount_;
};

}  // namespace warpwalk::estimate
