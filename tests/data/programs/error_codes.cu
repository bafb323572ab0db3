// What the runtime answers to calls that are wrong, or at the edge of being so.
#include <cstdio>
#include <cstdlib>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) \
  __VA_ARGS__;      \
  show(#__VA_ARGS__, cudaPeekAtLastError())

void show(const char* call, cudaError_t error) {
  printf("%s: %s, then %s\n", call, cudaGetErrorName(error), cudaGetErrorName(cudaGetLastError()));
}

__device__ int table[4];
__constant__ int limit;
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void withTile(int* out) {
  __shared__ int tile[256];
  tile[threadIdx.x] = 1;
  *out = tile[0];
}

void allocations() {
  int host[4];
  int *p = host, *q = host;
  size_t pitch = 0;
  SHOW(cudaMalloc(&p, 0));
  printf("null: %d\n", p == nullptr);
  SHOW(cudaMalloc(&q, size_t{1} << 50));
  SHOW(cudaMalloc(&q, size_t(-4)));
  SHOW(cudaMalloc(nullptr, 4));
  SHOW(cudaMallocHost(&p, 0));
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 4, 0));
  SHOW(cudaMallocPitch(&p, &pitch, 148, 3));
  printf("pitch: %zu\n", pitch);
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaFree(p + 1));
  SHOW(cudaFreeHost(p));
  SHOW(cudaFree(p));
  SHOW(cudaFree(p));
  SHOW(cudaMallocHost(&p, 16));
  SHOW(cudaFree(p));
  SHOW(cudaHostRegister(p, 16, 0));
  SHOW(cudaFreeHost(p));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeHost(host));
  SHOW(cudaHostGetDevicePointer(&q, host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, 0, 0));
  SHOW(cudaHostRegister(host, 16, 0));
  SHOW(cudaHostRegister(host, 16, 0));
  SHOW(cudaHostUnregister(host));
}

void copies() {
  int host[16] = {}, other[16] = {};
  int *device, *second, *managed, *pinned, *freed;
  cudaMalloc(&device, 16), cudaMalloc(&second, 16), cudaMallocManaged(&managed, 16), cudaMallocHost(&pinned, 16);
  const struct {
    const char* name;
    int *to, *from;
  } places[] = {{"host", host, other},
                {"device", device, second},
                {"managed", managed, managed + 2},
                {"pinned", pinned, pinned + 2}};
  for (const auto& to : places) {
    for (const auto& from : places) {
      printf("%s from %s:", to.name, from.name);
      for (int kind = 0; kind < 6; ++kind) printf(" %d", cudaMemcpy(to.to, from.from, 8, cudaMemcpyKind(kind)));
      printf("\n");
    }
  }
  cudaGetLastError();
  SHOW(cudaMemcpy(device, host, 17, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 1, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(managed, host, 17, cudaMemcpyDefault));
  SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  cudaMalloc(&freed, 1 << 24), cudaFree(freed);
  SHOW(cudaMemcpy(freed, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device, 0, 17));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(pinned, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpyToSymbol(table, host, 17));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(host, other, 4));
  SHOW(cudaMemcpyToSymbol("limit", host, 4));
  SHOW(cudaMemcpyToSymbol(limit, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, limit, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(table, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemPrefetchAsync(managed, 16, {cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaMemPrefetchAsync(device, 16, {cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaMemAdvise(managed, 16, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
  SHOW(cudaMemAdvise(device, 16, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
  for (const auto& place : places) {
    cudaPointerAttributes attributes;
    const cudaError_t error = cudaPointerGetAttributes(&attributes, place.to);
    printf("%s: %d, type %d, device %d\n", place.name, error, attributes.type, attributes.device);
  }
}

void launches() {
  int* out;
  cudaMalloc(&out, 4);
  LAUNCH(nothing<<<0, 1>>>());
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(nothing<<<1, 1025>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(bounded<<<1, 65>>>());
  LAUNCH(nothing<<<1, 1, 49152>>>());
  LAUNCH(nothing<<<1, 1, 49153>>>());
  LAUNCH(nothing<<<1, 1, size_t{1} << 32>>>());
  LAUNCH(withTile<<<1, 1, 48129>>>(out));
  SHOW(cudaFuncSetAttribute(withTile, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(withTile, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  LAUNCH(withTile<<<1, 1, 60000>>>(out));
  LAUNCH(withTile<<<1, 1, 60001>>>(out));
  SHOW(cudaLaunchKernel(reinterpret_cast<const void*>(&show), 1, 1, nullptr));
  cudaFuncAttributes attributes;
  SHOW(cudaFuncGetAttributes(&attributes, withTile));
  printf("shared: %zu and %d\n", attributes.sharedSizeBytes, attributes.maxDynamicSharedSizeBytes);
  SHOW(cudaFuncGetAttributes(&attributes, bounded));
  printf("threads: %d\n", attributes.maxThreadsPerBlock);

  // A later success does not clear the last error.
  nothing<<<0, 1>>>();
  nothing<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}

void handles() {
  cudaEvent_t first, second, untimed;
  cudaEventCreate(&first), cudaEventCreate(&second), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  float milliseconds = 0;
  int number = 0;
  cudaDeviceProp properties;
  SHOW(cudaEventQuery(first));
  SHOW(cudaEventSynchronize(first));
  SHOW(cudaEventElapsedTime(&milliseconds, first, second));
  cudaEventRecord(first), cudaEventRecord(untimed), cudaDeviceSynchronize();
  SHOW(cudaEventElapsedTime(&milliseconds, first, untimed));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaSetDevice(99));
  SHOW(cudaGetDeviceProperties(&properties, 99));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetAttribute(&number, cudaDeviceAttr(9999), 0));
  SHOW(cudaGetDeviceCount(nullptr));
  printf("%s; %s\n", cudaGetErrorString(cudaErrorMemoryAllocation), cudaGetErrorString(cudaError_t(12345)));
}

int main() {
  allocations();
  copies();
  launches();
  handles();
}
