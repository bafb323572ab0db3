// Files with a solve() and no main().
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "support/support.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

std::string solveFile(const std::string& name) { return inCheckout("tests/data/solve/" + name + ".cu"); }

class Solve : public OnEachDevice {
 protected:
  static Recording solved(const std::string& name, Request request = {}) {
    request.target = solveFile(name);
    request.device = device();
    return run(request);
  }
};
RUN_ON_EACH_DEVICE(Solve);

/// The guessed shapes of the latest run, as "A[M][K] B[K][N]".
std::string guessedShapes(const Recording& recording) {
  std::vector<std::string> shapes;
  for (const Array& buffer : recording.solveCall->buffers) {
    const auto& shape = sharedEngine().launchFile().buffers.at(buffer.name).shape;
    shapes.push_back(fmt::format("{}[{}]", buffer.name, fmt::join(shape, "][")));
  }
  return fmt::format("{}", fmt::join(shapes, " "));
}

TEST_P(Solve, RecordsEveryLaunchAndNamesTheBuffersAsSolveDoes) {
  const Recording recording = solved("normalise", {.settings = {{"input", "3,0,4"}}});
  EXPECT_EQ(standingOf(recording), Standing::Clean);
  EXPECT_THAT(valuesOf(recording, "output"), ElementsAre(0.6F, 0, 0.8F));
  ASSERT_EQ(recording.launches.size(), 2);
  EXPECT_EQ(launchText(recording, 1), "divide<<<1, 256>>>(input, sum, output, 3)");
  EXPECT_FALSE(recording.isGuessed("N"));
  EXPECT_EQ(recording.sources[0].text, readFile(solveFile("normalise")));
  EXPECT_EQ(valuesOf(decodeRecording(encodeRecording(recording), "copy"), "output"), valuesOf(recording, "output"));
}

TEST_P(Solve, LengthsAreFormulasOfTheScalars) {
  const std::map<std::string, std::string> kShapes{
      {"product", "A[M][K] B[K][N] C[M][N]"},
      {"transpose", "input[rows][cols] output[cols][rows]"},
      {"smooth", "signal[length] filter[filter_size] output[length - filter_size + 1]"},
      {"blur",
       "picture[height][width] mask[mask_rows][mask_cols] output[height - mask_rows + 1][width - mask_cols + 1]"},
      {"darken", "image[height][width][4]"},
      {"tally", "values[N] histogram[num_bins]"},
      {"batched_rows", "x[batch][rows][cols] sums[batch][rows]"},
      {"neighbours", "distances[N][N] shortest[N][N]"},
      {"sparse", "row_ptr[rows + 1] columns[nnz] values[nnz] x[rows] y[rows]"}};
  for (const auto& [name, shapes] : kShapes) {
    const Recording recording = solved(name);
    EXPECT_EQ(guessedShapes(recording), shapes);
    EXPECT_EQ(standingOf(recording), Standing::Clean) << name;
  }
}

TEST_P(Solve, ASumStartsAtZeroAndNeedsSeveralBlocks) {
  const Recording recording = solved("dot");
  const std::vector<double> u = inputOf(recording, "u");
  EXPECT_THAT(valuesOf(recording, "answer"),
              ElementsAre(std::inner_product(u.begin(), u.end(), inputOf(recording, "v").begin(), 0.0)));
  EXPECT_GT(recording.launches[0].launch.grid.x, 1);
  EXPECT_NE(u.size() % 32, 0);
  EXPECT_EQ(recording.guesses.back().text, "answer has 1 element, set to 0 before the call");
}

TEST_P(Solve, ItsOwnBuffersDoNotTakeTheNamesOfItsParameters) {
  const Recording recording = solved("running_sum", {.settings = {{"input", "1,2,3,4,5"}}});
  EXPECT_THAT(valuesOf(recording, "output"), ElementsAre(1, 3, 6, 10, 15));
  EXPECT_EQ(launchText(recording, 0), "step<<<1, 64>>>(from, to, 5, 1)");
}

TEST_P(Solve, OneThatCopiesToTheDeviceGetsTheHostsMemory) {
  const Recording recording = solved("from_host", {.settings = {{"input", "1,2,3"}}});
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  EXPECT_THAT(valuesOf(recording, "squares"), ElementsAre(1, 4, 9));
  EXPECT_THAT(valuesOf(recording, "last"), ElementsAre(9));
}

TEST_P(Solve, TheSizesFollowWhatTheUserGave) {
  const Recording lists = solved("product", {.settings = {{"A", "1,2,3,4,5,6"}, {"B", "1,0,0,1,1,1"}}});
  EXPECT_THAT(valuesOf(lists, "C"), ElementsAre(4, 5, 10, 11));
  const Recording shapes = solved("product", {.settings = {{"N", "5"}}, .shapes = {{"A", "4x7"}}});
  EXPECT_THAT(shapes.solveCall->buffers[1].shape, ElementsAre(7, 5));
  EXPECT_THAT(shapes.solveCall->buffers[2].shape, ElementsAre(4, 5));
  EXPECT_THAT(kindsOf(solved("darken", {.shapes = {{"image", "24"}}})), IsEmpty());
}

