#include "gpu/driver.hpp"

#include <dlfcn.h>

#include <array>
#include <chrono>
#include <thread>
#include <utility>

#include <algorithm>
#include "base/error.hpp"
#include "gpu/hang_watch.hpp"

namespace warpwalk::gpu {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr uint32_t kOldestCapability = 75;

/// A kernel is polled without a pause for this long, so that a short one is not held up by a sleep.
constexpr auto kBusyWait = 20ms;
constexpr auto kBetweenPolls = 2ms;

/// Returns "12.4" for the driver's number 12040.
std::string versionText(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace

bool isSticky(CUresult error) {
  // Other errors of a launch, such as too few registers for its blocks, only refuse that launch.
  constexpr std::array kSticky{CUDA_ERROR_ECC_UNCORRECTABLE,    CUDA_ERROR_CONTAINED,
                               CUDA_ERROR_ILLEGAL_ADDRESS,      CUDA_ERROR_LAUNCH_TIMEOUT,
                               CUDA_ERROR_CONTEXT_IS_DESTROYED, CUDA_ERROR_ASSERT,
                               CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                               CUDA_ERROR_MISALIGNED_ADDRESS,   CUDA_ERROR_INVALID_ADDRESS_SPACE,
                               CUDA_ERROR_INVALID_PC,           CUDA_ERROR_LAUNCH_FAILED,
                               CUDA_ERROR_TENSOR_MEMORY_LEAK,   CUDA_ERROR_MPS_CLIENT_TERMINATED,
                               CUDA_ERROR_EXTERNAL_DEVICE,      CUDA_ERROR_UNKNOWN};
  return std::ranges::count(kSticky, error) != 0;
}

Driver::Driver(const PtxSource& compiler) {
  loadFunctions(compiler);
  check(api_.cuInit(0), "start");
  CUdevice device = 0;
  check(api_.cuDeviceGet(&device, 0), "start");

  card_ = describe(device);
  if (card_.capability < kOldestCapability) {
    fail("the {} has compute capability {}.{}, and CUDA 13 needs 7.5", card_.name, card_.capability / 10,
         card_.capability % 10);
  }

  CUcontext context = nullptr;
  check(api_.cuDevicePrimaryCtxRetain(&context, device), "make a context");
  check(api_.cuCtxSetCurrent(context), "make a context");
  for (CUstream* stream : {&kernels_, &copies_}) {
    check(api_.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING), "make a stream");
  }
  for (CUevent* event : {&started_, &ended_}) check(api_.cuEventCreate(event, CU_EVENT_DEFAULT), "make an event");
}

void Driver::loadFunctions(const PtxSource& compiler) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) fail("no NVIDIA driver is installed");

  bool complete = true;
  // cuda.h defines names as macros for their current versions, such as cuMemAlloc_v2. Quoting in a second macro lets a
  // name be expanded first.
#define WARPWALK_QUOTE(name) #name
#define WARPWALK_LOAD(name)                                                                \
  api_.name = reinterpret_cast<decltype(api_.name)>(dlsym(library, WARPWALK_QUOTE(name))); \
  complete = complete && api_.name != nullptr;
  WARPWALK_DRIVER_FUNCTIONS(WARPWALK_LOAD)
#undef WARPWALK_LOAD
#undef WARPWALK_QUOTE

  int version = 0;
  if (api_.cuDriverGetVersion != nullptr) api_.cuDriverGetVersion(&version);
  if (!complete || version < CUDA_VERSION) {
    fail("the NVIDIA driver supports CUDA {}, and warpwalk needs {}", versionText(version), versionText(CUDA_VERSION));
  }
  if (version < compiler.version) {
    fail("the NVIDIA driver supports CUDA {}, and the compiler is of CUDA {}. {}", versionText(version),
         versionText(compiler.version), compiler.remedy);
  }
}

Card Driver::describe(CUdevice device) const {
  std::array<char, 256> name{};
  api_.cuDeviceGetName(name.data(), static_cast<int>(name.size()), device);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    api_.cuDeviceGetAttribute(&value, which, device);
    return static_cast<uint32_t>(value);
  };

  return {name.data(),
          10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
          attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
          attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
          attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
          attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
          attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000,
          attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
          attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) >> 20};
}

void Driver::check(CUresult result, std::string_view doing) {
  if (result == CUDA_SUCCESS) return;

  broken_ = broken_ || isSticky(result);
  const char* text = "unknown error";
  api_.cuGetErrorString(result, &text);
  fail("the GPU could not {}: {}", doing, text != nullptr ? text : "unknown error");
}

uint64_t Driver::freeBytes() {
  size_t free = 0;
  size_t total = 0;
  check(api_.cuMemGetInfo(&free, &total), "report its memory");
  return free;
}

void Driver::upload(CUdeviceptr to, const void* from, size_t bytes) {
  if (bytes == 0) return;
  check(api_.cuMemcpyHtoDAsync(to, from, bytes, kernels_), "receive data");
  check(api_.cuStreamSynchronize(kernels_), "receive data");
}

