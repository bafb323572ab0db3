// Host code with the mistakes that learners make in it, and with code that only looks like them. The argument chooses
// one. A comment with its name marks each line that the finding must name.
#include <sys/time.h>

#include <cassert>
#include <chrono>
#include <climits>
#include <cstdio>
#include <string>
#include <vector>

constexpr int n = 64;
constexpr size_t bytes = n * sizeof(float);

__global__ void fill(float* out) { out[threadIdx.x] = threadIdx.x; }
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
__global__ void add(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x] + 1; }
__global__ void split(float* low, float* high) { high[threadIdx.x] = 1 + (low[threadIdx.x] = threadIdx.x, 0); }
__global__ void viaScratch(float* scratch, float* out) {
  scratch[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = scratch[n - 1 - threadIdx.x];
}
__global__ void verify(const float* x) { assert(x[threadIdx.x] == threadIdx.x); }
__global__ void negate(int* x) { x[threadIdx.x] = ~x[threadIdx.x]; }
__global__ void flip(bool* x) { x[threadIdx.x] = !x[threadIdx.x]; }
__global__ void firstOfEach(float** rows, float* out) { out[threadIdx.x] = rows[threadIdx.x][0]; }

float h[n], *d, *e;
float globalHalf[n / 2];

void fetch(const void* from) { cudaMemcpy(h, from, bytes, cudaMemcpyDeviceToHost); }

void download(void* to, const void* from, size_t size) { cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost); }

void upload(float values[n]) {
  const size_t size = sizeof(values);
  cudaMemcpy(d, values, size, cudaMemcpyHostToDevice);  // sizeof-array-parameter
}

void copies(const std::string& name) {
  fill<<<1, n>>>(d);
  fetch(d);

  float localHalf[n / 2], local[2][n / 2];
  std::vector<float> vector(n);
  if (name == "short-local") cudaMemcpy(localHalf, d, bytes, cudaMemcpyDeviceToHost);           // short-local
  if (name == "short-global") cudaMemcpy(d, globalHalf, bytes, cudaMemcpyHostToDevice);         // short-global
  if (name == "round-brackets") cudaMemcpy(new float(n), d, bytes, cudaMemcpyDeviceToHost);     // round-brackets
  if (name == "vector-from-middle") cudaMemcpy(&vector[1], d, bytes, cudaMemcpyDeviceToHost);   // vector-from-middle
  if (name == "address-of-vector") cudaMemcpy(d, &vector, bytes, cudaMemcpyHostToDevice);       // address-of-vector
  if (name == "short-rows") cudaMemcpy2D(localHalf, 32, d, 16, 16, 8, cudaMemcpyDeviceToHost);  // short-rows
  if (name == "exact-fits") {
    cudaMemcpy(local[0], d, bytes, cudaMemcpyDeviceToHost);
    cudaMemcpy(&vector[n - 1], d, sizeof(float), cudaMemcpyDeviceToHost);
    cudaMemcpy(globalHalf, d, sizeof globalHalf, cudaMemcpyDeviceToHost);
    cudaMemcpy(localHalf, d, sizeof(localHalf), cudaMemcpyDeviceToHost);
    cudaMemcpy(h, d, n * sizeof *d, cudaMemcpyDeviceToHost);
    cudaMemcpy(h, d, n * sizeof d[0], cudaMemcpyDeviceToHost);
  }

  if (name == "sizeof-array-parameter") upload(h);
  if (name == "sizeof-pointer-type") cudaMalloc((void**)&e, n * sizeof(float*));  // sizeof-pointer-type
  if (name == "sizeof-member") {
    struct {
      float* data;
    } matrix{h}, *view = &matrix;
    cudaMemcpy(view->data, d, sizeof(view->data), cudaMemcpyDeviceToHost);  // sizeof-member
  }
  if (name == "sizeof-vector") cudaMemcpy(vector.data(), d, sizeof(vector), cudaMemcpyDeviceToHost);  // sizeof-vector
  if (name == "sizeof-in-caller") download(h, d, sizeof(d));  // sizeof-in-caller
  if (name == "sizeof-with-consequence") {
    cudaMemset(e, 0, sizeof(e));
    twice<<<1, n>>>(e);
  }
  if (name == "sizeof-of-another-buffer") {
    cudaMemset(d, 0, sizeof(d));
    twice<<<1, n>>>(e);
  }
  if (name == "sizeof-and-too-many-threads") {
    cudaMemset(d, 0, sizeof(d));
    twice<<<1, n + 1>>>(d);
  }
  if (name == "sizeof-in-allocation") {
    cudaMalloc(&e, sizeof(e));
    fill<<<1, n>>>(e);
    cudaMemcpy(h, e, bytes, cudaMemcpyDeviceToHost);
  }
  if (name == "copied-pointers") {
    float** rows;
    cudaMalloc(&rows, 2 * sizeof(float*));
    cudaMemcpy(rows, &d, sizeof(d), cudaMemcpyHostToDevice);
    cudaMemcpy(rows + 1, &d, sizeof(float*), cudaMemcpyHostToDevice);
    firstOfEach<<<1, 2>>>(rows, e);
    cudaMemcpy(h, e, 8, cudaMemcpyDeviceToHost);
  }
}

