#include <cmath>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

constexpr const char* kUnguarded = R"(__global__ void scale(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i] + 1;
})";

/// Asks for kUnguarded to run on 1,000 elements, with blocks of 256 threads.
Request thousand(const char* grid) {
  return {.grid = grid, .block = "256", .settings = {{"n", "1000"}}, .shapes = {{"x", "1000"}, {"y", "1000"}}};
}

TEST(Findings, AnAccessOutOfBoundsIsNamedCountedAndSkipped) {
  const Recording recording = runSource(kUnguarded, thousand("4"));
  ASSERT_THAT(kindsOf(recording), ElementsAre("out-of-bounds"));
  const Finding& read = recording.findings[0];
  EXPECT_EQ(read.message(),
            "Line 3: 24 threads read past the end of x (1,000 floats). The first is block 3, thread 232, where i = "
            "1000. The same happens with y.");
  EXPECT_EQ(read.hint, "The launch has 1,024 threads for 1,000 elements: guard the access with if (i < n).");
  EXPECT_THAT(read.lines, ElementsAre(3));
  EXPECT_EQ(read.count, 24U);
  EXPECT_EQ(valuesOf(recording, "y")[999], inputOf(recording, "x")[999] + 1);
}

TEST(Findings, ASkippedLoadGivesZero) {
  const Recording recording = run(
      {.target = inCheckout("tests/data/kernels/unguarded.cu").string(), .block = "3", .settings = {{"in", "5,6,7"}}});
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(3, 8, 9));
  EXPECT_THAT(recording.findings.at(0).message(),
              HasSubstr("before the start of in (3 floats). It is block 0, thread 0, at in[-1], where i = 0."));
}

TEST(Findings, AnOutputThatNothingWroteIsReported) {
  const Recording recording = runSource(kUnguarded, thousand("n / 256"));
  ASSERT_THAT(kindsOf(recording), ElementsAre("unwritten-output"));
  EXPECT_EQ(recording.findings[0].count, 232U);
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("They are y[768] to y[999]"));
  EXPECT_TRUE(std::isnan(valuesOf(recording, "y")[768]));
}

TEST(Findings, AnOutputWithNoElementWrittenSaysSo) {
  scratchFile("silent.cu", "__global__ void k(int* out) {}");
  const std::string launchFile =
      scratchFile("silent.toml", "source = 'silent.cu'\n[buffers]\nout = { fill = 'unset' }");
  const auto messageFor = [&](const char* length) {
    return run({.target = launchFile, .grid = "1", .block = "32", .shapes = {{"out", length}}})
        .findings.at(0)
        .message();
  };

  EXPECT_EQ(messageFor("10"), "No thread wrote any of the 10 elements of out. They are out[0] to out[9].");
  EXPECT_EQ(messageFor("1"), "No thread wrote the only element of out. It is out[0].");
}

TEST(Findings, EachArrayHasItsOwnBounds) {
  const Recording recording = runSource(R"(__constant__ int table[1] = {1};
__global__ void k(int* out) {
  __shared__ int first[4], second[4];
  int mine[2] = {0, 0}, next[2] = {7, 7};
  second[threadIdx.x] = 1;
  first[threadIdx.x + 1] = 2;
  mine[threadIdx.x] = 3;
  out[threadIdx.x] = table[threadIdx.x] + second[threadIdx.x] + next[0] + mine[0] - mine[0];
})",
                                        {.grid = "1", .block = "4"});
  ASSERT_THAT(kindsOf(recording), ElementsAre("out-of-bounds", "out-of-bounds", "out-of-bounds"));
  EXPECT_EQ(recording.findings[0].array, "first");
  EXPECT_EQ(recording.findings[1].array, "mine");
  EXPECT_EQ(recording.findings[2].array, "table");
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(9, 8, 8, 8));
}

TEST(Findings, BadPointersAndAlignment) {
  EXPECT_THAT(kindsOf(runSource("__global__ void k(int* out) { int* p = nullptr; out[0] = *p; }")),
              ElementsAre("invalid-pointer"));
  EXPECT_THAT(
      kindsOf(runSource("__global__ void k(const float* in, float* out) { out[0] = *(const double*)(in + 1); }")),
      ElementsAre("misaligned"));
}