void Driver::download(void* to, CUdeviceptr from, size_t bytes) {
  if (bytes == 0) return;
  check(api_.cuMemcpyDtoHAsync(to, from, bytes, copies_), "send data");
  check(api_.cuStreamSynchronize(copies_), "send data");
}

void Driver::copy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  check(api_.cuMemcpyDtoDAsync(to, from, bytes, kernels_), "copy data");
}

void Driver::waitForCopies() { check(api_.cuStreamSynchronize(kernels_), "copy data"); }

void Driver::clear(CUdeviceptr place, size_t bytes) {
  check(api_.cuMemsetD8Async(place, 0, bytes, kernels_), "clear memory");
}

uint64_t Driver::residentBlocks(CUfunction kernel, uint32_t threads, uint32_t sharedBytes) {
  check(api_.cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(sharedBytes)),
        "give the kernel its shared memory");
  int blocks = 0;
  check(api_.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(threads), sharedBytes),
        "work out the kernel's occupancy");
  return static_cast<uint64_t>(blocks) * card_.multiprocessors;
}

std::optional<double> Driver::launch(CUfunction kernel, Dim3 grid, Dim3 block, uint32_t sharedBytes, Bytes parameters,
                                     const std::function<uint64_t()>& progress, bool cooperative, uint32_t inARow) {
  // The driver takes all the parameters as one buffer.
  size_t size = parameters.size();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own markers
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, parameters.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                             CU_LAUNCH_PARAM_END};

  check(api_.cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(sharedBytes)),
        "give the kernel its shared memory");
  CUlaunchAttribute attribute{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
  attribute.value.cooperative = 1;
  const CUlaunchConfig config{grid.x,  grid.y,      grid.z,   block.x,    block.y,
                              block.z, sharedBytes, kernels_, &attribute, cooperative ? 1U : 0U};

  check(api_.cuEventRecord(started_, kernels_), "time the kernel");
  for (uint32_t i = 0; i < inARow; ++i) {
    check(api_.cuLaunchKernelEx(&config, kernel, nullptr, size == 0 ? nullptr : extra.data()), "launch the kernel");
  }
  check(api_.cuEventRecord(ended_, kernels_), "time the kernel");

  if (!waitForKernel(progress)) return std::nullopt;
  float milliseconds = 0;
  check(api_.cuEventElapsedTime(&milliseconds, started_, ended_), "time the kernel");
  return double{milliseconds} / inARow;
}

bool Driver::waitForKernel(const std::function<uint64_t()>& progress) {
  const auto start = Clock::now();
  auto latestPoll = start;
  HangWatch watch;

  CUresult state = api_.cuStreamQuery(kernels_);
  for (; state == CUDA_ERROR_NOT_READY; state = api_.cuStreamQuery(kernels_)) {
    if (Clock::now() - start < kBusyWait) continue;
    std::this_thread::sleep_for(kBetweenPolls);
    const uint64_t current = api_.cuEventQuery(started_) == CUDA_SUCCESS ? progress() : 0;
    const auto now = Clock::now();
    const HangWatch::State seen = watch.notePoll(now - std::exchange(latestPoll, now), current);
    broken_ = seen != HangWatch::State::Alive;
    if (seen == HangWatch::State::NeverBegan) {
      fail("the GPU did not begin the kernel within a minute, so other programs may be using it. Try --device cpu");
    }
    if (broken_) return false;
  }

  check(state, "run the kernel");
  check(api_.cuStreamSynchronize(kernels_), "run the kernel");
  return true;
}

DeviceBuffer::DeviceBuffer(Driver& driver, size_t bytes) : driver_(driver), size_(std::max<size_t>(bytes, 1)) {
  driver.check(driver.api_.cuMemAlloc(&address_, size_), fmt::format("allocate {} bytes", size_));
}

DeviceBuffer::~DeviceBuffer() {
  // Freeing waits for the GPU, so it would never return after a kernel has hung.
  if (!driver_.broken()) driver_.api_.cuMemFree(address_);
}

LoadedModule::LoadedModule(Driver& driver, std::string ptx) : driver_(driver), ptx_(std::move(ptx)) {
  // The driver compiles the PTX, and writes any error into this log.
  std::array<char, 2048> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};

  const CUresult result =
      driver.api_.cuModuleLoadDataEx(&module_, ptx_.c_str(), size32(options), options.data(), values.data());
  driver.check(result, log[0] == '\0' ? "load the kernel" : fmt::format("load the kernel ({})", log.data()));
}

LoadedModule::~LoadedModule() {
  if (!driver_.broken()) driver_.api_.cuModuleUnload(module_);
}

CUfunction LoadedModule::function(const std::string& symbol) const {
  CUfunction found = nullptr;
  driver_.check(driver_.api_.cuModuleGetFunction(&found, module_, symbol.c_str()), "find the kernel");
  return found;
}

CUdeviceptr LoadedModule::variable(const std::string& symbol) const {
  CUdeviceptr address = 0;
  return driver_.api_.cuModuleGetGlobal(&address, nullptr, module_, symbol.c_str()) == CUDA_SUCCESS ? address : 0;
}

}  // namespace warpwalk::gpu
