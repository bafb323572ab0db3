// Programs that check their own results, and right ones with arrays that only look as if they did. The first argument
// names the scenario.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

constexpr int kCount = 1024, kBlock = 64, kSide = 32, kTile = 8;

enum Mistake { kNone, kLastOfBlock, kForgetsBlock, kEverything };

__global__ void smooth(const float* in, float* out, int n, Mistake mistake) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int from = mistake == kForgetsBlock ? threadIdx.x : i;
  int next = mistake == kLastOfBlock && threadIdx.x == blockDim.x - 1 ? from : (from + 1) % n;
  out[i] = in[from] + 2 * in[next] + (mistake == kEverything ? 1 : 0);
}

__global__ void addRows(const float* in, float* out, size_t pitch, int rows) {
  int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  out[y * pitch + x] = y < rows ? in[y * kSide + x] + y : 0;
}

__global__ void clipEvery16th(float* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 16 == 0) data[i] = data[i] / 2 - 1000;
}

__global__ void spread(int* reached) {
  int i = 0;
  while (reached[i] < 0) i += 16;
  reached[i] = -reached[i];
}

__global__ void addBackwards(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 15; k >= 0; k--) sum += in[(i + k) % kCount] / 7;
  out[i] = sum;
}

float inputAt(int i) { return 1 + i * 37 % 101; }
float smoothedAt(int i) { return inputAt(i) + 2 * inputAt((i + 1) % kCount); }

float* uploaded() {
  std::vector<float> values(kCount);
  for (int i = 0; i < kCount; i++) values[i] = inputAt(i);
  float* device;
  cudaMalloc(&device, kCount * sizeof(float));
  cudaMemcpy(device, values.data(), kCount * sizeof(float), cudaMemcpyHostToDevice);
  return device;
}

void smoothInto(float* got, Mistake mistake, int pieces = 1) {
  float *in = uploaded(), *out;
  cudaMalloc(&out, kCount * sizeof(float));
  smooth<<<kCount / kBlock, kBlock>>>(in, out, kCount, mistake);
  for (int first = 0; first < kCount; first += kCount / pieces) {
    cudaMemcpy(got + first, out + first, kCount / pieces * sizeof(float), cudaMemcpyDeviceToHost);
  }
  cudaFree(in);
  cudaFree(out);
}

template <class T>
void fillSmoothed(T* values) {
  for (int i = 0; i < kCount; i++) values[i] = smoothedAt(i);
}

