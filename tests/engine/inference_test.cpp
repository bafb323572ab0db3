#include <algorithm>

#include "base/text.hpp"
#include "lesson/launch_file.hpp"
#include "support/support.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

/// Runs one of the files in tests/data/kernels.
Recording runKernel(const std::string& name, Request request = {}) {
  request.target = inCheckout("tests/data/kernels/" + name + ".cu").string();
  return run(request);
}

/// Each visible buffer's name and type, as in "a float[5][7]".
std::vector<std::string> buffersOf(const Recording& recording) {
  std::vector<std::string> types;
  for (const Array& buffer : recording.kernels().buffers) {
    if (!buffer.hidden) types.push_back(buffer.name + " " + typeText(buffer));
  }
  return types;
}

/// Runs one of those files with a part of its text replaced.
Recording runChanged(const std::string& name, std::string_view from, std::string_view to) {
  const std::string source = readFile(inCheckout("tests/data/kernels/" + name + ".cu"));
  EXPECT_THAT(source, HasSubstr(from));
  return runSource(replaced(source, from, to));
}

/// The grid and the block, as in "3 x 2 of 16".
std::string launchOf(const Recording& recording) {
  const Launch& launch = recording.launches[0].launch;
  return extentText(launch.grid) + " of " + extentText(launch.block);
}

std::string guessesOf(const Recording& recording) {
  std::string text;
  for (const Guess& guess : recording.guesses) text += guess.text + "\n";
  return text;
}

TEST(Inference, EveryCorrectKernelRunsCleanWithNothingSaid) {
  for (const auto& entry : std::filesystem::directory_iterator(inCheckout("tests/data/kernels"))) {
    // These go out of bounds, and divide by zero, on purpose.
    if (entry.path().stem() == "unguarded" || entry.path().stem() == "integer_edges") continue;
    const Recording recording = runKernel(entry.path().stem());
    EXPECT_FALSE(recording.hasErrors()) << entry.path() << recording.findings[0].message();
    EXPECT_TRUE(recording.isGuessed("block") && recording.isGuessed("grid")) << entry.path();
  }
}

TEST(Inference, TheInnerSidesOfAProductAgree) {
  const Recording recording = runSource(R"(
__global__ void k(const float* a, const float* b, float* c, int aRows, int aCols, int bRows, int bCols) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= aRows || col >= bCols) return;
  float sum = 0;
  for (int i = 0; i < aCols; i++) sum += a[row * aCols + i] * (i < bRows ? b[i * bCols + col] : 0);
  c[row * bCols + col] = sum;
})");
  const std::vector<Array>& buffers = recording.kernels().buffers;
  EXPECT_EQ(buffers[0].shape.at(1), buffers[1].shape.at(0));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(Inference, PointersThatCannotBeMadeUpAreNotTheKernelsMistake) {
  const Recording recording = runSource(
      "struct Row { float* data; };\n__global__ void k(const Row* rows, float* out) { *out = rows->data[0]; }");
  EXPECT_FALSE(recording.hasErrors());
  ASSERT_TRUE(recording.hasWarnings());
  EXPECT_THAT(recording.findings[0].hint, HasSubstr("holds pointers"));
}

TEST(Inference, ABlockHasAThreadForEachSharedCellThatItClears) {
  const Recording recording = runSource(readFile(inCheckout("kernels/atomics/solutions/histogram.cu")));
  EXPECT_EQ(recording.launches[0].launch.block.x, 16);
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(Inference, MatricesGetTheirOwnSizesAndTheBlockFitsTheTile) {
  const Recording recording = runKernel("tiled_product", {.settings = {{"rows", "5"}, {"inner", "7"}, {"cols", "9"}}});
  EXPECT_THAT(buffersOf(recording), ElementsAre("a float[5][7]", "b float[7][9]", "c float[5][9]"));
  EXPECT_EQ(recording.launches[0].launch.block, (Dim3{4, 4, 1}));
  EXPECT_EQ(recording.launches[0].launch.grid, (Dim3{3, 2, 1}));
  EXPECT_EQ(typeText(recording.launches[0].launch.program.sharedArrays.at(1)), "float[4][4]");
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(Inference, LengthsFollowTheParameterNotTheLaunchSoMistakesShow) {
  const char* source = "__global__ void k(float* out, int n) { out[blockIdx.x * blockDim.x + threadIdx.x] = n; }";
  const Recording over = runSource(source, {.grid = "3", .block = "8", .settings = {{"n", "20"}}});
  ASSERT_THAT(kindsOf(over), ElementsAre("out-of-bounds"));
  EXPECT_THAT(over.findings[0].message(),
              StartsWith("This rests on a guess (out has n = 20 elements). Line 1: 4 threads wrote"));

  EXPECT_THAT(kindsOf(runSource(source, {.grid = "2", .block = "8", .settings = {{"n", "20"}}})),
              ElementsAre("unwritten-output"));
  EXPECT_THAT(buffersOf(runSource(source, {.grid = "4", .block = "5"})), ElementsAre("out float[20]"));
}

TEST(Inference, AOneDimensionalLaunchOfAMatrixKernelLeavesRowsUnwritten) {
  const Recording recording = runKernel("tiled_product", {.grid = "2", .block = "4"});
  EXPECT_THAT(buffersOf(recording), ElementsAre("a float[7][11]", "b float[11][9]", "c float[7][9]"));
  EXPECT_TRUE(recording.has(FindingKind::UnwrittenOutput));
}

TEST(Inference, DynamicSharedMemoryFollowsTheBlock) {
  const char* source = R"(__global__ void k(double* data) {
  extern __shared__ double tile[];
  tile[threadIdx.x + 1] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - threadIdx.x];
})";
  const Recording recording = runSource(source, {.block = "13"});
  EXPECT_EQ(recording.launches[0].launch.sharedBytes, 14 * sizeof(double));
  EXPECT_TRUE(recording.isGuessed("shared"));
  EXPECT_THAT(runSource(source, {.block = "13", .shared = "13"}).findings.at(0).hint, HasSubstr("counts bytes"));
}