TEST_P(Solve, TheGuessesExposeMistakesAndTheFindingsSaySo) {
  const std::map<std::string, std::string> kKinds{
      {"GUARD=i <= n", "out-of-bounds"}, {"GUARD=true", "out-of-bounds"}, {"BLOCKS=count / 256", "unwritten-output"}};
  for (const auto& [mistake, kind] : kKinds) {
    const Recording recording = solved("difference", {.defines = {mistake}});
    EXPECT_EQ(guessedShapes(recording), "left[count] right[count] gap[count]") << mistake;
    ASSERT_THAT(kindsOf(recording), ElementsAre(kind)) << mistake;
    EXPECT_THAT(recording.findings[0].message(), StartsWith("This rests on guesses (count = "));
  }
  EXPECT_THAT(kindsOf(solved("product", {.defines = {"ROW_OF_A=N"}})), ElementsAre("out-of-bounds"));
}

TEST_P(Solve, CodeWithNoGuardsGetsWholeTilesAndANote) {
  for (const char* rounding : {"ROUND_UP=0", "ROUND_UP=15"}) {
    const Recording product = solved("whole_tiles", {.defines = {rounding}});
    EXPECT_EQ(guessedShapes(product), "A[M][K] B[K][N] C[M][N]") << rounding;
    EXPECT_THAT(kindsOf(product), IsEmpty()) << rounding;
    EXPECT_THAT(product.guesses.back().text, HasSubstr("M, K and N are multiples of 16"));
  }
  EXPECT_TRUE(solved("whole_tiles", {.settings = {{"K", "20"}}}).hasErrors());

  const Recording vectors = solved("difference", {.defines = {"GUARD=true", "BLOCKS=count / 256"}});
  EXPECT_THAT(kindsOf(vectors), IsEmpty());
  EXPECT_THAT(vectors.guesses.back().text, HasSubstr("count is a multiple of 256"));
}

TEST(SolveCommand, ReportsItsArgumentsInJson) {
  const Finished finished = runWarpwalk(
      {"check", solveFile("normalise"), "--device", "cpu", "--json", "--set", "N=4", "--set", "input=constant:2"});
  EXPECT_EQ(finished.status, 0);
  const auto report = nlohmann::json::parse(finished.out);
  EXPECT_EQ(report["buffers"]["output"]["values"], nlohmann::json({0.5, 0.5, 0.5, 0.5}));
  EXPECT_EQ(report["parameters"], nlohmann::json({{"N", 4}}));
  EXPECT_EQ(report["guesses"][1]["message"], "output has N = 4 elements");
  EXPECT_EQ(report["launches"].size(), 2);
}

TEST(SolveCommand, RefusesWhatDoesNotApply) {
  EXPECT_EQ(errorOf({.target = solveFile("normalise"), .settings = {{"n", "4"}}}),
            "solve has no parameter or buffer named 'n'; it has input, output and N");
  EXPECT_THAT(errorOf({.target = solveFile("normalise"), .arguments = {"4"}}), HasSubstr("--set and --shape"));
}

TEST(SolveCommand, RunsHostCodeOnlyWhereAWholeProgramWould) {
  const auto runsHostCode = [](const std::string& text, Request request = {}) {
    request.target = scratchFile("which.cu", text);
    return sharedEngine().isWholeProgram(request);
  };
  const std::string solve = "__global__ void k(int* a) {}\nvoid solve(int* a) { k<<<1, 1>>>(a); }\n";
  EXPECT_TRUE(runsHostCode(solve));
  EXPECT_FALSE(runsHostCode(solve, {.kernel = "k"}));
  EXPECT_FALSE(runsHostCode(solve, {.block = "4"}));
  EXPECT_FALSE(runsHostCode("__global__ void solve(int* a) {}"));
  EXPECT_FALSE(runsHostCode("void solve(int* a);"));
  EXPECT_FALSE(runsHostCode("void solve(std::vector<int>& v, int* a) {}"));

  // A backend runs no host code unless it is given a console.
  const auto outcome = makeLocalBackend()->run({.target = solveFile("normalise")}, [] { return false; }, nullptr);
  EXPECT_THAT(outcome->failure()->message, HasSubstr("runs only when you ask"));
}

TEST(SolveCommand, MarkingNeverCallsIt) {
  const std::string trace = scratchFolder() / "called";
  const std::string answer = readFile(inCheckout("kernels/matrices/solutions/matrix_add.cu")) +
                             "\n#include <cstdio>\nvoid solve(float* a) { fopen(\"" + trace + "\", \"w\"); }\n";
  const Finished finished = runWarpwalk({"check", scratchFile("answer.cu", answer), "--exercise", "ex-matrix-add"});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_FALSE(std::filesystem::exists(trace));
}

}  // namespace
}  // namespace warpwalk::test