TEST(Findings, SharedMemoryThatNothingWrote) {
  const Recording recording = runSource(R"(__global__ void k(int* out) {
  __shared__ int tile[8];
  if (threadIdx.x < 6) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
})",
                                        {.block = "8"});
  ASSERT_THAT(kindsOf(recording), ElementsAre("uninitialized-read"));
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("2 threads read tile where nothing had written it"));
}

TEST(Findings, AnImpossibleLaunchNamesItsLimitAndTouchesNothing) {
  const auto refusal = [](const char* grid, const char* block, const char* shared = "") {
    const Recording recording = run({.target = "grid-stride", .grid = grid, .block = block, .shared = shared});
    EXPECT_THAT(kindsOf(recording), ElementsAre("invalid-launch"));
    EXPECT_EQ(valuesOf(recording, "in").size(), 20U);
    return recording.findings.at(0).message();
  };
  EXPECT_THAT(refusal("n / 32", "32"), HasSubstr("gridDim.x is n / 32 = 0"));
  EXPECT_THAT(refusal("1", "0"), HasSubstr("blockDim.x is 0"));
  EXPECT_THAT(refusal("1", "64,64"), HasSubstr("64 x 64 = 4096 threads, and the limit is 1024"));
  EXPECT_THAT(refusal("1", "1,1,65"), HasSubstr("blockDim.z is 65, and the limit is 64"));
  EXPECT_THAT(refusal("1,65536", "4"), HasSubstr("gridDim.y is 65,536, and the limit is 65,535"));
  EXPECT_THAT(refusal("-1", "4"), HasSubstr("the limit is 2,147,483,647"));
  EXPECT_THAT(refusal("1", "4", "49153"), HasSubstr("49,153 bytes of shared memory, and the limit is 49,152"));
}

TEST(Findings, AnEmptyBlockIsTheMistakeEvenIfTheGuessedGridDividesByIt) {
  EXPECT_THAT(runSource(kUnguarded, {.block = "0"}).findings.at(0).message(),
              StartsWith("CUDA refuses this launch, so nothing runs: blockDim.x is 0"));
}