void memsets(const std::string& name) {
  int* counts;
  cudaMalloc(&counts, bytes);
  if (name == "ints-to-one") cudaMemset(counts, 1, bytes);            // ints-to-one
  if (name == "ints-to-int-max") cudaMemset(counts, INT_MAX, bytes);  // ints-to-int-max
  if (name == "ints-to-minus-one") cudaMemset(counts, -1, bytes);
  if (name == "ints-to-infinity") cudaMemset(counts, 0x3f3f3f3f, bytes);
  if (name.rfind("ints-to", 0) == 0) {
    negate<<<1, n>>>(counts);
    fetch(counts);
  }
  if (name == "floats-to-half") cudaMemset(d, 0.5f, bytes);  // floats-to-half
  if (name == "floats-to-zero") cudaMemset(d, 0.0f, bytes);
  if (name.rfind("floats-to", 0) == 0) {
    twice<<<1, n>>>(d);
    fetch(d);
  }
  if (name == "bools-to-one") {
    cudaMemset(counts, 1, bytes);
    flip<<<1, n>>>((bool*)counts);
    fetch(counts);
  }
  if (name == "set-and-overwritten") {
    cudaMemset(d, 3, bytes);
    fill<<<1, n>>>(d);
    fetch(d);
  }
}

void results(const std::string& name) {
  if (name == "chain-fetched" || name == "chain-unread" || name == "input-fetched") {
    fill<<<1, n>>>(d);
    add<<<1, n>>>(d, e);  // chain-unread input-fetched
    if (name != "chain-unread") fetch(name == "chain-fetched" ? e : d);
  }
  if (name == "in-place-loop-unread") {
    cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice);
    for (int i = 0; i < 3; i++) twice<<<1, n>>>(d);  // in-place-loop-unread
  }
  if (name == "second-output-unread") {
    split<<<1, n>>>(d, e);  // second-output-unread
    fetch(d);
  }
  if (name == "uploaded-again") {
    fill<<<1, n>>>(d);                                // uploaded-again
    cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice);  // uploaded-again
  }
  if (name == "asserted") {
    fill<<<1, n>>>(d);
    verify<<<1, n>>>(d);
  }
  if (name == "own-scratch") {
    viaScratch<<<1, n>>>(d, e);
    fetch(e);
  }
  if (name == "warm-up") {
    fill<<<1, n>>>(d);
    cudaMemset(d, 0, bytes);
    fill<<<1, n>>>(d);
    cudaMemcpy(e, d, bytes, cudaMemcpyDeviceToDevice);
    fetch(e);
  }

  if (name == "leak" || name == "freed-each-time" || name == "rows-kept") {
    std::vector<float*> rows(10);
    for (float*& row : rows) {
      cudaMalloc(&row, bytes);  // leak
      fill<<<1, n>>>(row);
      if (name != "rows-kept") fetch(row);
      if (name == "freed-each-time") cudaFree(row);
    }
    for (int i = 0; i < 10 && name == "rows-kept"; i++) fetch(rows[i]);
  }
}

double seconds() {
  timeval now;
  gettimeofday(&now, nullptr);
  return now.tv_sec + 1e-6 * now.tv_usec;
}

void clocks(const std::string& name) {
  if (name == "untimed" || name == "timed") {
    const double start = seconds();
    fill<<<1, n>>>(d);  // untimed
    if (name == "timed") cudaDeviceSynchronize();
    const double taken = seconds() - start;  // untimed
    fetch(d);
    printf("%d\n", taken >= 0 && seconds() >= start);
  }
  if (name == "start-after-warm-up") {
    const clock_t setUp = clock();
    fill<<<1, n>>>(d);
    const clock_t start = clock();
    twice<<<1, n>>>(d);
    fetch(d);
    printf("%d\n", clock() >= start && start >= setUp);
  }
  if (name == "launch-and-wait-timed-apart") {
    const auto first = std::chrono::system_clock::now();
    fill<<<1, n>>>(d);
    const auto launched = std::chrono::system_clock::now();
    cudaDeviceSynchronize();
    printf("%d\n", std::chrono::system_clock::now() >= launched && launched >= first);
    fetch(d);
  }
  if (name == "start-with-a-plain-name") {
    const clock_t c1 = clock();
    fill<<<1, n>>>(d);
    const clock_t c2 = clock();
    twice<<<1, n>>>(d);
    fetch(d);
    printf("%d\n", clock() - c2 >= 0 && c1 >= 0);
  }
  if (name == "seeds") {
    srand(clock());
    fill<<<1, n>>>(d);
    srand(clock());
    fetch(d);
  }
  if (name == "benchmark") {
    const clock_t start = clock();
    fill<<<1, n>>>(d);
    cudaDeviceSynchronize();
    printf("%d\n", clock() >= start);
  }
}

int main(int, char** words) {
  cudaMalloc(&d, bytes);
  cudaMalloc(&e, bytes);
  const std::string group = words[2];
  if (group == "copies") copies(words[1]);
  if (group == "memsets") memsets(words[1]);
  if (group == "results") results(words[1]);
  if (group == "clocks") clocks(words[1]);
}
