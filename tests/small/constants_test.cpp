// Other values for a source's macros and constants.
#include "setup/constant_values.hpp"
#include "support/support.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

using Reach = setup::ConstantValues::Reach;

/// The constants that the kernel k uses, as "NAME=value".
std::vector<std::string> constantsIn(const std::string& text, const setup::GivenValues& given = {},
                                     const std::vector<std::string>& defines = {}) {
  const SourceFile source{"k.cu", text};
  std::vector<std::string> found;
  for (const Constant& constant : setup::ConstantValues(source, {"k"}, defines, Reach::Kernels).listWith(given)) {
    found.push_back(constant.name + '=' + std::to_string(constant.value));
  }
  return found;
}

std::string textWith(const std::string& text, const setup::GivenValues& given) {
  const SourceFile source{"k.cu", text};
  return setup::ConstantValues(source, {"k"}, {}, Reach::Kernels).textWith(given);
}

constexpr const char* kEveryForm = R"(
#define AREA (TILE * TILE)  // It comes before what it needs.
#define TILE 0x10
#define AT(i) ((i) * kStride)
#define NAME "tile"
static constexpr unsigned kStride = 1'024u, kUnused = 3;
enum { Halo = 2, Wide = TILE + 2 * Halo };
const float kScale = 2;
__device__ int edge() { return Wide; }
__global__ void k(int* a) { const int half{AREA / 2}; a[AT(half)] = edge() * kScale; }
)";

TEST(Constants, EveryFormIsFoundIfTheKernelUsesIt) {
  EXPECT_THAT(constantsIn(kEveryForm),
              ElementsAre("AREA=256", "TILE=16", "kStride=1024", "Halo=2", "Wide=20", "half=128"));
}

TEST(Constants, DerivedOnesFollowUnlessTheyAreGivenToo) {
  EXPECT_THAT(constantsIn(kEveryForm, {{"TILE", "4"}, {"Wide", "2 * TILE + 1"}}),
              ElementsAre("AREA=16", "TILE=4", "kStride=1024", "Halo=2", "Wide=9", "half=8"));
}

TEST(Constants, VariablesAndParametersHideThem) {
  EXPECT_THAT(constantsIn(R"(
const int n = 1000, x = 5, i = 7;
__global__ void k(int* a, int n, const int by = 3) { const int half = n / 2; int i = threadIdx.x; a[i] = half * by; })"),
              IsEmpty());
}

TEST(Constants, OnlyThePreprocessorKnowsWhichBranchCounts) {
  const std::string text =
      "#ifdef BIG\n#define T 32\n#else\n#define T 16\n#endif\n#define U (T + 1)\n"
      "__global__ void k(int* a) { a[U] = 1; }";
  EXPECT_THAT(constantsIn(text), IsEmpty());
  EXPECT_THAT(constantsIn(text, {{"T", "4"}}), ElementsAre("T=4", "U=5"));
  EXPECT_THAT(constantsIn("#ifndef T\n#define T 16\n#endif\n__global__ void k(int* a) { a[T] = 1; }", {}, {"T=8"}),
              ElementsAre("T=8"));
}

TEST(Constants, TheRestOfTheSourceKeepsItsPlace) {
  const std::string kernel = "__global__ void k(int* a) { a[A] = B; }";
  EXPECT_EQ(textWith("const int A = 1 << 10, B = 8;" + kernel, {{"A", "4"}, {"B", "128"}}),
            "const int A = 4      , B=128;" + kernel);
  EXPECT_EQ(textWith("#define A (4ul * \\\r\n 2) // c\r\n#define B 2\r\n" + kernel, {{"A", "3"}, {"B", "-1"}}),
            "#define A 3ul    \\\r\n    // c\r\n#define B (-1)\r\n" + kernel);
}

constexpr const char* kTiled = R"(#define TILE 16
__global__ void flip(const float* in, float* out) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = in[blockIdx.x * TILE + threadIdx.x];
  out[blockIdx.x * TILE + threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}
)";

TEST(Constants, AGuessedLaunchFollowsAndTheRecordingHasTheUsersText) {
  const Recording recording = decodeRecording(encodeRecording(runSource(kTiled, {.settings = {{"TILE", "4"}}})), "");
  EXPECT_EQ(recording.launches[0].launch.block.x, 4U);
  EXPECT_EQ(recording.sources[0].text, kTiled);
  EXPECT_EQ(changedConstantsText(recording), "Unlike in the source, TILE is 4 (not 16).");
  ASSERT_THAT(kindsOf(recording), ::testing::Contains("race"));
  EXPECT_THAT(recording.findings[0].lines, ::testing::UnorderedElementsAre(4, 5));
}

TEST(Constants, HostLinesAndFormulasFollow) {
  const std::string withHost = std::string(kTiled) + "// host: flip<<<32 / TILE, TILE>>>(in, out);\n";
  EXPECT_EQ(launchText(runSource(withHost, {.settings = {{"TILE", "4"}}}), 0), "flip<<<8, 4>>>(in, out)");
  EXPECT_EQ(launchText(runSource(kTiled, {.grid = "48 / TILE", .block = "TILE"}), 0), "flip<<<3, 16>>>(in, out)");
}

TEST(Constants, ALaunchFileKeepsThem) {
  const std::string source = scratchFile("flip.cu", kTiled);
  run({.target = source, .block = "TILE", .settings = {{"TILE", "4"}}});
  const std::string saved = scratchFile("flip.toml", lesson::launchFileText(sharedEngine().launchFile()));
  const Recording recording = run({.target = saved});
  EXPECT_EQ(recording.launches[0].launch.block.x, 4U);
  EXPECT_EQ(recording.launches[0].launch.program.sharedArrays[0].length(), 4U);
}

TEST(Constants, ABadValueIsRefused) {
  EXPECT_EQ(errorOf({.target = scratchFile("flip.cu", kTiled), .settings = {{"TILE", "2.5"}}}),
            "TILE takes a whole number or a formula of the constants, not '2.5'");
}

TEST(Constants, AProgramIsBuiltAgain) {
  const std::string path = inCheckout("tests/data/programs/large_launches.cu");
  const Recording recording = run({.target = path, .settings = {{"kTile", "4"}, {"kSide", "10"}}});
  EXPECT_THAT(launchText(recording, 1), StartsWith("transpose<<<dim3(3, 3), dim3(4, 4)>>>"));
  EXPECT_EQ(recording.sources[0].text, readFile(path));
  EXPECT_EQ(changedConstantsText(recording), "Unlike in the source, kTile is 4 (not 16) and kSide is 10 (not 40).");
  EXPECT_THAT(errorOf({.target = path, .settings = {{"ktile", "4"}}}),
              HasSubstr("no integer macro or constant named ktile"));
}

}  // namespace
}  // namespace warpwalk::test