TEST(Findings, EndlessLoopsAndRecursionAreStopped) {
  const Recording loop =
      runSource("__global__ void k(int* out) {\n  int i = 0;\n  while (i < 5)\n    out[threadIdx.x] = i;\n}",
                {.grid = "40", .maxPasses = 50'000});
  ASSERT_THAT(kindsOf(loop), ElementsAre("no-progress"));
  EXPECT_THAT(loop.findings[0].lines, ElementsAre(3));
  EXPECT_THAT(kindsOf(runSource("__global__ void k() { for (;;) {} }")), ElementsAre("no-progress"));

  const Recording recursion =
      runSource("__device__ int f(int x) { return f(x + 1) + 1; }\n__global__ void k(int* out) { *out = f(0); }");
  EXPECT_THAT(recursion.findings.at(0).message(), HasSubstr("ran out of stack"));
}

TEST(Findings, ADeadlockSaysWhereTheThreadsWait) {
  const Recording recording =
      runSource("__global__ void k() {\n  if (threadIdx.x < 16) __syncwarp();\n  __syncthreads();\n}", {.block = "32"});
  ASSERT_THAT(kindsOf(recording), ElementsAre("barrier-divergence", "no-progress"));
  EXPECT_THAT(
      recording.findings[1].message(),
      HasSubstr("threads 0..15 wait at the __syncwarp on line 2, and threads 16..31 wait at the barrier on line 3"));
}

TEST(Findings, BlocksThatWaitForAllTheOthersAreNotEndless) {
  const char* source =
      "__global__ void meet(int* count) {\n  if (threadIdx.x == 0) {\n    atomicAdd(count, 1);\n    while "
      "(atomicAdd(count, 0) < gridDim.x) {}\n  }\n  __syncthreads();\n}\n";
  for (const auto& [grid, block] : {std::pair("1000", "256"), {"250", "1024"}, {"4000", "32"}}) {
    EXPECT_THAT(kindsOf(runSource(source, {.grid = grid, .block = block, .settings = {{"count", "0"}}})), IsEmpty())
        << grid;
  }
}

TEST(Findings, AFailedAssertionQuotesItsCondition) {
  const Recording recording =
      runSource("#include <cassert>\n__global__ void k() { assert(threadIdx.x < 3); }", {.block = "5"});
  ASSERT_THAT(kindsOf(recording), ElementsAre("assertion"));
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("2 threads failed the assertion `threadIdx.x < 3`"));
}

TEST(Findings, TheSerialVersionTellsWrongFromRounded) {
  const auto against = [](const std::string& formula) {
    return runSource(
        "__global__ void k(const float* in, float* out) { out[threadIdx.x] = " + formula +
            "; }\n"
            "void k_serial(const float* in, float* out) { for (int i = 0; i < 3; i++) out[i] = in[i] / 10; }",
        {.grid = "1", .block = "3", .settings = {{"in", "9,5,13"}}, .shapes = {{"out", "3"}}});
  };
  EXPECT_THAT(kindsOf(against("in[threadIdx.x] / 10")), IsEmpty());

  const Recording rounded = against("in[threadIdx.x] * 0.1f");
  EXPECT_THAT(kindsOf(rounded), ElementsAre("rounding"));
  EXPECT_FALSE(rounded.hasErrors());

  const Recording wrong = against("in[0] / 10");
  ASSERT_THAT(kindsOf(wrong), ElementsAre("wrong-result"));
  EXPECT_EQ(wrong.findings.at(0).message(),
            "2 of the 3 elements of out differ from k_serial. They are exactly all but the first element. out[1] is "
            "0.9, and k_serial gives 0.5.");
}

TEST(Findings, ALongSumInAnotherOrderIsRoundingButAMissedPartIsNot) {
  const auto summing = [](const std::string& end) {
    return kindsOf(runSource(R"(__global__ void k(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < )" +
                                 end + R"(; i += blockDim.x) sum += in[i];
  out[threadIdx.x] = sum;
}
float k_serial(const float* in, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += in[i];
  return sum;
})",
                             {.grid = "1",
                              .block = "64",
                              .settings = {{"n", "200000"}, {"in", "constant:0.1"}},
                              .shapes = {{"in", "200000"}, {"out", "64"}}}));
  };
  EXPECT_THAT(summing("n"), ElementsAre("rounding"));
  EXPECT_THAT(summing("n - n / 10"), ElementsAre("wrong-result"));
}

TEST(Findings, TheHintForBoundsNamesTheCause) {
  const auto hintFor = [](const std::string& statement) {
    return runSource(
               "__global__ void k(const int* in, int* out, int n) {\n  int i = threadIdx.x;\n  " + statement + "\n}",
               {.grid = "1",
                .block = "32",
                .settings = {{"n", "20"}, {"out", "zeros"}},
                .shapes = {{"in", "20"}, {"out", "32"}}})
        .findings.at(0)
        .hint;
  };
  EXPECT_THAT(hintFor("if (i <= n) out[i] = in[i];"),
              HasSubstr("lets i = 20 through, and indices end one below the length: write i < n."));
  EXPECT_THAT(hintFor("if (i < n) out[i] = in[i + 1];"),
              StartsWith("The index i + 1 must stay below n, and the test i < n"));
  EXPECT_THAT(hintFor("if (i < n) out[i] = in[i - 1];"), HasSubstr("if (i - 1 >= 0)"));
  EXPECT_THAT(hintFor("if (i < n) out[i] = in[(int)threadIdx.x - 1];"), HasSubstr("if ((int)(threadIdx.x - 1) >= 0)"));
  EXPECT_THAT(hintFor("if (i < n) out[i] = in[threadIdx.x - 1];"), HasSubstr("wrapped round instead of becoming -1"));
  EXPECT_THAT(hintFor("__shared__ int s[16]; s[i] = 1;"), StartsWith("A block has 32 threads for 16 elements"));
}

