// What it costs to launch a kernel, to start its blocks, and to copy to and from the host.
#pragma once

#include <vector>

#include "timing.cuh"

__global__ void doNothing() {}

__global__ void storeOnce(int* out) { out[(blockIdx.x * blockDim.x + threadIdx.x) % kMiB] = 0; }

__global__ void spinFor(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

inline void measureLaunches(const Bench& bench) {
  report("launchNs", nanosecondsOf([] { doNothing<<<1, kWarp>>>(); }, 200));

  // Behind a kernel that is long enough, the host is ahead, and only the card's own gap between two kernels is left.
  constexpr int kCycles = 40'000;
  const double once = nanosecondsOf([] { spinFor<<<1, kWarp>>>(kCycles); }, 100);
  const double twice = nanosecondsOf([] { spinFor<<<1, kWarp>>>(2 * kCycles); }, 100);
  report("launchGapNs", 2 * once - twice);
  report("cycleNs", (twice - once) / kCycles);

  const int multiprocessors = bench.card.multiProcessorCount;
  report("blockStartNs", nanosecondsPerPass([](int blocks) { doNothing<<<blocks, kWarp>>>(); }, 1 << 18));

  // A block that takes all the shared memory has its multiprocessor to itself, so the next must wait for its end.
  const size_t allShared = bench.card.sharedMemPerBlockOptin;
  check(cudaFuncSetAttribute(storeOnce, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(allShared)));
  const auto turnover = [&](int threads) {
    return nanosecondsPerPass(
        [&](int waves) { storeOnce<<<waves * multiprocessors, threads, allShared>>>(bench.as<int>()); }, 500);
  };
  const double smallest = turnover(kWarp);
  report("blockTurnoverNs", smallest);
  report("warpStartNs", (turnover(kLargestBlock) - smallest) / (kLargestBlock / kWarp - 1));
}

inline void measureCopies(const Bench& bench) {
  constexpr size_t kCopyBytes = 64 * kMiB;
  std::vector<char> pageable(kCopyBytes);
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, kCopyBytes));

  const auto copyNs = [](void* to, const void* from, size_t bytes) {
    return nanosecondsOf([&] { check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); });
  };
  report("copyStartNs", copyNs(pinned, bench.memory, sizeof(int)));
  report("pinnedUploadGBs", kCopyBytes / copyNs(bench.memory, pinned, kCopyBytes));
  report("pinnedDownloadGBs", kCopyBytes / copyNs(pinned, bench.memory, kCopyBytes));
  report("pageableUploadGBs", kCopyBytes / copyNs(bench.memory, pageable.data(), kCopyBytes));
  report("pageableDownloadGBs", kCopyBytes / copyNs(pageable.data(), bench.memory, kCopyBytes));
  check(cudaFreeHost(pinned));
}
