// What all the benchmarks of a card share.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int kWarp = 32;
constexpr int kLargestBlock = 1024;
constexpr size_t kMiB = 1 << 20;

inline void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "The GPU reports: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

/// The card, and memory on it that is far larger than its caches.
struct Bench {
  static constexpr size_t kBytes = 1024 * kMiB;

  Bench() {
    check(cudaGetDeviceProperties(&card, 0));
    check(cudaMalloc(&memory, kBytes));
    clear();
  }

  void clear() const { check(cudaMemset(memory, 0, kBytes)); }
  /// The blocks of 256 threads that the whole card holds at once.
  int fullGrid() const { return card.multiProcessorCount * card.maxThreadsPerMultiProcessor / 256; }
  template <class T>
  T* as() const {
    return static_cast<T*>(memory);
  }

  cudaDeviceProp card{};
  void* memory = nullptr;
};

/// Returns the nanoseconds of one `work()`: the mean of `inARow`, in the best of three rounds after a warm-up.
template <class Work>
double nanosecondsOf(Work work, int inARow = 5) {
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  work();

  double best = 1e30;
  for (int round = 0; round < 3; ++round) {
    check(cudaEventRecord(start));
    for (int i = 0; i < inARow; ++i) work();
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaGetLastError());

    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    best = std::min(best, milliseconds * 1e6 / inARow);
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  return best;
}

/// Returns the nanoseconds that one more pass adds to `work(passes)`. The cost of launching drops out.
template <class Work>
double nanosecondsPerPass(Work work, int passes) {
  return (nanosecondsOf([&] { work(2 * passes); }) - nanosecondsOf([&] { work(passes); })) / passes;
}

/// Prints one more member of the JSON object.
inline void report(const char* name, double value) { std::printf(",\n  \"%s\": %.4g", name, value); }
