// Running ahead, on any number of threads, must give exactly what running each block in its turn gives.
#include <fmt/format.h>

#include <random>

#include "analysis/launch_analysis.hpp"
#include "cpu/cpu_device.hpp"
#include "support/support.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/fragment_merger.hpp"

namespace warpwalk::test {
namespace {

using analysis::Pace;

// In these statements, @ stands for a random number from 1 to 40, and $ for the index of a random block.

/// Statements with no mistake, which take the same path in most blocks.
constexpr std::array kRegular{
    "v += in[(g * @ + @) % n];",
    "out[g] = v;",
    "for (int k = 0; k < @ % 4; ++k) out[g] += v * k;",
    "s[t] = v; __syncthreads(); v += s[(t + @) % T]; __syncthreads();",
    "s[t] = v; __syncthreads(); v -= s[t / 16] * s[t % 16]; __syncthreads();",
    "s[t] = v; __syncthreads();\n"
    "for (int h = 32; h > 0; h /= 2) { if (t < h) s[t] += s[t + h]; __syncthreads(); } v += s[0]; __syncthreads();",
    "out[g] = v; __syncthreads(); v += out[g - t + (t + @) % T]; __syncthreads();",
    "if (t < 64) { out[g] = v; __syncwarp(); v += out[g - t + (t ^ 1)]; } __syncthreads();",
    "if (t < 64) v += __shfl_xor_sync(~0u, v, @ % 32) + __shfl_down_sync(~0u, (double)v, @ % 8, 16);",
    "if (t % 3 == @ % 3) v = v * 0.5f + b; else if (t < @) v = @;",
    "if (b == $ || g >= n - @) v += 1;",
    "if (b % 2 == 0 && t % 2 == 0) v += in[g];",
    "atomicAdd(&bins[keys[g] & 15], t);",
    "if (t % 7 == 0) atomicAdd(&sums[@ % 4], v);",
    "if (t == 0) tally = 0; __syncthreads(); atomicMax(&tally, keys[g]); __syncthreads(); v += tally; __syncthreads();",
    "{ float own[4] = {v, 1, 2, in[g]}; own[t % 4] += b; v = own[(t + @) % 4] + own[0]; }",
    "{ Mixed m{(signed char)b, (unsigned char)@, (short)-g, v, in + g}; Mixed c = m; c.tiny -= t;\n"
    "  v += c.tiny + c.byte + c.half + c.wide + *c.from; }",
    "{ char4 c = make_char4(1, b, 3, -t); char4 all[2] = {c, c}; v += all[t % 2].y + all[0].z + all[1].w; }",
    "{ float4 q = ((const float4*)in)[g / 4]; v += q.x - q.w; }",
    "v += ((const signed char*)keys)[g + @] + ((const short*)in)[g] % 7;",
    "wide[g] = v * 1e-3 + b; v += wide[g];",
    "pairs[t] = make_double2(v, b); __syncthreads(); v += pairs[T - 1 - t].x + pairs[0].y; __syncthreads();",
    "for (int h = 1; h < 8; h *= 2) if (t % (2 * h) == 0) v += g / h;",
    "{ float own[3]; own[0] = v; own[t % 2 + 1] = b; v = own[0] + own[t % 2 + 1]; }",
    "v += table[(t + @) % 4];",
    "v += (t % 2 == 0 ? in : (const float*)keys)[g] > 0;",
};

/// Statements whose path depends on data or on other blocks, or which have a mistake in a few blocks.
constexpr std::array kIrregular{
    "if (keys[g] % 5 == 0) v += in[keys[g] & 63];",
    "for (int k = 0; k < b % 3; ++k) v += in[k];",
    "s[t] = v; __syncthreads(); v += s[keys[g] & 63]; __syncthreads();",
    "if (t < 64) v += __popc(__ballot_sync(~0u, keys[g] > @));",
    "v += __syncthreads_count(b < $);",
    "if (t == 0) v += atomicAdd(&bins[16], 1);",
    "if (t == 0 && b % 8 == 0) atomicCAS(&bins[17], 0, b);",
    "if (t == 0) { atomicAdd(&bins[18], 1); v += *(volatile int*)&bins[18]; }",
    "v += *(t < @ ? s + t : out + g) * 0;",
    "if (b % 16 == 1) v += out[(g + n - T) % n];",
    "if (b == $) out[@] = v;",
    "if (b == $) { s[t] = v; v += s[(t + 1) % T]; } __syncthreads();",
    "if (b == $ && t < @) __syncthreads();",
    "v += in[g + @];",
    "if (b > $) v += unset[g];",
    "unset[g] = b; v += unset[g];",
    "if (b == $) sums[4 + t % 4] = sqrtf(-1 - t);",
    "if (b % 20 == 3 && t == 0) printf(\"%d %f\\n\", b, v);",
    "if (b == $) assert(t < @);",
    "v += 100 / (b - $);",
    "v += (long long)(b * (27000000 + 100000 * @));",
    "v += (double)(2147483600 + b + 0 * keys[g]) + (double)(-2147483600 - b);",
    "v += (long long)(b << (24 + @ % 2));",
    "{ float own[2]; own[0] = v; v = own[b == $]; }",
    "{ float x; if (b != $) x = 1; v += x; }",
    "if (b == $ && t < 16) v += __shfl_down_sync(0xffff, v, 4);",
};

constexpr uint32_t kColumns = 20;
constexpr uint32_t kRows = 4;

std::string randomKernel(std::mt19937& random, uint32_t threads) {
  std::string body;
  const uint64_t irregularOneIn = 3 + random() % 12;
  for (uint64_t left = 2 + random() % 7; left > 0; --left) {
    const bool isRegular = random() % irregularOneIn != 0;
    for (const char letter : std::string_view(isRegular ? kRegular[random() % kRegular.size()]
                                                        : kIrregular[random() % kIrregular.size()])) {
      const uint64_t number = letter == '@' ? 1 + random() % 40 : random() % (kColumns * kRows);
      body += letter == '@' || letter == '$' ? std::to_string(number) : std::string(1, letter);
    }
    body += '\n';
  }

  return fmt::format(R"(
struct Mixed {{ signed char tiny; unsigned char byte; short half; double wide; const float* from; }};
__constant__ float table[4] = {{1, 2, 3, 4}};
__global__ void mix(const float* in, const int* keys, float* out, double* wide, int* bins, float* sums, float* unset,
                    int n) {{
  const int T = {};
  __shared__ float s[T];
  __shared__ double2 pairs[T];
  __shared__ int tally;
  int t = threadIdx.x, b = blockIdx.y * gridDim.x + blockIdx.x, g = b * T + t;
  float v = in[g];
  s[t] = 0;
  __syncthreads();
{}  wide[g] = v;
}})",
                     threads, body);
}

/// Counts the blocks that came as digests, and those of them that followed a tape or a logged path.
struct ShortcutCounter final : analysis::DigestSink {
  void consume(const EventLog&) override {}
  void consumeDigest(const analysis::BlockDigest& digest) override {
    ++digests;
    if (!digest.commonTallies.empty()) ++played;
  }

