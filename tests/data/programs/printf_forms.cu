// Conversions whose result is easy to get wrong. printf_forms.out has what a GPU printed.
#include <cstdio>

__global__ void integers() {
  printf("no digits [%.0d] [%.0u] [%.0x] [%#.0o] [%5.0d] [%+.0d] [%.d]\n", 0, 0, 0, 0, 0, 0, 0);
  printf("signs [%+u] [% u] [%+x] [%+d] [% d] [%+ d] [%+o]\n", 3U, 3U, 3U, 3, 3, 3, 8);
  printf("prefixes [%#x] [%#X] [%#o] [%#o] [%#5x] [%#08x] [%#d]\n", 0, 255, 0, 8, 255, 255, 7);
  printf("padding [%08.3d] [%-05d] [%+.3d] [%05d] [%-6d] [%.5u]\n", 5, 4, 4, -42, -42, 7U);
  printf("short [%d] [%hu]\n", 2, 70000);
  printf("wide [%u] [%x] [%lu] [%llx] [%lld] [%li] [%lo]\n", -1, -1, -1L, -1LL, -(1LL << 40), -3L, 8L);
}

__global__ void floats(double infinity, double nan) {
  printf("styles [%a] [%A] [%.2a] [%g] [%#g] [%e] [%E] [%G] [%F]\n", 1.5, 0.1, 1.999, 1e-5, 1.0, 0.0, 1e100, 1e-10,
         2.5);
  printf("digits [%.0f] [%.0f] [%#.0f] [%.10g] [%.0e] [%.30f] [%lf]\n", 2.5, 3.5, 3.0, 0.1, 15.0, 0.1F, 0.25);
  printf("infinite [%f] [%05f] [%010f] [%+e] [%G] [%-6f]\n", infinity, infinity, -infinity, infinity, infinity,
         infinity);
  printf("not numbers [%f] [%F] [%08g] [%f]\n", nan, nan, nan, -0.0);
}

__global__ void lettersAndPointers(const char* nothing) {
  printf("pointers [%p] [%20p] [%-20p] [%p] [%8p] [%.8p]\n", (void*)0x1234, (void*)0x1234, (void*)0x1234, nothing,
         nothing, (void*)0x1234);
  printf("letters [%c] [%-5c] [%5c] [%05c] [%c]\n", 'a', 'b', 'c', 'd', 256 + 'e');
  printf("strings [%s] [%5.2s] [%05s] [%-5s] [%.0s] [%s] [%8s]\n", "abc", "abc", "x", "x", "abc", "", "größe");
  printf("no string [%s] [%10s] [%.3s]\n", nothing, nothing, nothing);
}

__global__ void stars() { printf("star width [%*d] [%*d] [%-*d] [%d]\n", 4, 7, -4, 7, 3, 8, 9); }

__global__ void unknown() {
  printf("size_t [%d] [%zu]\n", 9, sizeof(int));
  printf("long double [%Lf]\n", 2.5);
  printf("percent [%%] [%d]\n", 9);
  printf("at the end 100%");
  printf("\n");
}

__global__ void wrongTypes(float f, size_t n) {
  printf("float as int [%d]\n", f);
  printf("size_t as int [%d] [%d]\n", n, 7);
  printf("two ints as one long [%ld]\n", 1, 2);
}

int main() {
  integers<<<1, 1>>>();
  floats<<<1, 1>>>(__builtin_inf(), __builtin_nan(""));
  lettersAndPointers<<<1, 1>>>(nullptr);
  stars<<<1, 1>>>();
  unknown<<<1, 1>>>();
  wrongTypes<<<1, 1>>>(2.5F, 3);
  cudaDeviceSynchronize();
}
