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

constexpr double kWarmUpMilliseconds = 30;
constexpr double kTimedMilliseconds = 200;

/// The driver writes a kernel's printf to standard output, where the recording's copy of that text belongs.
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
  static void redirect(int descriptor) {
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
    close(descriptor);
  }

  int saved_;
};

/// A launch's buffers in real allocations.
class PlainMemory {
 public:
  PlainMemory(Driver& driver, const LoadedModule& module, const PlainKernel& kernel, MemoryImage& memory)
      : driver_(driver), memory_(memory) {
    for (size_t i = 0; i < kernel.buffers.size(); ++i) {
      const Array& buffer = kernel.buffers[i];
      // A variable that holds addresses keeps the real ones that the driver gave it.
      const bool holdsAddresses = std::ranges::count(buffer.element.fields, Scalar::Pointer, &Field::type) != 0;
      addresses_.push_back(i >= kernel.symbols.size()        ? allocations_.emplace_back(driver, buffer.bytes).address()
                           : buffer.hidden || holdsAddresses ? 0
                                                             : module.variable(kernel.symbols[i]));
      if (addresses_[i] != 0) driver.upload(addresses_[i], memory[i].bytes.data(), buffer.bytes);
    }
  }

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

  void keepCopyOf(size_t buffer) {
    const size_t bytes = memory_[buffer].bytes.size();
    if (addresses_[buffer] == 0 || bytes == 0) return;
    driver_.copy(copies_.try_emplace(buffer, driver_, bytes).first->second.address(), addresses_[buffer], bytes);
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
  std::vector<CUdeviceptr> addresses_;
  std::map<size_t, DeviceBuffer> copies_;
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
  const auto runFor = [&](uint32_t fewest, uint32_t most, double milliseconds) {
    std::vector<double> times;
    while (times.size() < fewest || (times.size() < most && milliseconds > 0)) {
      onDevice.restoreCopies();
      const auto time = driver_.launch(module.function(launch.program.symbol), launch.grid, launch.block,
                                       launch.sharedBytes, onDevice.argumentsOf(launch), [] { return 0; });
      if (!time) fail("it did not end within five seconds");
      milliseconds -= times.emplace_back(*time);
    }
    return times;
  };
  // The first run pays for loading the code, and the next few bring the clocks up.
  runFor(1, repeats.most, kWarmUpMilliseconds);
  std::vector<double> times = runFor(std::min(repeats.most, 3U), repeats.most, kTimedMilliseconds);
  onDevice.download();
  return times;
}

}  // namespace warpwalk::gpu
