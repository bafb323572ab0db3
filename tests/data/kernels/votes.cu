__global__ void votes(const int* in, unsigned* out) {
  int t = threadIdx.x, v = in[t];
  unsigned* mine = out + t * 10;
  unsigned odd = __ballot_sync(~0u, v % 2);
  mine[0] = odd;
  mine[1] = __any_sync(~0u, v == 9) + 2 * __all_sync(~0u, v > 0) + 4 * __uni_sync(~0u, v > 4);
  mine[2] = __match_any_sync(~0u, v);
  mine[3] = __shfl_xor_sync(~0u, v, 5, 8);
  mine[4] = __shfl_up_sync(~0u, v, 3, 16);
  mine[5] = __shfl_sync(~0u, v, v, 4);
  // Each half of a divergent warp has its own collective.
  if (v % 2) {
    mine[6] = __shfl_sync(odd, v, __ffs(odd) - 1);
  } else {
    mine[6] = __ballot_sync(~odd, v > 4);
  }
  __syncwarp();
  mine[7] = __syncthreads_count(v > 4);
  mine[8] = __syncthreads_and(v > 0) + 2 * __syncthreads_or(v > 100);
  int same;
  mine[9] = __match_all_sync(~0u, t / 32, &same) + same;
}