  uint64_t digests = 0;
  uint64_t played = 0;
};

/// Hands over its events as a GPU does: as one log, in which the blocks are interleaved.
class LoggingDevice final : public Device, EventSink {
 public:
  RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override {
    blocks_.assign(launch.blockCount(), {});
    const RunEnd end = cpu::CpuDevice().run(launch, map, memory, {}, *this);

    RangeLog log;
    for (size_t turn = 0, before = 1; before != log.events().size(); ++turn) {
      before = log.events().size();
      for (const EventLog& block : blocks_) {
        if (turn >= block.events.size()) continue;
        log.addCopy(block, block.events[turn], launch.program.sites[block.events[turn].site].bytes);
      }
    }
    if (limits.takeLog && limits.takeLog(log, 0, launch.blockCount())) {
      ++takenLogs;
      return end;
    }

    FragmentMerger merger(launch, sink);
    for (const EventLog& block : blocks_) merger.consume(block);
    merger.finish();
    return end;
  }

  uint32_t takenLogs = 0;

 private:
  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) blocks_[event.block].addCopy(batch, event);
  }

  std::vector<EventLog> blocks_;
};

/// Runs a recording's launch again, and returns all that comes of it.
Recording runAgain(const Recording& first, const analysis::RunOptions& options, Device* other = nullptr) {
  Recording again{.launches = {{first.launches[0].launch}}};
  again.kernels().memory = {first.kernels().memory[0]};
  cpu::CpuDevice device;
  again.findings = analysis::runChecked(other != nullptr ? *other : device, again.launches[0], first.kernels().buffers,
                                        again.kernels().memory[0], options);
  return again;
}

void expectSame(const Recording& actual, const Recording& expected) {
  ASSERT_EQ(actual.findings.size(), expected.findings.size());
  for (size_t i = 0; i < actual.findings.size(); ++i) {
    EXPECT_EQ(actual.findings[i].message(), expected.findings[i].message());
  }
  EXPECT_EQ(actual.launches[0].keptBlocks, expected.launches[0].keptBlocks);
  EXPECT_TRUE(actual.launches[0].cost == expected.launches[0].cost);
  EXPECT_TRUE(encodeRecording(actual) == encodeRecording(expected));
}

