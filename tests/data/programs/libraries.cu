// Cooperative groups, CUB, half precision, calls through pointers, and warps that wait for each other.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

namespace cg = cooperative_groups;

__global__ void groups(int* out) {
  __shared__ cg::block_tile_memory<128> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
  const int rank = block.thread_rank();
  int value = cg::reduce(cg::tiled_partition<64>(block), rank, cg::plus<int>());
  value += cg::inclusive_scan(cg::tiled_partition<8>(block), rank);
  value += cg::labeled_partition(cg::tiled_partition<32>(block), rank % 3).size();
  value += cg::binary_partition(cg::tiled_partition<32>(block), rank % 5 == 0).shfl(rank, 1);
  out[rank] = value;
}

__global__ void primitives(int* out) {
  using Sum = cub::BlockReduce<int, 128>;
  using Scan = cub::BlockScan<int, 128>;
  using Sort = cub::BlockRadixSort<int, 128, 2>;
  __shared__ union {
    Sum::TempStorage sum;
    Scan::TempStorage scan;
    Sort::TempStorage sort;
  } storage;
  __shared__ cub::WarpReduce<float>::TempStorage warpSums[4];
  __shared__ cub::WarpScan<int>::TempStorage warpScans[4];
  const int t = threadIdx.x;
  int keys[2] = {t * 37 % 101, t * 53 % 97 - 40};
  Sort(storage.sort).Sort(keys);
  __syncthreads();
  int before = 0, inWarp = 0;
  Scan(storage.scan).ExclusiveSum(keys[0], before);
  __syncthreads();
  const int sum = Sum(storage.sum).Sum(keys);
  const float warpSum = cub::WarpReduce<float>(warpSums[t / 32]).Sum(0.5f * t);
  cub::WarpScan<int>(warpScans[t / 32]).InclusiveSum(keys[1], inWarp);
  out[t] = before + inWarp + (t == 0 ? sum : 0) + (t % 32 == 0 ? int(warpSum) : 0);
}

__global__ void halves(int* out) {
  __shared__ __half2 sum;
  if (threadIdx.x == 0) sum = __float2half2_rn(0);
  __syncthreads();
  const __half2 x = __floats2half2_rn(threadIdx.x * 0.25f, -1.5f);
  atomicAdd(&sum, __hgt2(x, __float2half2_rn(3)));
  __syncthreads();
  const __half2 y = __hfma2(x, __habs2(x), __lowhigh2highlow(sum));
  out[threadIdx.x] = __half2int_rn(__low2half(y) - __high2half(y)) + __vsadu4(threadIdx.x, 0x01020304) +
                     __fns(0xf0f0f0f0, 0, threadIdx.x % 8 + 1) + __dp2a_lo(threadIdx.x, 0x0302u, 1u);
}

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Shape {
  __device__ int area(int side) const override { return side * side / 2; }
};
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;

__global__ void pointers(int* out, int (*function)(int)) {
  const Square square;
  const Triangle triangle;
  const Shape* shape = threadIdx.x % 2 == 0 ? static_cast<const Shape*>(&square) : &triangle;
  const __int128 wide = (static_cast<__int128>(threadIdx.x) << 70) * 3 / 7;
  out[threadIdx.x] = function(shape->area(threadIdx.x)) + static_cast<int>(wide >> 60);
}

// Each thread waits for the one after it, in its own warp and in the next.
__global__ void relay(int* out) {
  __shared__ int turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  while (atomicAdd(&turn, 0) != threadIdx.x) __nanosleep(20);
  out[threadIdx.x] = atomicSub(&turn, 1);
}

void print(const char* name, const int* out) {
  cudaDeviceSynchronize();
  unsigned hash = 0;
  for (int i = 0; i < 128; ++i) hash = hash * 31 + out[i];
  printf("%s: %d %d %d %08x %s\n", name, out[0], out[77], out[127], hash, cudaGetErrorName(cudaGetLastError()));
}

int main() {
  int* out;
  int (*function)(int);
  cudaMallocManaged(&out, 128 * sizeof(int));
  cudaMemcpyFromSymbol(&function, chosen, sizeof(function));
  groups<<<1, 128>>>(out), print("groups", out);
  primitives<<<1, 128>>>(out), print("primitives", out);
  halves<<<1, 128>>>(out), print("halves", out);
  pointers<<<1, 128>>>(out, function), print("pointers", out);
  relay<<<1, 128>>>(out), print("relay", out);
}