TEST(Findings, AnEndlessLoopSaysWhereEachWarpIs) {
  const Recording recording = runSource(R"(__global__ void k(int* out) {
  while (threadIdx.x >= 64) out[0] = 1;
  __syncthreads();
})",
                                        {.grid = "1", .block = "96", .maxPasses = 3000});
  ASSERT_THAT(kindsOf(recording), ElementsAre("no-progress"));
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("threads 0..63 (warps 0..1) wait at the barrier on line 3"));
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("threads 64..95 (warp 2) are in the loop on line 2"));
}

TEST(Advice, IsNeverAnErrorAndStaysOutOfLessonsThatDoNotAsk) {
  const std::string guarded =
      "__global__ void k(int* out, int n) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) out[i] = "
      "i;\n}";
  const Recording recording = runSource(guarded, {.grid = "5", .block = "40", .settings = {{"n", "100"}}});
  ASSERT_THAT(adviceOf(recording), ElementsAre("idle-blocks", "partial-warp"));
  EXPECT_FALSE(recording.hasErrors());
  EXPECT_EQ(recording.findings[0].message(),
            "2 of the 5 blocks have nothing to do: a grid of 3 would read and write the same.");
  EXPECT_EQ(recording.findings[1].message(),
            "24 of the 32 lanes of the last warp stay empty in a block of 40 threads.");
  EXPECT_THAT(runSource(guarded, {.grid = "4", .block = "32", .settings = {{"n", "100"}}}).findings, IsEmpty());
  EXPECT_THAT(runSource(guarded).findings, IsEmpty()) << "the launch is warpwalk's own guess";

  const auto inLesson = [&](const std::string& more) {
    scratchFile("advised.cu", guarded);
    return adviceOf(run({.target = scratchFile("advised.toml", "source = 'advised.cu'\ntext = 'Look.'\n" + more),
                         .grid = "5",
                         .block = "40",
                         .settings = {{"n", "100"}}}));
  };
  EXPECT_THAT(inLesson(""), IsEmpty());
  EXPECT_THAT(inLesson("notes = ['idle-blocks']"), ElementsAre("idle-blocks"));
}

TEST(CannotRun, ASerialVersionThatGivesNothingIsNoCheck) {
  EXPECT_EQ(errorOf({.target = scratchFile("empty.cu",
                                           "__global__ void k(int* out) { *out = 1; }\nvoid k_serial(int* out) {}")}),
            "the serial version k_serial writes no buffer and returns no value");
}

TEST(CannotRun, ACompileErrorHasTheCompilersMessageAndLine) {
  const std::string error = errorOf(
      {.target = scratchFile("typo.cu", "__global__ void k(int* out) {\n  __shared__ int s[4]; s[0] = oops;\n}")});
  EXPECT_THAT(error, HasSubstr("typo.cu(2): error: identifier \"oops\" is undefined"));
  EXPECT_THAT(error, Not(HasSubstr("warpwalk_type_of")));
}

TEST(CannotRun, WhatIsUnsupportedIsNamedWithItsLine) {
  const auto refusal = [](const std::string& statement) {
    return errorOf({.target = scratchFile(
                        "odd.cu", "__global__ void k(int* out) {\n  int x = 1;\n  " + statement + "\n  *out = x;\n}")});
  };
  EXPECT_EQ(refusal("asm volatile(\"vabsdiff.s32.s32.s32 %0, %0, 5;\" : \"+r\"(x));"),
            "odd.cu:3: warpwalk does not support the PTX instruction vabsdiff.s32.s32.s32");
  EXPECT_EQ(refusal("asm volatile(\"vmad.u32.u32.u32 %0, %0, %0, %0;\" : \"+r\"(x));"),
            "odd.cu:3: warpwalk does not support the PTX instruction vmad.u32.u32.u32");
  EXPECT_THAT(refusal("asm volatile(\"pmevent 1;\");"),
              HasSubstr("odd.cu:3: warpwalk does not support the PTX instruction pmevent"));
  EXPECT_THAT(refusal("x = tex1Dfetch<int>((cudaTextureObject_t)x, 0);"),
              HasSubstr("odd.cu:3: warpwalk does not support textures and surfaces (tex"));
  EXPECT_THAT(refusal("x = *(int*)malloc(4);"),
              HasSubstr("odd.cu:3: warpwalk does not support allocation in a kernel (malloc"));
}

}  // namespace
}  // namespace warpwalk::test