template <class T>
bool same(const float* a, const T* b) {
  for (int i = 0; i < kCount; i++) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

void checkOnStack(const float* got) {
  float mine[kCount];
  fillSmoothed(mine);
  printf("%s (%d, %.1f)\n", same(got, mine) ? "PASSED" : "FAILED", 1, 2.5);
}

bool checkAndFree(const float* got) {
  float* mine = static_cast<float*>(malloc(kCount * sizeof(float)));
  fillSmoothed(mine);
  const bool good = same(got, mine);
  free(mine);
  return good;
}

float table[kCount];

void wrongPrograms(const std::string& name, float* got) {
  if (name == "stack" || name == "pieces") {
    smoothInto(got, kLastOfBlock, name == "pieces" ? 4 : 1);
    checkOnStack(got);
  } else if (name == "freed") {
    smoothInto(got, kLastOfBlock);
    puts(checkAndFree(got) ? "Results match." : "Results do not match.");
  } else if (name == "global") {
    fillSmoothed(table);
    smoothInto(got, kForgetsBlock);
    puts(same(got, table) ? "ok" : "mismatch at 64");
  } else if (name == "grown") {
    smoothInto(got, kLastOfBlock);
    std::vector<double> precise;
    precise.reserve(3 * kCount);
    for (int i = 0; i < kCount; i++) precise.push_back(smoothedAt(i));
    printf("errors: %d\n", same(got, precise.data()) ? 0 : 16);
  } else if (name == "everything") {
    std::vector<float> h_ref(kCount);
    fillSmoothed(h_ref.data());
    smoothInto(got, kEverything);
    puts(same(got, h_ref.data()) ? "PASSED" : "FAILED");
  } else if (name == "silent") {
    std::vector<float> expected(kCount);
    smoothInto(got, kLastOfBlock);
    fillSmoothed(expected.data());
    printf("%g %g\n", got[63], expected[63]);
  } else if (name == "asserts") {
    smoothInto(got, kLastOfBlock);
    std::vector<float> mine(kCount);
    fillSmoothed(mine.data());
    assert(same(got, mine.data()));
  } else if (name == "second") {
    std::vector<float> reference(kCount);
    fillSmoothed(reference.data());
    smoothInto(got, kNone);
    puts(same(got, reference.data()) ? "PASSED" : "FAILED");
    smoothInto(got, kLastOfBlock);
    puts(same(got, reference.data()) ? "PASSED" : "FAILED");
  } else if (name == "managed") {
    float *in = uploaded(), *out, *mine;
    cudaMallocManaged(&out, kCount * sizeof(float));
    cudaMallocHost(&mine, kCount * sizeof(float));
    smooth<<<kCount / kBlock, kBlock>>>(in, out, kCount, kLastOfBlock);
    cudaDeviceSynchronize();
    fillSmoothed(mine);
    const bool good = same(out, mine);
    cudaFreeHost(mine);
    cudaFree(out);
    cudaFree(in);
    puts(good ? "PASSED" : "FAILED");
  } else if (name == "pitched") {
    float *in = uploaded(), *out, mine[kSide][kSide];
    size_t pitch;
    cudaMallocPitch(&out, &pitch, kSide * sizeof(float), kSide);
    addRows<<<dim3(4, 4), dim3(kTile, kTile)>>>(in, out, pitch / sizeof(float), kSide - 1);
    cudaMemcpy2D(got, kSide * sizeof(float), out, pitch, kSide * sizeof(float), kSide, cudaMemcpyDeviceToHost);
    for (int i = 0; i < kCount; i++) mine[i / kSide][i % kSide] = inputAt(i) + i / kSide;
    puts(same(got, mine[0]) ? "PASSED" : "FAILED");
    cudaFree(out);
    cudaFree(in);
  }
}

// Most of these print nothing about their results, and call the misleading array `expected`.
void rightPrograms(const std::string& name, float* got) {
  std::vector<float> expected(kCount);
  if (name == "agrees") {
    smoothInto(got, kNone);
    checkOnStack(got);
    fillSmoothed(expected.data());
  } else if (name == "input") {
    for (int i = 0; i < kCount; i++) expected[i] = inputAt(i);
    float* data = uploaded();
    clipEvery16th<<<kCount / kBlock, kBlock>>>(data);
    cudaMemcpy(got, data, kCount * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(data);
  } else if (name == "iteration") {
    std::vector<int> now(kCount);
    for (int i = 0; i < kCount; i++) now[i] = inputAt(i);
    int* reached;
    cudaMalloc(&reached, kCount * sizeof(int));
    cudaMemcpy(reached, now.data(), kCount * sizeof(int), cudaMemcpyHostToDevice);
    std::vector<int> check;
    for (int pass = 0; pass < 3; pass++) {
      check = now;
      for (int i = 0; i < 8; i++) spread<<<1, 1>>>(reached);
      cudaMemcpy(now.data(), reached, kCount * sizeof(int), cudaMemcpyDeviceToHost);
    }
    printf("difference: %d\n", abs(now[256] - check[256]));
    cudaFree(reached);
  } else if (name == "zeros") {
    float* data;
    cudaMalloc(&data, kCount * sizeof(float));
    cudaMemset(data, 0, kCount * sizeof(float));
    clipEvery16th<<<kCount / kBlock, kBlock>>>(data);
    cudaMemcpy(got, data, kCount * sizeof(float), cudaMemcpyDeviceToHost);
    std::vector<float> marks(kCount);
    marks[5] = 1;
    puts("3 students failed");
    cudaFree(data);
  } else if (name == "changed") {
    smoothInto(got, kNone);
    std::vector<float> shown(got, got + kCount);
    for (int i = 0; i < kCount; i += kBlock) shown[i] = -shown[i];
    printf("largest difference: %g\n", got[0] - shown[0]);
  } else if (name == "border") {
    for (int i = 2; i < kCount - 2; i++) expected[i] = smoothedAt(i);
    smoothInto(got, kNone);
    puts("max error 0.002");
  } else if (name == "rounding") {
    for (int i = 0; i < kCount; i++) {
      for (int k = 0; k < 16; k++) expected[i] += inputAt((i + k) % kCount) / 7;
    }
    float *in = uploaded(), *out;
    cudaMalloc(&out, kCount * sizeof(float));
    addBackwards<<<kCount / kBlock, kBlock>>>(in, out);
    cudaMemcpy(got, out, kCount * sizeof(float), cudaMemcpyDeviceToHost);
    puts(same(got, expected.data()) ? "PASSED" : "FAILED");
    cudaFree(in);
    cudaFree(out);
  }
}

int main(int, char** argv) {
  std::vector<float> got(kCount);
  wrongPrograms(argv[1], got.data());
  rightPrograms(argv[1], got.data());
}
