// Every kind of memory that a kernel can use.
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Node {
  int value;
  Node* next;
};

__device__ int counter = 5;
__device__ float history[3];
__constant__ float weights[4];
__managed__ int total = 100;

__global__ void walk(Node* first, Node** last) {
  for (Node* node = first; node != nullptr; node = node->next) {
    total += node->value;
    node->value *= 2;
    *last = node;
  }
}

__global__ void weigh(float* values) {
  values[threadIdx.x] *= weights[threadIdx.x % 4];
  if (threadIdx.x < 3) history[threadIdx.x] = values[threadIdx.x];
  atomicAdd(&counter, 1);
}

__global__ void fillRows(int** rows) { rows[blockIdx.x][threadIdx.x] = 10 * blockIdx.x + threadIdx.x; }

__global__ void addDepth(cudaPitchedPtr volume) {
  char* row = static_cast<char*>(volume.ptr) + (threadIdx.z * volume.ysize + threadIdx.y) * volume.pitch;
  reinterpret_cast<int*>(row)[threadIdx.x] += 100 * threadIdx.z;
}

void managedList() {
  Node *first = nullptr, **last;
  cudaMallocManaged(&last, sizeof(Node*));
  for (int i = 1; i <= 4; ++i) {
    Node* node;
    cudaMallocManaged(&node, sizeof(Node));
    *node = {i, first};
    first = node;
  }
  total += 1000;
  walk<<<1, 1>>>(first, last);
  cudaDeviceSynchronize();
  printf("total %d, first %d, last %d\n", total, first->value, (*last)->value);
}

void hostMemory() {
  const float given[4] = {1, 2, 3, 4};
  cudaMemcpyToSymbol(weights, given, sizeof(given));
  cudaMemcpyToSymbol(weights, given, sizeof(float), 3 * sizeof(float));
  float *pinned, *mapped;
  cudaHostAlloc(&pinned, 8 * sizeof(float), cudaHostAllocMapped);
  for (int i = 0; i < 8; ++i) pinned[i] = i + 1;
  weigh<<<1, 4>>>(pinned + 4);
  std::vector<float> registered(8, 10);
  cudaHostRegister(registered.data(), 8 * sizeof(float), cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&mapped, registered.data(), 0);
  weigh<<<1, 8>>>(mapped);
  cudaDeviceSynchronize();
  cudaHostUnregister(registered.data());

  int count = 0;
  float latest[3];
  void* address;
  size_t size;
  cudaMemcpyFromSymbol(&count, counter, sizeof(count));
  cudaGetSymbolAddress(&address, history);
  cudaGetSymbolSize(&size, history);
  cudaMemcpy(latest, address, size, cudaMemcpyDeviceToHost);
  printf("pinned %g %g, registered %g, counter %d, history %g\n", pinned[3], pinned[6], registered[6], count,
         latest[1]);
  cudaFreeHost(pinned);
}

void pointersToRows() {
  int *rows[3], **table, row[4];
  for (int*& each : rows) cudaMalloc(&each, sizeof(row));
  cudaMalloc(&table, sizeof(rows));
  cudaMemcpy(table, rows, sizeof(rows), cudaMemcpyHostToDevice);
  fillRows<<<3, 4>>>(table);
  cudaMemcpy(rows[0], rows[2] + 1, 2 * sizeof(int), cudaMemcpyDeviceToDevice);
  cudaMemset(rows[0] + 2, 1, sizeof(int));
  cudaMemcpy(row, rows[0], sizeof(row), cudaMemcpyDefault);
  printf("row %d %d %x %d\n", row[0], row[1], row[2], row[3]);
}

void volume() {
  int cells[2][3][5];
  for (int i = 0; i < 30; ++i) (&cells[0][0][0])[i] = i;
  const cudaExtent extent = make_cudaExtent(5 * sizeof(int), 3, 2);
  cudaMemcpy3DParms copy = {};
  cudaMalloc3D(&copy.dstPtr, extent);
  cudaMemset3D(copy.dstPtr, 0, extent);
  copy.srcPtr = make_cudaPitchedPtr(cells, 5 * sizeof(int), 5, 3);
  copy.extent = extent;
  copy.kind = cudaMemcpyDefault;
  cudaMemcpy3D(&copy);
  cudaMemset2D(copy.dstPtr.ptr, copy.dstPtr.pitch, 0, sizeof(int), 2);
  addDepth<<<1, dim3(5, 3, 2)>>>(copy.dstPtr);
  std::swap(copy.srcPtr, copy.dstPtr);
  cudaMemcpy3D(&copy);
  printf("volume %d %d %d\n", cells[0][1][0], cells[0][2][0], cells[1][2][4]);
}

int main() {
  size_t before, after, all;
  void* large;
  cudaMemGetInfo(&before, &all);
  cudaMalloc(&large, 256 << 20);
  cudaMemGetInfo(&after, &all);
  printf("less free: %d\n", after < before && before <= all);
  managedList();
  hostMemory();
  pointersToRows();
  volume();
  int count = 0;
  cudaDeviceReset();
  cudaMemcpyFromSymbol(&count, counter, sizeof(count));
  printf("after a reset: counter %d, %s\n", count, cudaGetErrorName(cudaGetLastError()));
}
