// Streams, events, callbacks, host threads, and when a kernel's printf arrives.
#include <cstdio>
#include <thread>

__global__ void say(char* word, int number) {
  word[0] = 'j';
  printf("device %s %d\n", word, number);
  word[0] = 'c';
}
__global__ void sayNumber(int number) { printf("device %d\n", number); }
__global__ void spell(int count) {
  __shared__ char shared[3];
  char own[] = "own";
  for (int i = 0; i < 3; ++i) shared[i] = i < 2 ? own[i] + 1 : 0;
  for (int i = 0; i < count; ++i) printf(i + 1 < count ? "%s, " : "%4s.\n", i == 0 ? own : shared);
  unsigned lanes;
  asm("vote.ballot.sync.b32 %0, 1, -1;" : "=r"(lanes));
  printf("%5.2f %c %lld %#x %e %hd %zu %% %d\n", 1.5f, 'a', -5LL, lanes, 1e10, short{-2}, sizeof(own), __isGlobal(own));
}
__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

void CUDART_CB report(void* value) { printf("callback %d\n", *static_cast<int*>(value)); }
void CUDART_CB reportStatus(cudaStream_t, cudaError_t status, void* value) {
  printf("callback %d %d\n", status, *static_cast<int*>(value));
}

int main() {
  char* word;
  cudaMalloc(&word, 6);
  cudaMemcpy(word, "hello", 6, cudaMemcpyHostToDevice);
  say<<<1, 1>>>(word, 1);
  printf("host, before the kernel's text\n");
  cudaDeviceSynchronize();
  sayNumber<<<1, 1>>>(2);
  spell<<<1, 1>>>(2);
  printf("host, again before it\n");
  char copy[6];
  cudaMemcpy(copy, word, 6, cudaMemcpyDeviceToHost);
  printf("host, after a copy\n");

  int *host, *values;
  cudaStream_t streams[2];
  cudaEvent_t start, stop;
  cudaMallocHost(&host, 8 * sizeof(int));
  cudaStreamCreate(&streams[0]);
  cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking);
  cudaEventCreate(&start), cudaEventCreate(&stop);
  cudaEventRecord(start, streams[0]);
  cudaMallocAsync(&values, 8 * sizeof(int), streams[0]);
  cudaMemsetAsync(values, 0, 8 * sizeof(int), streams[0]);
  for (int i = 0; i < 50; ++i) add<<<1, 8, 0, streams[0]>>>(values, i);
  cudaEventRecord(stop, streams[0]);
  cudaStreamWaitEvent(streams[1], stop);
  int amount = 5;
  void* arguments[] = {&values, &amount};
  cudaLaunchKernel(add, 1, 4, arguments, 0, streams[1]);
  cudaMemcpyAsync(host, values, 8 * sizeof(int), cudaMemcpyDeviceToHost, streams[1]);
  cudaLaunchHostFunc(streams[1], report, host);
  cudaStreamAddCallback(streams[1], reportStatus, host + 7, 0);
  cudaFreeAsync(values, streams[1]);
  cudaStreamSynchronize(streams[1]);
  float milliseconds = -1;
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("took time: %d, %s\n", milliseconds > 0, cudaGetErrorName(cudaStreamQuery(streams[1])));

  std::thread([] {
    cudaSetDevice(99);
    printf("one thread: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
  }).join();
  printf("another: %s\n", cudaGetErrorName(cudaGetLastError()));

  int blocks = 0, fewest = 0, threads = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 1024, 0);
  cudaOccupancyMaxPotentialBlockSize(&fewest, &threads, add);
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("full: %d, best block %d, warp %d\n", blocks == device.maxThreadsPerMultiProcessor / 1024, threads,
         device.warpSize);
}
