#pragma once

#include <span>
#include <string>
#include <vector>

#include "trace/device/device.hpp"

namespace warpwalk {

/// A launch of an uninstrumented kernel, from PTX that was compiled with the usual optimisation.
struct PlainKernel {
  std::string ptx;
  const Launch& launch;
  std::span<const Array> buffers;
  /// The PTX names of the module's own variables, which are the first buffers.
  std::vector<std::string> symbols;
};

/// How to repeat a kernel in order to time it.
struct Repeats {
  uint32_t most = 1;           ///< The most timed runs after the warm-up. A slow kernel gets fewer.
  std::vector<bool> restored;  ///< For each buffer, whether to restore it before each run. Empty restores all.
  /// The launches of one run, which follow each other with nothing restored. The run's time is their mean.
  uint32_t inARow = 1;
};

/// A Device that is a real card, and so can also run a kernel with no instrumentation and time it.
class Gpu : public Device {
 public:
  [[nodiscard]] virtual const Card& card() const = 0;
  /// The card's architecture, such as "sm_90".
  [[nodiscard]] virtual std::string target() const = 0;
  /// Whether a fault or a hung kernel has spoilt the context. Only a new process can use the GPU then.
  [[nodiscard]] virtual bool broken() const = 0;

  /// Has the driver build the instrumented kernel ahead of its run. The driver keeps what it builds in a cache on disk.
  virtual void preload(const Program& program) = 0;
  /// Has the driver build uninstrumented PTX ahead of its run.
  virtual void preload(const std::string& ptx) = 0;

  /// Returns the time of each run, in milliseconds. Throws an Error if the kernel fails or does not end.
  virtual std::vector<double> runPlain(const PlainKernel& kernel, MemoryImage& memory, const Repeats& repeats) = 0;
};

}  // namespace warpwalk
