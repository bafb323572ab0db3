// The rates and the latencies of the card's memory and its L2 cache.
#pragma once

#include <numeric>
#include <random>
#include <vector>

#include "timing.cuh"

constexpr int kLineWords = 32;
constexpr int kSectorWords = 8;

/// Reads every `stride`th of `count` items, `passes` times over. The loads go past the L1 cache.
template <class T>
__global__ void readItems(T* items, unsigned count, unsigned stride, int passes) {
  unsigned bits = 0;
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 4
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count / stride; i += gridDim.x * blockDim.x) {
      const T item = __ldcg(&items[i * stride]);
      for (size_t word = 0; word < sizeof(T) / sizeof(int); ++word) bits |= reinterpret_cast<const int*>(&item)[word];
    }
  }
  if (bits != 0) items[0] = {};
}

template <class T>
__global__ void writeItems(T* items, unsigned count, unsigned stride, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 4
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count / stride; i += gridDim.x * blockDim.x) {
      __stcg(&items[i * stride], T{});
    }
  }
}

__global__ void copyItems(const int4* from, int4* to) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[i];
}

/// Follows a chain of indices, in which each load must wait for the one before. Each thread goes on where it last
/// stopped.
template <bool kUsesL1>
__global__ void followChain(const unsigned* next, unsigned* places, int passes) {
  unsigned at = places[threadIdx.x];
#pragma unroll 8
  for (int pass = 0; pass < passes; ++pass) at = kUsesL1 ? __ldca(&next[at]) : __ldcg(&next[at]);
  places[threadIdx.x] = at;
}

/// Returns the time of one load that waits for another, with both among `bytes` of memory. Each of the `lanes`
/// reads another line.
template <bool kUsesL1>
double latencyWithin(const Bench& bench, size_t bytes, int lanes, int passes) {
  std::vector<unsigned> order(bytes / sizeof(unsigned) / kLineWords);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  std::vector<unsigned> next(bytes / sizeof(unsigned));
  for (size_t i = 0; i < order.size(); ++i) next[order[i] * kLineWords] = order[(i + 1) % order.size()] * kLineWords;

  // The lanes' places follow the chain in memory, and begin far apart in it.
  unsigned* const places = bench.as<unsigned>() + next.size();
  for (int lane = 0; lane < lanes; ++lane) next.push_back(order[order.size() / lanes * lane] * kLineWords);
  check(cudaMemcpy(bench.memory, next.data(), next.size() * sizeof(unsigned), cudaMemcpyHostToDevice));

  const auto follow = [&](int loads) { followChain<kUsesL1><<<1, lanes>>>(bench.as<unsigned>(), places, loads); };
  const double latency = nanosecondsPerPass(follow, passes);
  bench.clear();
  return latency;
}

/// Reports the wait for one line, and what each doubling of the lines adds to it.
inline void reportLatency(const Bench& bench, const char* name, const char* spreadName, size_t bytes, int passes) {
  constexpr int kDoublings = 3;
  const double forOne = latencyWithin<false>(bench, bytes, 1, passes);
  report(name, forOne);
  report(spreadName, (latencyWithin<false>(bench, bytes, 1 << kDoublings, passes) - forOne) / kDoublings);
}

/// Returns the time for each item that `kernel` moves, when it goes over `bytes` of memory again and again.
template <class T>
double itemNs(const Bench& bench, void (*kernel)(T*, unsigned, unsigned, int), size_t bytes, unsigned stride,
              int blocks, int threads = 256) {
  const auto count = static_cast<unsigned>(bytes / sizeof(T));
  const int passes = bytes < 128 * kMiB ? 20 : 1;
  const auto run = [&](int times) { kernel<<<blocks, threads>>>(bench.as<T>(), count, stride, times); };
  return nanosecondsPerPass(run, passes) / (count / stride);
}

/// Copies one half of `bytes` to the other, again and again.
inline double copyNsPerByte(const Bench& bench, size_t bytes) {
  const auto blocks = static_cast<unsigned>(bytes / 2 / sizeof(int4) / 256);
  return nanosecondsOf([&] { copyItems<<<blocks, 256>>>(bench.as<int4>(), bench.as<int4>() + blocks * 256); }, 20) /
         bytes;
}

inline void measureMemory(const Bench& bench) {
  const int grid = bench.fullGrid();
  constexpr size_t kAll = Bench::kBytes;
  report("memoryReadGBs", sizeof(int4) / itemNs(bench, readItems<int4>, kAll, 1, grid));
  report("memoryCopyGBs", 1 / copyNsPerByte(bench, kAll));
  report("memoryLoneReadNs", itemNs(bench, readItems<int>, kAll, kLineWords, grid));
  report("memoryLoneWriteNs", itemNs(bench, writeItems<int>, kAll, kLineWords, grid));
  reportLatency(bench, "memoryLatencyNs", "memorySpreadNs", 512 * kMiB, 2000);
}

inline void measureL2(const Bench& bench) {
  const int grid = bench.fullGrid();
  const size_t cached = bench.card.l2CacheSize / 4;
  report("l2ReadGBs", sizeof(int4) / itemNs(bench, readItems<int4>, cached, 1, grid));
  report("l2WriteGBs", sizeof(int4) / itemNs(bench, writeItems<int4>, cached, 1, grid));
  report("l2LoneReadNs", itemNs(bench, readItems<int>, cached, kLineWords, grid));
  report("l2LoneWriteNs", itemNs(bench, writeItems<int>, cached, kLineWords + kSectorWords, grid));
  report("l2PartWriteNs", itemNs(bench, writeItems<int>, cached, kSectorWords, grid));
  reportLatency(bench, "l2LatencyNs", "l2SpreadNs", kMiB / 4, 8000);

  // Less fits than the cache's size, if its halves each keep a copy. Find where a copy is halfway to memory's rate.
  const double halfway = (copyNsPerByte(bench, 2 * cached) + copyNsPerByte(bench, Bench::kBytes)) / 2;
  size_t fits = 2 * cached;
  while (fits < 8 * cached && copyNsPerByte(bench, fits + kMiB) < halfway) fits += kMiB;
  report("l2UsableMiB", static_cast<double>(fits) / kMiB);

  // One multiprocessor alone.
  report("linkReadGBs", sizeof(int4) / itemNs(bench, readItems<int4>, kMiB, 1, 1, kLargestBlock));
  report("linkWriteGBs", sizeof(int4) / itemNs(bench, writeItems<int4>, kMiB, 1, 1, kLargestBlock));
  report("linkLoneReadNs", itemNs(bench, readItems<int>, 2 * kMiB, kLineWords, 1, kLargestBlock));
  report("linkLoneWriteNs", itemNs(bench, writeItems<int>, 2 * kMiB, kLineWords, 1, kLargestBlock));
}
