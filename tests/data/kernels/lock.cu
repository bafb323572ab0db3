__device__ int taken;

// The lanes of one warp wait for each other here, which needs them to be scheduled independently.
__global__ void locked(volatile int* count) {
  while (atomicCAS(&taken, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(&taken, 0);
}