TEST(Inference, GivenValuesDecideTheSizes) {
  const Recording vector = runKernel("saxpy", {.settings = {{"x", "7,14,21"}, {"y", "0,0,0"}, {"a", "1"}}});
  EXPECT_THAT(valuesOf(vector, "y"), ElementsAre(1, 2, 3));
  EXPECT_FALSE(vector.isGuessed("n"));

  const Recording matrix =
      runKernel("tiled_product", {.settings = {{"a", "0,8,2,2"}, {"b", "3,1,5,7"}}, .shapes = {{"a", "2x2"}}});
  EXPECT_THAT(valuesOf(matrix, "c"), ElementsAre(40, 56, 16, 16));

  const Recording bare =
      runSource("__global__ void k(const int* in, int* out) { out[threadIdx.x] = -in[threadIdx.x]; }",
                {.settings = {{"in", "1,2,3"}}});
  EXPECT_THAT(valuesOf(bare, "out"), ElementsAre(-1, -2, -3));
  EXPECT_THAT(kindsOf(bare), IsEmpty());
}

TEST(Inference, CourseworkGetsALaunchThatDoesTheWholeJob) {
  struct Case {
    std::string name;
    std::string launch;
    std::vector<std::string> buffers;
  };
  for (const auto& [name, launch, buffers] :
       std::vector<Case>{{"grey", "2 x 3 of 4 x 4", {"rgb unsigned char[11][21]", "grey unsigned char[11][7]"}},
                         {"heat_3d",
                          "3 x 3 x 3 of 4 x 4 x 4",
                          {"keep float", "share float", "now float[7][7][7]", "next float[7][7][7]"}},
                         {"merge_by_rank", "3 of 4", {"a int[7]", "b int[11]", "both int[18]"}},
                         {"register_tiles", "3 x 2 of 16", {"a float[32][8]", "b float[8][48]", "c float[32][48]"}},
                         {"row_softmax", "3 of 32", {"scores float[3][51]", "weights float[3][51]"}},
                         {"scan_up_and_down", "1 of 8", {"in int[9]", "out int[9]"}},
                         {"sparse_rows",
                          "2 of 4",
                          {"starts int[8]", "columns int[21]", "entries float[21]", "x float[7]", "y float[7]"}},
                         {"strip_product", "3 x 2 of 128", {"A float[64][8]", "B float[8][96]", "C float[64][96]"}}}) {
    const Recording recording = runKernel(name);
    EXPECT_EQ(launchOf(recording), launch) << name;
    EXPECT_EQ(buffersOf(recording), buffers) << name;
    EXPECT_THAT(kindsOf(recording), ::testing::Each("rounding")) << name;
  }
}

TEST(Inference, OverlappingTilesCoverTheInsideAtAnySize) {
  for (const int side : {5, 6, 7, 8}) {
    const std::vector<double> next =
        valuesOf(runKernel("heat_3d", {.settings = {{"side", std::to_string(side)}}}), "next");
    EXPECT_EQ(std::ranges::count_if(next, [](double value) { return value > 0; }),
              (side - 2) * (side - 2) * (side - 2));
  }
}

TEST(Inference, ABinarySearchGetsSortedInputs) {
  const Recording recording = runKernel("merge_by_rank");
  std::vector<double> merged;
  std::ranges::merge(inputOf(recording, "a"), inputOf(recording, "b"), std::back_inserter(merged));
  EXPECT_TRUE(std::ranges::is_sorted(merged));
  EXPECT_EQ(valuesOf(recording, "both"), merged);
}

