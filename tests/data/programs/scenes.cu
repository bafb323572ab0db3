// Small programs in one file, so that the tests compile only once. The first argument picks one. The tests find lines
// by the names in their comments.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

__global__ void scale(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];  // scaling
}
__global__ void count(int* counts, int place) { counts[place] += 1; }  // counting
__global__ void greet() { printf("hello\n"); }
__global__ void spin(int* flag) {
  for (int i = 0; i < 10; i *= 2) *flag = i;
}
__global__ void transpose(const int* from, int* to, int rows, int columns) {
  const int x = threadIdx.x, y = threadIdx.y;
  to[x * rows + y] = from[y * columns + x];
}
__global__ void fillRows(short** rows) { rows[blockIdx.x][threadIdx.x] = threadIdx.x; }

template <class T>
T* zeros(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

int valueAt(const int* device) {
  int value = -1;
  cudaMemcpy(&value, device, sizeof(int), cudaMemcpyDeviceToHost);
  return value;
}

void doubling(int n) {
  std::vector<float> host(n);
  for (int i = 0; i < n; ++i) host[i] = i;
  float *a, *b;
  cudaMalloc(&a, n * sizeof(float));  // allocating
  cudaMalloc(&b, n * sizeof(float));
  cudaMemcpy(a, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);  // copying
  scale<<<(n + 63) / 64, 64>>>(a, b, n);                                  // launching
  scale<<<(n + 63) / 64, 64>>>(b, a, n);
  cudaMemcpy(host.data(), a, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(b);
  printf("last %.0f\n", host.back());
}

void timing() {
  const int n = 1 << 14;
  float *in, *out = zeros<float>(n), result = 0;
  cudaMallocManaged(&in, n * sizeof(float));
  for (int pass = 0; pass < 3000; ++pass) {
    in[7] = pass / 1000;
    cudaMemset(out, 0, n * sizeof(float));
    scale<<<n / 256, 256>>>(in, out, n);
    float seventh;
    cudaMemcpy(&seventh, out + 7, sizeof(float), cudaMemcpyDeviceToHost);
    result += seventh;
  }
  printf("%.0f\n", result);
}

void overflow() {
  volatile char large[1 << 28];  // Its far end may by chance lie in other memory, so it is used from the near one.
  for (int i = sizeof(large) - 1; i >= 0; i -= 4096) large[i] = 1;
}

int main(int argc, char** argv) {
  const std::string scene = argv[1];
  const int number = argc > 2 ? atoi(argv[2]) : 0;
  int* counts = zeros<int>(4);
  if (scene == "doubling") doubling(number);
  if (scene == "timing") timing();
  if (scene == "echo") {
    for (int i = 2; i < argc; ++i) printf("[%s]", argv[i]);
    printf("number? ");
    int sum = 0;
    for (int typed; scanf("%d", &typed) == 1;) sum += typed;
    printf("%d\n", sum);
    fprintf(stderr, "a warning\n");
    return 7;
  }
  if (scene == "repeats") {
    for (int i = 0; i < number; ++i) count<<<1, 1>>>(counts, 0), valueAt(counts);
    printf("%d\n", valueAt(counts));
  }
  if (scene == "drifts") {
    for (int i = 0; i < 9; ++i) count<<<1, 1>>>(counts, i);
    printf("%d %s\n", valueAt(counts + 3), cudaGetErrorName(cudaGetLastError()));
  }
  if (scene == "forever") {
    printf("started\n");
    while (true) count<<<1, 1>>>(counts, 0);
  }
  if (scene == "managed") {
    float* values;
    cudaMallocManaged(&values, 12 * sizeof(float));
    values[5] = 21;
    scale<<<1, 5>>>(values + 4, values + 8, 5);
    cudaDeviceSynchronize();
    printf("%.0f\n", values[9]);
  }
  if (scene == "shapes") {
    transpose<<<1, dim3(7, 5)>>>(zeros<int>(35), zeros<int>(35), 5, 7);
    short *rows[2] = {zeros<short>(3), zeros<short>(3)}, **table = zeros<short*>(2);
    cudaMemcpy(table, rows, sizeof(rows), cudaMemcpyHostToDevice);
    fillRows<<<2, 3>>>(table);
  }
  if (scene == "unset") {
    int* unset;
    cudaMalloc(&unset, sizeof(int));
    count<<<1, 1>>>(unset, 0);
    printf("%d\n", valueAt(unset));
  }
  if (scene == "host-pointer") count<<<1, 1>>>(const_cast<int*>(&number), 0);
  if (scene == "freed") cudaFree(counts), count<<<1, 1>>>(counts, 0);
  if (scene == "refused") count<<<1, 2000>>>(counts, 0);                           // refusing
  if (scene == "long-copy") cudaMemcpy(counts, argv, 17, cudaMemcpyHostToDevice);  // overrunning
  if (scene == "device-pointer") printf("%d\n", counts[1]);                        // peeking
  if (scene == "null") *static_cast<volatile int*>(nullptr) = 1;                   // nothing
  if (scene == "division") printf("%d\n", argc / number);                          // dividing
  if (scene == "assert") assert(number > 0);                                       // asserting
  if (scene == "overflow") overflow();
  if (scene == "endless") spin<<<1, 32>>>(counts), printf("never\n");
  if (scene == "hasty") greet<<<1, 1>>>();                                       // greeting
  if (scene == "graph") cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);  // capturing
}
