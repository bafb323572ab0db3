#include <cuda_fp16.h>
#include <float.h>
#include <math.h>

// Every pair of awkward operands, through the exactly rounded floating-point operations of CUDA C++.
__constant__ double operands[8] = {0.0, -0.0, 1.0 / 3, -2.5, 1e-40, 3e38, INFINITY, NAN};

__global__ void floats(float* singles, double* doubles, long long* wholes) {
  double p = operands[threadIdx.x / 8], q = operands[threadIdx.x % 8];
  float a = p, b = q;
  float f[] = {a + b,
               a - b,
               a * b,
               a / b,
               a * b + 0.1f,
               fmaf(a, b, 0.1f),
               sqrtf(a),
               fminf(a, b),
               fmaxf(a, b),
               fabsf(a),
               -a,
               copysignf(a, b),
               __fadd_ru(a, b),
               __fmul_rd(a, b),
               __fdiv_rz(a, b),
               __fmaf_ru(a, b, a),
               __frcp_rd(a),
               __saturatef(a),
               floorf(a),
               rintf(a),
               __double2float_rz(p),
               __int2float_ru(0x7fffffbf + threadIdx.x),
               __half2float(__float2half(a)),
               __half2float(__hmul(__float2half(a), __float2half(b)))};
  double d[] = {p + q,
                p - q,
                p * q,
                p / q,
                fma(p, q, 0.1),
                sqrt(p),
                fmin(p, q),
                fmax(p, q),
                fabs(p),
                -p,
                __dadd_rd(p, q),
                __dmul_ru(p, q),
                ceil(p),
                a,
                (double)(~0ULL - threadIdx.x),
                __ll2double_rz(0x7fffffffffffff00 + threadIdx.x)};
  long long w[] = {(int)a,
                   (unsigned)a,
                   (long long)a,
                   (int)p,
                   (unsigned)p,
                   (long long)(unsigned long long)p,
                   __float2int_rn(a),
                   __double2int_rd(p),
                   a < b,
                   a != b,
                   !(a >= b),
                   p == q,
                   isnan(a),
                   isinf(p),
                   isfinite(a),
                   signbit(a)};
  for (int k = 0; k < 24; k++) singles[threadIdx.x * 24 + k] = f[k];
  for (int k = 0; k < 16; k++) doubles[threadIdx.x * 16 + k] = d[k];
  for (int k = 0; k < 16; k++) wholes[threadIdx.x * 16 + k] = w[k];
}
