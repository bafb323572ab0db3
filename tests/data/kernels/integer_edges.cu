// Every pair of awkward operands, through the integer operations of CUDA C++.
__constant__ long long operands[8] = {
    0, 1, -1, 37, -0x80000000LL, 0x7fffffff, -0x7fffffffffffffffLL - 1, 0x123456789abcdef};

__global__ void integers(long long* out) {
  long long p = operands[threadIdx.x / 8], q = operands[threadIdx.x % 8];
  unsigned long long up = p, uq = q;
  int a = p, b = q;
  unsigned ua = a, ub = b;
  long long results[] = {a / b,
                         a % b,
                         ua / ub,
                         ua % ub,
                         p / q,
                         p % q,
                         (long long)(up / uq),
                         (long long)(up % uq),
                         a >> ub,
                         ua >> ub,
                         ua << ub,
                         p >> ub,
                         (long long)(up << ub),
                         abs(a),
                         min(a, b),
                         max(ua, ub),
                         __mulhi(a, b),
                         __umulhi(ua, ub),
                         __mul64hi(p, q),
                         (long long)__umul64hi(up, uq),
                         __mul24(a, b),
                         __umul24(ua, ub),
                         __sad(a, b, 3),
                         __usad(ua, ub, 3),
                         __popcll(up),
                         __clz(a),
                         __clzll(p),
                         __ffsll(p),
                         __brev(ua),
                         (long long)__brevll(up),
                         __byte_perm(ua, ub, ua ^ ub),
                         __funnelshift_l(ua, ub, ua),
                         __funnelshift_rc(ua, ub, ub),
                         __dp4a(a, b, 5),
                         __hadd(a, b),
                         (signed char)a * (unsigned short)b,
                         p * q,
                         ~p ^ q,
                         ua < ub,
                         (short)p < (short)q};
  for (int k = 0; k < 40; k++) out[threadIdx.x * 40 + k] = results[k];
}
