// Runs and times a kernel as the compiler built it, with no instrumentation.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>

#include "base/error.hpp"
#include "gpu/gpu_device.hpp"

namespace warpwalk::gpu {
namespace {

// Runs are repeated until they have taken this long together, or until there are as many as were asked for.
constexpr double kWarmUpMilliseconds = 30;
constexpr double kTimedMilliseconds = 200;
/// Even a slow kernel is timed this often, unless fewer runs were asked for.
constexpr uint32_t kFewestTimedRuns = 3;

/// Discards standard output for as long as it lives. The driver writes a kernel's printf there, and the user is shown
/// the recording's copy of that text instead.
class MutedOutput {
 public:
  MutedOutput() : saved_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    redirect(nowhere);
  }
  ~MutedOutput() { redirect(saved_); }
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;

 private:
  /// Makes the descriptor standard output, and closes it.
  static void redirect(int descriptor) {
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
    close(descriptor);
  }

  int saved_;
};

/// A launch's buffers on the GPU, at real addresses, which an uninstrumented kernel needs.
class PlainMemory {
 public:
  /// Allocates the buffers, and uploads their contents.
  PlainMemory(Driver& driver, const LoadedModule& module, const PlainKernel& kernel, MemoryImage& memory)
      : driver_(driver), memory_(memory) {
    for (size_t i = 0; i < kernel.buffers.size(); ++i) {
      const Array& buffer = kernel.buffers[i];
      const bool isVariable = i < kernel.symbols.size();
      // A variable that holds addresses keeps the real ones that the driver gave it.
      const bool holdsAddresses = std::ranges::count(buffer.element.fields, Scalar::Pointer, &Field::type) != 0;

      CUdeviceptr address = 0;
      if (!isVariable) {
        address = allocations_.emplace_back(driver, buffer.bytes).address();
      } else if (!buffer.hidden && !holdsAddresses) {
        address = module.variable(kernel.symbols[i]);
      }
      addresses_.push_back(address);
      if (address != 0) driver.upload(address, memory[i].bytes.data(), buffer.bytes);
    }
  }

  /// Returns the launch's arguments, with each pointer changed to the real address.
  [[nodiscard]] Bytes argumentsOf(const Launch& launch) const {
    Bytes arguments = launch.arguments;
    for (const Parameter& parameter : launch.program.parameters) {
      const uint64_t address = launch.argument(parameter).bits;
      if (parameter.type != Scalar::Pointer || arrayIndexOf(address) >= addresses_.size()) continue;
      const CUdeviceptr real = addresses_[arrayIndexOf(address)] + offsetOf(address);
      std::memcpy(&arguments[parameter.offset], &real, sizeof(real));
    }
    return arguments;
  }

  /// Saves a buffer's contents on the GPU, for `restoreCopies`.
  void keepCopyOf(size_t buffer) {
    const size_t bytes = memory_[buffer].bytes.size();
    if (addresses_[buffer] == 0 || bytes == 0) return;
    const DeviceBuffer& copy = copies_.try_emplace(buffer, driver_, bytes).first->second;
    driver_.copy(copy.address(), addresses_[buffer], bytes);
  }

  void restoreCopies() {
    for (const auto& [buffer, copy] : copies_) driver_.copy(addresses_[buffer], copy.address(), copy.size());
  }

  void download() {
    for (size_t i = 0; i < addresses_.size(); ++i) {
      if (addresses_[i] != 0) driver_.download(memory_[i].bytes.data(), addresses_[i], memory_[i].bytes.size());
    }
  }

 private:
  Driver& driver_;
  MemoryImage& memory_;
  std::deque<DeviceBuffer> allocations_;
  std::vector<CUdeviceptr> addresses_;     ///< One for each buffer. It is 0 for a variable that is left alone.
  std::map<size_t, DeviceBuffer> copies_;  ///< The saved contents, by buffer.
};

}  // namespace

std::vector<double> GpuDevice::runPlain(const PlainKernel& kernel, MemoryImage& memory, const Repeats& repeats) {
  const LoadedModule& module = load(kernel.ptx);
  const Launch& launch = kernel.launch;
  PlainMemory onDevice(driver_, module, kernel, memory);
  for (size_t i = 0; i < memory.size(); ++i) {
    if (repeats.restored.empty() || repeats.restored[i]) onDevice.keepCopyOf(i);
  }

  const MutedOutput muted;
  // Runs the kernel at least `fewest` times, and then for as long as the time and the count allow.
  const auto runFor = [&](uint32_t fewest, double millisecondsLeft) {
    std::vector<double> times;
    while (times.size() < fewest || (times.size() < repeats.most && millisecondsLeft > 0)) {
      onDevice.restoreCopies();
      // An uninstrumented kernel cannot show progress, so it gets only the driver's timeout.
      // The untouched kernel logs nothing, so it counts as having begun and never shows any progress.
      const auto time = driver_.launch(
          module.function(launch.program.symbol), launch.grid, launch.block, launch.sharedBytes,
          onDevice.argumentsOf(launch), [] { return 1; }, launch.cooperative, repeats.inARow);
      if (!time) fail("it did not end within five seconds");
      times.push_back(*time);
      millisecondsLeft -= *time * repeats.inARow;
    }
    return times;
  };

  // The first run pays for loading the code, and the next few bring the GPU's clocks up.
  runFor(1, kWarmUpMilliseconds);
  std::vector<double> times = runFor(std::min(repeats.most, kFewestTimedRuns), kTimedMilliseconds);
  onDevice.download();
  return times;
}

}  // namespace warpwalk::gpu
