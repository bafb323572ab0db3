#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <deque>

#include "gpu/gpu_device.hpp"

namespace warpwalk::gpu {
namespace {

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

}  // namespace

std::optional<double> GpuDevice::runPlain(const std::string& ptx, const Launch& launch, std::span<const Array> buffers,
                                          const std::vector<std::string>& symbols, MemoryImage& memory) {
  const LoadedModule& module = load(ptx);
  std::deque<DeviceBuffer> allocations;
  std::vector<CUdeviceptr> addresses;
  for (size_t i = 0; i < buffers.size(); ++i) {
    // A variable that holds addresses keeps the real ones that the driver gave it.
    const bool holdsAddresses = std::ranges::count(buffers[i].element.fields, Scalar::Pointer, &Field::type) != 0;
    addresses.push_back(i >= symbols.size() ? allocations.emplace_back(driver_, buffers[i].bytes).address()
                        : buffers[i].hidden || holdsAddresses ? 0
                                                              : module.variable(symbols[i]));
  }
  Bytes arguments = launch.arguments;
  for (const Parameter& parameter : launch.program.parameters) {
    const uint64_t address = launch.argument(parameter).bits;
    if (parameter.type != Scalar::Pointer || arrayIndexOf(address) >= addresses.size()) continue;
    const CUdeviceptr real = addresses[arrayIndexOf(address)] + offsetOf(address);
    std::memcpy(&arguments[parameter.offset], &real, sizeof(real));
  }

  const MutedOutput muted;
  // The first run pays for loading the code, so the second is the one that counts.
  std::optional<double> milliseconds = 0;
  for (int run = 0; run < 2 && milliseconds; ++run) {
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (addresses[i] != 0) driver_.upload(addresses[i], memory[i].bytes.data(), buffers[i].bytes);
    }
    milliseconds = driver_.launch(module.function(launch.program.symbol), launch.grid, launch.block, launch.sharedBytes,
                                  arguments, [] { return 0; });
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (addresses[i] != 0) driver_.download(memory[i].bytes.data(), addresses[i], buffers[i].bytes);
  }
  return milliseconds;
}

}  // namespace warpwalk::gpu