TEST(Inference, ASparseMatrixGetsOffsetsAndValidColumns) {
  const Recording recording = runKernel("sparse_rows", {.settings = {{"rows", "20"}}});
  const std::vector<double> starts = inputOf(recording, "starts");
  EXPECT_TRUE(std::ranges::is_sorted(starts));
  EXPECT_EQ(starts.front(), 0);
  EXPECT_EQ(starts.back(), inputOf(recording, "entries").size());
  EXPECT_LT(std::ranges::max(inputOf(recording, "columns")), 20);
  EXPECT_THAT(kindsOf(recording), IsEmpty());

  const Recording given = runKernel("sparse_rows", {.settings = {{"starts", "0,2,2,5"}}});
  EXPECT_THAT(buffersOf(given),
              ElementsAre("starts int[4]", "columns int[5]", "entries float[5]", "x float[3]", "y float[3]"));
  EXPECT_THAT(kindsOf(given), IsEmpty());
}

TEST(Inference, AScatterGetsAPermutationButARacyHistogramDoesNot) {
  const std::string head =
      "__global__ void k(const int* at, int* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x;";
  const Recording scatter = runSource(head + "if (i < n) out[at[i]] = i; }");
  EXPECT_THAT(inputOf(scatter, "at"), ::testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6));
  EXPECT_THAT(kindsOf(scatter), IsEmpty());
  EXPECT_THAT(kindsOf(runSource(head + "if (i < n) out[at[i]]++; }")), ElementsAre("race"));
}

TEST(Inference, AnOutputMayHaveSidesThatTheKernelComputes) {
  const Recording recording = runSource(R"(
__global__ void pool(const float* in, float* out, int height, int width, int window, int stride) {
  int rows = (height - window) / stride + 1, cols = (width - window) / stride + 1;
  int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (y >= rows || x >= cols) return;
  float sum = 0;
  for (int i = 0; i < window * window; i++) sum += in[(y * stride + i / window) * width + x * stride + i % window];
  out[y * cols + x] = sum;
})",
                                        {.settings = {{"height", "7"}, {"width", "11"}, {"stride", "2"}}});
  EXPECT_THAT(buffersOf(recording), ElementsAre("in float[7][11]", "out float[3][5]"));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(Inference, ABatchOfMatricesFollowsBothTheGridAndTheSize) {
  const Recording recording = runSource(R"(__global__ void k(float* out, int n) {
  int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < n && y < n) out[(blockIdx.z * n + y) * n + x] = 1;
})");
  EXPECT_THAT(buffersOf(recording), ElementsAre("out float[2][7][7]"));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(Inference, DataPassesTheKernelsOwnTests) {
  const Recording signs = runSource("__global__ void k(float* x) { if (x[threadIdx.x] < 0) x[threadIdx.x] = 0; }");
  EXPECT_LT(std::ranges::min(inputOf(signs, "x")), 0);
  EXPECT_GT(std::ranges::max(inputOf(signs, "x")), 0);

  const Recording marks =
      runSource("__global__ void k(unsigned* level) { if (level[threadIdx.x] == ~0u) level[threadIdx.x] = 1; }");
  EXPECT_THAT(inputOf(marks, "level"), ::testing::Contains(UINT32_MAX));
  EXPECT_GT(std::ranges::max(inputOf(runKernel("grey"), "rgb")), 150);
}

TEST(Inference, GuessesExposeMistakes) {
  struct Case {
    std::string name, from, to, finding;
  };
  for (const auto& [name, from, to, finding] :
       std::vector<Case>{{"collatz", "i >= n", "i > n", "out-of-bounds"},
                         {"collatz", "i >= n", "i >= n - 1", "unwritten-output"},
                         {"grey", " || y >= height", " || y > height", "out-of-bounds"},
                         {"grey", "grey[y * width", "grey[y * height", "out-of-bounds"},
                         {"tiled_product", "b[(base + ty) * cols", "b[(base + ty) * inner", "out-of-bounds"},
                         {"tiled_product", "a[row * inner + base", "a[row * rows + base", "out-of-bounds"},
                         {"tiled_product", "if (row < rows && col < cols) c", "c", "out-of-bounds"},
                         {"row_softmax", "c < cols; c += 32) sum", "c <= cols; c += 32) sum", "out-of-bounds"},
                         {"sparse_rows", "e < starts", "e <= starts", "out-of-bounds"},
                         {"merge_by_rank", "b[i], true", "b[i], false", "unwritten-output"},
                         {"heat_3d", "if (x < side && y < side && z < side) ", "", "out-of-bounds"},
                         {"heat_3d", "__syncthreads();", "", "race"},
                         {"strip_product", "__syncthreads();\n  }", "}", "race"},
                         {"register_tiles", "__syncthreads();\n    for", "for", "race"},
                         {"scan_up_and_down", "if (i + gap < SECTION) ", "", "out-of-bounds"}}) {
    EXPECT_THAT(kindsOf(runChanged(name, from, to)), ::testing::Contains(finding)) << name << ": " << to;
  }
}

