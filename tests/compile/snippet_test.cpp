// Tests code as it is pasted from forums: with prose around it, parts missing, and damage from web pages.
#include "source/snippet.hpp"

#include "source/diagnostics.hpp"
#include "source/host_lines.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

Recording runPasted(std::string_view text, Request request = {}) {
  return runSource(source::tidySnippet(text), std::move(request));
}

/// The launch, followed by its formulas if it has any.
std::string launchOf(std::string_view text) {
  const Recording recording = runPasted(text);
  const std::string formulas = launchFormulasText(recording.launches[0]);
  return launchText(recording, 0) + (formulas.empty() ? "" : ": " + formulas);
}

constexpr const char* kScale = R"(
__global__ void scale(float* x, int n, float by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= by;
}
)";

TEST(Snippet, HostLinesAreSetAsideAndGiveTheLaunch) {
  const std::string post = "Here's my kernel:\n```cuda" + std::string(kScale) + R"(```
and I call it like this (it doesn't work):
int N = 1 << 6;
float* d_x;
cudaMalloc(&d_x, N * sizeof(float));
dim3 threads(16, 1, 1);
dim3 blocks((N + threads.x - 1) / threads.x);
scale<<<blocks, threads>>>(d_x, N, 1.5f);
...
)";

  EXPECT_THAT(source::tidySnippet(post),
              HasSubstr("}\n// host: and I call it like this (it doesn't work):\n// host: int N"));
  EXPECT_EQ(launchOf(post), "scale<<<4, 16>>>(x, 64, 1.5): 4 blocks, from (n + 16 - 1) / 16");
  EXPECT_EQ(runPasted(post, {.block = "8"}).launches[0].launch.grid.x, 8U);
}

TEST(Snippet, AWholeProgramLosesItsMainAndKeepsItsConstants) {
  EXPECT_EQ(launchOf("#include <iostream>\n#include \"book.h\"\nusing namespace std;\n#define THREADS 4\n" +
                     std::string(kScale) + R"(
void fill(float* x, int n) { for (int i = 0; i < n; i++) x[i] = rand(); }
int main(int argc, char** argv) {
  const int count = 10;
  const int seed = atoi(argv[1]);
  for (int i = 0; i < 3; i++) {
    scale<<<ceil((float)count / THREADS), THREADS>>>(d, count, 2);
  }
  cout << "done" << endl;
})"),
            "scale<<<3, 4>>>(x, 10, 2): 3 blocks, from ((n + 4 - 1) / 4)");
}

TEST(Snippet, TheLaunchKeepsItsMistakes) {
  EXPECT_EQ(launchOf(std::string(kScale) + "scale<<<ceil(10 / 16), 16>>>(x, 10, 2);"),
            "scale<<<0, 16>>>(x, 10, 2): 0 blocks, from (10 / 16)");
}

TEST(Snippet, DimensionsMayBeAssignedOneByOne) {
  EXPECT_EQ(launchOf("__global__ void k(int* a) { a[(blockIdx.y * 2 + threadIdx.y) * 4 + threadIdx.x] = 1; } "
                     "dim3 g, b; b.x = 4; b.y = 2; g.y = 3; k<<<g, b>>>(a);"),
            "k<<<dim3(1, 3), dim3(4, 2)>>>(a)");
}

TEST(Snippet, AConstantOfTheLaunchAloneBecomesAParameter) {
  const Recording recording =
      runPasted("__global__ void k(int* a) { a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\nk<<<N / 32, 32>>>(a);");
  EXPECT_EQ(launchText(recording, 0), "k<<<2, 32>>>(a)");
  EXPECT_EQ(launchFormulasText(recording.launches[0]), "2 blocks, from N / 32");
  EXPECT_TRUE(recording.isGuessed("N"));
}

TEST(Snippet, WhatWebPagesDoToCodeIsUndone) {
  EXPECT_EQ(
      source::tidySnippet("1 __global__ void k(int*\u00A0a) {\r\n2   if (threadIdx.x &lt; 2) printf(“hi”);\r\n3 }"),
      "__global__ void k(int* a) {\n  if (threadIdx.x < 2) printf(\"hi\");\n}\n");
}

TEST(Snippet, ALoneHelperGetsAKernel) {
  const Recording warp = runPasted(
      "__inline__ __device__\nint warpSum(int val) {\n  for (int d = 16; d > 0; d /= 2) val += __shfl_down_sync(~0u, "
      "val, d);\n  return val;\n}",
      {.settings = {{"val", "constant:3"}}});
  EXPECT_EQ(valuesOf(warp, "out").at(0), 96);

  const Recording block = runPasted(R"(template <int n, typename T>
__device__ void sum_reduce(int i, T* x) {
  for (int half = n / 2; half > 0; half /= 2) {
    __syncthreads();
    if (i < half) x[i] += x[i + half];
  }
})",
                                    {.settings = {{"x", "ramp"}}});
  EXPECT_THAT(block.sources[0].text, HasSubstr("sum_reduce<n, T>(t, x);"));
  EXPECT_EQ(valuesOf(block, "x").at(0), 28);
}

TEST(Snippet, MissingConstantsAreToldFromTypos) {
  const std::string text = source::tidySnippet(
      "__global__ void k(float* a) {\n  __shared__ real s[TILE];\n\tint i = threadidx.x;\n  a[i * width] = totl;\n  "
      "float total;\n}\nint width = 3;");
  std::vector<source::Diagnostic> diagnostics;
  try {
    run({.target = scratchFile("k.cu", text)});
  } catch (const source::CompileError& error) {
    diagnostics = error.diagnostics();
  }

  std::string definitions;
  for (const source::MissingName& name : source::missingNames(diagnostics, text)) definitions += name.definition();
  EXPECT_EQ(definitions, "typedef float real;\nconst int TILE = 8;\nconst int width = 3;\n");

  const auto typo = std::ranges::find(diagnostics, 3U, &source::Diagnostic::line);
  ASSERT_NE(typo, diagnostics.end());
  EXPECT_EQ(std::pair(typo->first, typo->end), (std::pair<size_t, size_t>(9, 18)));
  EXPECT_THAT(typo->message, HasSubstr("Did you mean threadIdx?"));
}

TEST(Snippet, EveryPrefixOfAPostIsHandled) {
  const std::string post =
      "template <typename T, int k = (3 > 2)> struct A {};\n#define N (4)\n" + std::string(kScale) +
      "dim3 b(4, 2), g{1}; g.x = ceil((float)N / b.x); scale<<<dim3(g.x, 1), b, sizeof(int)>>>(x, N, 2);";
  for (size_t length = 0; length <= post.size(); ++length) {
    const std::string tidy = source::tidySnippet(post.substr(0, length));
    EXPECT_NO_THROW(source::hostLaunchIn(tidy, ""));
    EXPECT_EQ(source::tidySnippet(tidy), tidy) << length;
  }
}

}  // namespace
}  // namespace warpwalk::test
