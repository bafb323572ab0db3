// The rates of atomic additions, with and without others that want the same place.
#pragma once

#include "memory.cuh"
#include "timing.cuh"

/// Lane i of each warp adds to the cell `i * stride`. The warps take `places` different starts, `spread` cells apart.
template <class T>
__global__ void addInGlobal(T* cells, int stride, int places, int spread, int passes) {
  const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / kWarp;
  for (int pass = 0; pass < passes; ++pass) {
    atomicAdd(&cells[(warp + pass) % places * spread + threadIdx.x % kWarp * stride], T(pass));
  }
}

/// All lanes of a warp add to one cell.
__global__ void addInShared(float* out, int passes) {
  __shared__ float cells[kLargestBlock];
  cells[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 8
  for (int pass = 0; pass < passes; ++pass) atomicAdd(&cells[threadIdx.x / kWarp * kWarp], static_cast<float>(pass));
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x];
}

inline void measureAtomics(const Bench& bench) {
  // This returns the time for one warp's addition.
  const auto inGlobal = [&](auto zero, int stride, int places, int spread) {
    const auto run = [&](int passes) {
      addInGlobal<<<bench.fullGrid(), 256>>>(bench.as<decltype(zero)>(), stride, places, spread, passes);
    };
    return nanosecondsPerPass(run, 8) / (bench.fullGrid() * 256 / kWarp);
  };
  report("sameFloatAtomicNs", inGlobal(0.F, 0, 1, 0) / kWarp);
  report("sameIntegerAtomicNs", inGlobal(0, 0, 1, 0) / kWarp);
  report("spreadAtomicNs", inGlobal(0, kSectorWords, 2048, kWarp * kSectorWords) / kWarp);

  const auto inShared = [&](int passes) { addInShared<<<1, kLargestBlock>>>(bench.as<float>(), passes); };
  report("sharedFloatAtomicNs", nanosecondsPerPass(inShared, 400) / kLargestBlock);
  bench.clear();
}