TEST(Inference, AKernelWithNoGuardGetsWholeTilesAndANote) {
  EXPECT_THAT(guessesOf(runKernel("strip_product")),
              HasSubstr("needs whole tiles, since it has no guard for a partial one: K must be a multiple of 4, and M "
                        "and N must be multiples of 32"));
  EXPECT_THAT(guessesOf(runKernel("tiled_product")), Not(HasSubstr("whole tiles")));
  EXPECT_THAT(kindsOf(runKernel("strip_product", {.settings = {{"M", "40"}}})), ::testing::Contains("out-of-bounds"));
}

TEST(Inference, TheRestFollowsFromWhatTheUserGave) {
  EXPECT_EQ(launchOf(runKernel("register_tiles", {.settings = {{"m", "16"}, {"n", "64"}}})), "4 of 16");
  EXPECT_THAT(buffersOf(runKernel("row_softmax", {.grid = "5"})),
              ElementsAre("scores float[5][51]", "weights float[5][51]"));
  EXPECT_THAT(buffersOf(runKernel("grey", {.shapes = {{"rgb", "2x15"}}})),
              ElementsAre("rgb unsigned char[2][15]", "grey unsigned char[2][5]"));
}

TEST(Inference, WithNothingSensibleItAsksAndDoesNotPass) {
  const Recording recording =
      runSource("__global__ void k(int* out) { __shared__ int s[4]; s[threadIdx.x + 5000] = 1; *out = s[0]; }");
  EXPECT_THAT(guessesOf(recording), HasSubstr("--block"));

  const Recording powers = runSource(
      "__global__ void k(const int* in, int* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x;"
      "if (i < n) out[i] = in[(1 << i) % 60000 * (i > 5)]; }");
  EXPECT_THAT(guessesOf(powers), HasSubstr("--shape in=N"));
  EXPECT_TRUE(powers.hasErrors() || powers.hasWarnings());
}

TEST(Inference, KindsOfDataSurviveInALaunchFile) {
  lesson::LaunchPlan plan{.source = inCheckout("tests/data/kernels/sparse_rows.cu")};
  plan.buffers["starts"] = {.fill = lesson::Fill::Offsets, .limit = "3 * rows"};
  const lesson::LaunchFile read = lesson::parseLaunchFile(lesson::launchFileText(plan), "saved.toml", "");
  EXPECT_EQ(read.buffers.at("starts").fill, lesson::Fill::Offsets);
  EXPECT_EQ(read.buffers.at("starts").limit, "3 * rows");
}

TEST(Inference, KernelsAreChosenByName) {
  EXPECT_EQ(runKernel("scan").launches[0].launch.program.name, "scan<float, 8>");
  const Recording named = runKernel("scan", {.kernel = "scan<int,4>", .settings = {{"in", "1,2,3,4"}}});
  EXPECT_THAT(valuesOf(named, "out"), ElementsAre(1, 3, 6, 10));

  const std::string two = scratchFile(
      "two.cu", "__global__ void one(int* o) { *o = 1; }\nnamespace mine { __global__ void two(int* o) { *o = 2; } }");
  EXPECT_TRUE(run({.target = two}).isGuessed("kernel"));
  EXPECT_THAT(valuesOf(run({.target = two, .kernel = "two"}), "o"), ElementsAre(2));
  EXPECT_EQ(errorOf({.target = two, .kernel = "three"}), "two.cu has no kernel three; it has one and two");
}

TEST(Sources, HeadersAreFoundAndTheCacheSeesThemChange) {
  const std::string source = scratchFile(
      "my code/größe.cu",
      "\xEF\xBB\xBF#include \"factor.cuh\"\r\n// é\r\n__global__ void k(int* out) { *out = scaled(BASE); }\r\n");
  for (const int factor : {2, 3}) {
    scratchFile("headers/factor.cuh", "__device__ int scaled(int x) { return x * " + std::to_string(factor) + "; }");
    const Recording recording =
        run({.target = source, .includeFolders = {(scratchFolder() / "headers").string()}, .defines = {"BASE=7"}});
    EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(7 * factor));
    EXPECT_THAT(recording.launches[0].launch.program.files, ::testing::UnorderedElementsAre("größe.cu", "factor.cuh"));
  }
}

}  // namespace
}  // namespace warpwalk::test
