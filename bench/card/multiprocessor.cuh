// The rates and the latencies within one multiprocessor: its arithmetic, its L1 cache and its shared memory.
#pragma once

#include <mma.h>

#include "memory.cuh"
#include "timing.cuh"

constexpr int kUnrolled = 32;

// Each of these is one instruction, which needs the result of the one before.

struct FloatStep {
  using Value = float;
  __device__ static float next(float x, float other) { return fmaf(x, other, x); }
};

struct DoubleStep {
  using Value = double;
  __device__ static double next(double x, double other) { return fma(x, other, x); }
};

struct IntegerStep {
  using Value = unsigned;
  __device__ static unsigned next(unsigned x, unsigned other) { return __funnelshift_l(x, other, x); }
};

struct SpecialStep {
  using Value = float;
  __device__ static float next(float x, float) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
};

struct ShuffleStep {
  using Value = int;
  __device__ static int next(int x, int) { return __shfl_sync(~0U, x, x); }
};

struct SharedStep {
  using Value = unsigned;
  /// Shared memory is all zero, so `x` stays the same, but the compiler cannot know that.
  __device__ static unsigned next(unsigned x, unsigned) {
    extern __shared__ char bytes[];
    return *reinterpret_cast<volatile unsigned*>(bytes + x);
  }
};

struct BarrierStep {
  using Value = int;
  __device__ static int next(int x, int) {
    __syncthreads();
    return x;
  }
};

/// Each thread makes `kChains` independent chains of steps. One chain shows the latency, and many show the rate.
template <class Step, int kChains>
__global__ void repeatStep(typename Step::Value* data, int passes) {
  extern __shared__ char bytes[];
  reinterpret_cast<unsigned*>(bytes)[threadIdx.x] = 0;
  __syncthreads();

  typename Step::Value values[kChains];
  for (int chain = 0; chain < kChains; ++chain) values[chain] = data[threadIdx.x + chain];
  const typename Step::Value other = data[0];
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll
    for (int i = 0; i < kUnrolled * kChains; ++i) values[i % kChains] = Step::next(values[i % kChains], other);
  }
  for (int chain = 0; chain < kChains; ++chain) data[kMiB + threadIdx.x + chain * kLargestBlock] = values[chain];
}

/// Returns the time for each step of one warp.
template <class Step, int kChains>
double stepNs(const Bench& bench, int threads) {
  const auto run = [&](int passes) {
    repeatStep<Step, kChains><<<1, threads, kLargestBlock * sizeof(int)>>>(bench.as<typename Step::Value>(), passes);
  };
  return nanosecondsPerPass(run, 200) / (kUnrolled * kChains * threads / kWarp);
}

template <class Step>
double rateNs(const Bench& bench) {
  return stepNs<Step, 4>(bench, kLargestBlock);
}

template <class Step>
double latencyNs(const Bench& bench) {
  return stepNs<Step, 1>(bench, kWarp);
}

/// Multiplies 16 x 16 matrices of halves on the tensor cores, into `kChains` accumulators.
template <int kChains>
__global__ void multiplyTiles(float* data, int passes) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kChains];
  wmma::load_matrix_sync(a, reinterpret_cast<half*>(data), 16);
  wmma::load_matrix_sync(b, reinterpret_cast<half*>(data) + 256, 16);
  for (int i = 0; i < kChains; ++i) wmma::load_matrix_sync(sums[i], data + 256 * i, 16, wmma::mem_row_major);

#pragma unroll 8
  for (int pass = 0; pass < passes; ++pass) {
    for (auto& sum : sums) wmma::mma_sync(sum, a, b, sum);
  }
  for (int i = 0; i < kChains; ++i) wmma::store_matrix_sync(data + 256 * i, sums[i], 16, wmma::mem_row_major);
}

/// Each lane reads a line of its own, in a bank of its own. All the lines stay in the L1 cache.
__global__ void readCachedLines(int* words, int passes) {
  int bits = 0;
  for (int pass = 0; pass < passes; ++pass) {
    // The compiler must not see that the addresses come round again.
    const int* first = words + threadIdx.x % kWarp * (kLineWords + 1) + (pass >> 20);
#pragma unroll
    for (int i = 0; i < 16; ++i) bits |= __ldca(first + i * kLineWords);
  }
  if (bits != 0) words[0] = 0;
}

/// Each pass is an addition, a comparison and a branch, which need each other.
__global__ void countUp(int* out, int passes) {
  int value = threadIdx.x;
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass) value = value * value + pass;
  out[kMiB] = value;
}

inline void measureMultiprocessor(const Bench& bench) {
  report("floatNs", rateNs<FloatStep>(bench));
  report("integerNs", rateNs<IntegerStep>(bench));
  report("doubleNs", rateNs<DoubleStep>(bench));
  report("specialNs", rateNs<SpecialStep>(bench));

  const double arithmeticNs = latencyNs<FloatStep>(bench);
  const double loopNs = nanosecondsPerPass([&](int passes) { countUp<<<1, kWarp>>>(bench.as<int>(), passes); }, 10'000);
  report("arithmeticLatencyNs", arithmeticNs);
  report("branchLatencyNs", loopNs - 2 * arithmeticNs);
  report("doubleLatencyNs", latencyNs<DoubleStep>(bench));
  report("specialLatencyNs", latencyNs<SpecialStep>(bench));
  report("shuffleLatencyNs", latencyNs<ShuffleStep>(bench));

  // A barrier takes longer with each warp that comes to it.
  constexpr int kMostWarps = kLargestBlock / kWarp;
  const double aloneNs = latencyNs<BarrierStep>(bench);
  const double perWarpNs = (rateNs<BarrierStep>(bench) * kMostWarps - aloneNs) / (kMostWarps - 1);
  report("barrierNs", perWarpNs);
  report("barrierLatencyNs", aloneNs - perWarpNs);

  constexpr int kTileFlops = 2 * 16 * 16 * 16;
  constexpr int kWarps = 16;
  float* const data = bench.as<float>();
  const auto manyProducts = [&](int passes) { multiplyTiles<4><<<1, kWarps * kWarp>>>(data, passes); };
  report("tensorGflops", kTileFlops * 4 * kWarps / nanosecondsPerPass(manyProducts, 2000));
  report("tensorLatencyNs",
         nanosecondsPerPass([&](int passes) { multiplyTiles<1><<<1, kWarp>>>(data, passes); }, 4000));

  bench.clear();
  report("wavefrontNs", rateNs<SharedStep>(bench));
  report("sharedLatencyNs", latencyNs<SharedStep>(bench));
  const auto readLines = [&](int passes) { readCachedLines<<<1, kLargestBlock>>>(bench.as<int>(), passes); };
  report("l1LineNs", nanosecondsPerPass(readLines, 200) / (16 * kLargestBlock));
  report("l1LatencyNs", latencyWithin<true>(bench, 8 << 10, 1, 20'000));
}
