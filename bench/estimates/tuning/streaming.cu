// Adds two vectors, with one thread for each element.
__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// Adds two vectors in a grid-stride loop.
__global__ void add_grid_stride(const float* a, const float* b, float* c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
}

// Adds two vectors, with one thread for every four elements.
__global__ void add_float4(const float* a, const float* b, float* c, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    float4 x = *reinterpret_cast<const float4*>(a + i);
    float4 y = *reinterpret_cast<const float4*>(b + i);
    *reinterpret_cast<float4*>(c + i) = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  } else {
    for (; i < n; i++) c[i] = a[i] + b[i];
  }
}

// Turns a picture of interleaved red, green and blue bytes into a grey one.
__global__ void to_grey(const unsigned char* rgb, unsigned char* grey, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    int p = y * width + x;
    grey[p] = (unsigned char)(0.21f * rgb[3 * p] + 0.72f * rgb[3 * p + 1] + 0.07f * rgb[3 * p + 2]);
  }
}