TEST(Shortcuts, ChangeNothingInRandomKernelsOnAnyNumberOfThreads) {
  const char* seedsWanted = std::getenv("WARPWALK_SEEDS");
  const uint64_t seeds = seedsWanted != nullptr ? std::stoul(seedsWanted) : 60;
  ShortcutCounter counter;
  ShortcutCounter logCounter;
  LoggingDevice logging;
  uint32_t mistaken = 0;
  for (uint32_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const uint32_t threads = random() % 2 == 0 ? 96 : 80;
    const std::string source = randomKernel(random, threads);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, source));

    const std::string count = std::to_string(kColumns * kRows * threads);
    Recording first = runSource(source, {.grid = fmt::format("{},{}", kColumns, kRows),
                                         .block = std::to_string(threads),
                                         .settings = {{"n", count},
                                                      {"in", "random"},
                                                      {"keys", "random"},
                                                      {"out", "zeros"},
                                                      {"bins", "zeros"},
                                                      {"sums", "zeros"}},
                                         .shapes = {{"in", count},
                                                    {"keys", count},
                                                    {"out", count},
                                                    {"wide", count},
                                                    {"unset", count},
                                                    {"bins", "20"},
                                                    {"sums", "8"}}});
    const auto unset = std::ranges::find(first.kernels().buffers, "unset", &Array::name);
    first.kernels().memory[0][unset - first.kernels().buffers.begin()] = Contents::unset(unset->bytes);

    // The budget holds only a few blocks, so that most can come as digests.
    analysis::RunOptions options{.keptBytes = seed % 4 == 0 ? 0U : 256U << 10, .wantedBlock = "7,2"};
    options.pace = {1, Pace::Shortcuts::Never};
    const Recording expected = runAgain(first, options);
    if (expected.hasErrors()) ++mistaken;

    options.listener = &counter;
    for (const Pace pace : {Pace{2, Pace::Shortcuts::Never}, Pace{1, Pace::Shortcuts::Always},
                            Pace{2, Pace::Shortcuts::Always}, Pace{16, Pace::Shortcuts::Always}}) {
      SCOPED_TRACE(fmt::format("{} threads", pace.threads));
      options.pace = pace;
      expectSame(runAgain(first, options), expected);
    }

    options.listener = nullptr;
    options.pace = {1, Pace::Shortcuts::Never};
    const Recording fromLog = runAgain(first, options, &logging);
    options.pace = {4, Pace::Shortcuts::Always};
    options.listener = &logCounter;
    expectSame(runAgain(first, options, &logging), fromLog);
  }

  // The comparison means something only if each way of running a block is common, and mistakes are too.
  const uint64_t blocks = uint64_t{3} * seeds * kColumns * kRows;
  EXPECT_GT(counter.played, blocks / 4);
  EXPECT_GT(counter.digests - counter.played, blocks / 20);
  EXPECT_GT(logging.takenLogs, seeds / 4);
  EXPECT_GT(logCounter.played, blocks / 30);
  EXPECT_GT(mistaken, seeds / 10);
}

TEST(Shortcuts, ALargeLaunchTakesThemUnaskedAndStillFindsOneBadBlock) {
  const Recording first =
      runSource(R"(
    __global__ void flip(const float* in, float* out) {
      __shared__ float tile[256];
      int i = blockIdx.x * 256 + threadIdx.x;
      tile[threadIdx.x] = in[i];
      if (blockIdx.x != 3001) __syncthreads();
      out[i] = tile[255 - threadIdx.x];
    })",
                {.grid = "4096", .block = "256", .shapes = {{"in", "1048576"}, {"out", "1048576"}}});

  ShortcutCounter counter;
  const Recording again = runAgain(first, {.listener = &counter, .pace = {2}});
  EXPECT_GT(counter.played, 3900);
  EXPECT_THAT(kindsOf(again), ElementsAre("race"));
  EXPECT_EQ(again.findings[0].witness.block, 3001);
}

TEST(Shortcuts, BlocksThatEachNeedTheOneBeforeGetTheirTurn) {
  const Recording recording = runSource(
      R"(
    __global__ void number(int* next, int* out) {
      out[blockIdx.x * blockDim.x + threadIdx.x] = atomicAdd(next, 1);
    })",
      {.grid = "2048", .block = "64", .settings = {{"next", "zeros"}}, .shapes = {{"next", "1"}, {"out", "131072"}}});
  const Recording again = runAgain(recording, {.pace = {4, Pace::Shortcuts::Always}});

  for (int64_t i = 0; i < 131072; i += 1021) {
    EXPECT_EQ(again.kernels().memory[0][1].cell(recording.kernels().buffers[1], i)->integer(), i);
  }
}

}  // namespace
}  // namespace warpwalk::test
