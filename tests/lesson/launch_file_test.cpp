#include "base/error.hpp"
#include "base/files.hpp"
#include "lesson/catalogue.hpp"
#include "lesson/formula.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

TEST(Formula, FollowsCsIntegerArithmetic) {
  const lesson::Names names{{"n", 20}, {"blockDim.x", 4}};
  EXPECT_EQ(lesson::evaluate("(n + 15) / 16", names), 2);
  EXPECT_EQ(lesson::evaluate("n/16*16 - -7 / 2 + n % 3", names), 21);
  EXPECT_EQ(lesson::evaluate("1 << 2 + 1", names), 8);
  EXPECT_EQ(lesson::evaluate("min(n, 0x10) + blockDim.x * sizeof(double)", names), 48);
  for (const char* bad : {"", "n +", "(n", "n / 0", "m", "1.5", "n n", "1 << 62 << 62", "sizeof(T)"}) {
    EXPECT_THROW(lesson::evaluate(bad, names), Error) << bad;
  }
  EXPECT_THAT(lesson::splitDimensions("dim3(min(n, 4), 2)"), ElementsAre("min(n, 4)", "2"));
}

/// Two launches, of which the second sums the buffer that the first writes.
constexpr const char* kTwoStages = R"(source = "stages.cu"
parameters = { n = 6 }
[[launch]]
kernel = "pairs"
grid = 1
block = "n / 2"
arguments = { out = "halves" }
[[launch]]
kernel = "total"
grid = 1
block = 1
arguments = { in = "halves", count = "n / 2" }
[buffers]
in = { shape = "n", fill = "ramp" }
)";

/// Writes a launch file with this text, beside the kernels that kTwoStages names, and returns its path.
std::string stagesFile(std::string_view text) {
  scratchFile(
      "stages.cu",
      R"(__global__ void pairs(const int* in, int* out) { out[threadIdx.x] = in[2 * threadIdx.x] + in[2 * threadIdx.x + 1]; }
__global__ void total(const int* in, int* out, int count) { int sum = 0; for (int i = 0; i < count; i++) sum += in[i]; *out = sum; })");
  return scratchFile("stages.toml", text);
}

TEST(LaunchFile, LaunchesPassBuffersOn) {
  const Recording recording = run({.target = stagesFile(kTwoStages)});
  EXPECT_THAT(valuesOf(recording, "halves"), ElementsAre(1, 5, 9));
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(15));
  EXPECT_EQ(launchText(recording, 1), "total<<<1, 1>>>(halves, out, 3)");
}

TEST(LaunchFile, AMistakeIsReportedWithItsLine) {
  EXPECT_THAT(errorOf({.target = stagesFile("source = \"stages.cu\"\n[[launch]]\ngird = 2\n")}),
              HasSubstr("stages.toml:3: 'gird' is unknown here"));
  EXPECT_THAT(errorOf({.target = stagesFile("source = \"stages.cu\"\ntitle = 3\n")}),
              HasSubstr("stages.toml:2: this must be text in quotes"));
  EXPECT_THAT(errorOf({.target = stagesFile("\nsource = stages.cu\n")}), HasSubstr("stages.toml:2: "));
  EXPECT_THAT(errorOf({.target = "grid-stride", .variant = "nope"}),
              HasSubstr("has no variant 'nope'; it has no-loop"));
}

TEST(MovedKernels, AreFoundInTheirChapters) {
  // The checkout's folder is where the data folder's link leads.
  for (const std::filesystem::path& kernels :
       {dataFolder() / "kernels", std::filesystem::path(inCheckout("kernels"))}) {
    for (const auto& [chapter, kernel] : {std::pair("threads", "vector_add.cu"),
                                          {"threads", "solutions/square.cu"},
                                          {"atomics", "histogram.cu"},
                                          {"atomics", "exercises/histogram.cu"},
                                          {"performance", "ladder/serial.cu"}}) {
      EXPECT_EQ(lesson::followMovedKernel(kernels / kernel), canonical(kernels / chapter / kernel));
    }
  }
}

TEST(MovedKernels, AreFoundThroughLinksAndRelativePaths) {
  namespace fs = std::filesystem;
  const fs::path kernels = dataFolder() / "kernels";
  const fs::path moved = canonical(kernels / "threads/vector_add.cu");
  const fs::path course = fs::path(scratchFile("linked course/notes.txt", "")).parent_path();
  create_directory_symlink(kernels, course / "theirs");
  fs::create_symlink("theirs/vector_add.cu", course / "add.cu");

  EXPECT_EQ(lesson::followMovedKernel(course / "theirs/vector_add.cu"), moved);
  EXPECT_EQ(lesson::followMovedKernel(course / "add.cu"), moved);
  EXPECT_EQ(lesson::followMovedKernel(relative(kernels) / "vector_add.cu"), moved);
  EXPECT_EQ(lesson::followMovedKernel(dataFolder() / "assets/lessons/../../kernels/vector_add.cu"), moved);
}

TEST(MovedKernels, LeaveEveryOtherPathAlone) {
  namespace fs = std::filesystem;
  const fs::path kernels = dataFolder() / "kernels";
  const fs::path own = scratchFile("own course/kernels/threads/vector_add.cu", "");
  const fs::path loop = own.parent_path() / "loop.cu";
  fs::create_symlink("loop.cu", loop);

  for (const fs::path& path : {kernels / "threads/vector_add.cu", kernels / "no_such.cu", kernels / "solutions",
                               own.parent_path().parent_path() / "vector_add.cu", loop, fs::path()}) {
    EXPECT_EQ(lesson::followMovedKernel(path), path);
  }
}

TEST(MovedKernels, StillOpenFromALaunchFile) {
  const std::string kernels = dataFolder() / "kernels";
  const std::string target = scratchFile("old.toml", "source = '" + kernels + "/exercises/square.cu'\n" +
                                                         "serial.source = '" + kernels + "/solutions/square.cu'\n");
  const lesson::LaunchFile file = lesson::openTarget(target);
  EXPECT_TRUE(equivalent(file.source, kernels + "/threads/exercises/square.cu"));
  EXPECT_TRUE(equivalent(file.serialSource, kernels + "/threads/solutions/square.cu"));

  EXPECT_THAT(errorOf({.target = scratchFile("gone.toml", "source = '" + kernels + "/gone.cu'")}),
              HasSubstr("gone.toml:1: there is no file " + kernels + "/gone.cu"));
}

TEST(HostLines, AVariableThatIsDefinedByItselfIsGuessed) {
  const Recording recording = run({.target = scratchFile("circular.cu", R"(
__global__ void k(int* out, int n, int m) { if (threadIdx.x < n) out[threadIdx.x] = m; }
// host: int n = 2, m = 3 + 4;
// host: n = n * n + n;
// host: k<<<1, 32>>>(out, n, m);
)")});
  EXPECT_THAT(launchText(recording, 0), ::testing::MatchesRegex(R"(k<<<1, 32>>>\(out, [0-9]+, 7\))"));
}

/// Returns a request for a kernel whose two-dimensional buffer `data` is read from a file with these contents.
Request withCsv(std::string_view contents) {
  return {.target = scratchFile("copy.cu",
                                "__global__ void k(float* data, int rows, int cols) { if (threadIdx.y < rows && "
                                "threadIdx.x < cols) data[threadIdx.y * cols + threadIdx.x] += 0; }"),
          .settings = {{"data", "@" + scratchFile("data.csv", contents)}}};
}

TEST(SavedFiles, RunWhateverTheirNamesAndLineEnds) {
  for (const char* name : {"<a>.cu", "a\"b.cu", "a\\b.cu", "größe 1.cu"}) {
    const Recording recording =
        run({.target = scratchFile(name, "// é\r__global__ void k(int* out) {\r  out[4] = 1;\r}\r"),
             .shapes = {{"out", "2"}}});
    EXPECT_EQ(recording.findings.at(0).file, name);
    EXPECT_THAT(recording.findings[0].lines, ElementsAre(3));
  }
}

TEST(SavedFiles, ALaunchFileMayHaveItsNameInCapitals) {
  scratchFile("k.cu", "__global__ void k(int* out) { out[0] = 3; }");
  const Recording recording =
      run({.target = scratchFile("K.TOML", "\uFEFFsource = \"k.cu\"\r\nlaunch = { grid = 1, block = 1 }\r\n")});
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(3));
}

TEST(Values, ADecimalCommaOrADashInAParameterIsNamed) {
  const std::string saxpy = inCheckout("tests/data/kernels/saxpy.cu");
  EXPECT_THAT(errorOf({.target = saxpy, .settings = {{"a", "0,5"}}}), HasSubstr("takes a decimal point"));
  EXPECT_THAT(errorOf({.target = saxpy, .settings = {{"a", "–2"}}}), HasSubstr("a dash"));
}

TEST(SavedFiles, NameWhatWasPastedFromSlides) {
  const auto errorIn = [](const std::string& name, const std::string& text) {
    return errorOf({.target = scratchFile(name, text)});
  };
  EXPECT_THAT(errorIn("quotes.cu", "__global__ void k() { printf(“hi”); }"), HasSubstr("typographic quotes"));
  EXPECT_THAT(errorIn("space.cu", "__global__ void k(int* v) {\n\u00a0v[0] = 1;\n}"), HasSubstr("non-breaking space"));
  EXPECT_THAT(errorIn("quotes.toml", "source = “k.cu”"), HasSubstr("typographic quotes"));
  EXPECT_THAT(errorIn("comment.cu", "__global__ void k() { typo; }  // “fine”"), Not(HasSubstr("typographic")));
}

TEST(Values, ACsvFileReadsTheSameHoweverItWasSaved) {
  for (const char* contents :
       {"1.5,2,3\n4,5,-6\n", "\uFEFF1.5,2,3\r\n4,5,-6\r\n\r\n", "1,5;2;3\n4;5;-6", "\"1.5\",\"2\",\"3\",\n4, 5, -6,\n",
        "1.5\t2\t3\n4\t5\t-6\n", "sep=;\r\n1,5;2;3\r\n4;5;\u22126\r\n"}) {
    const Recording recording = run(withCsv(contents));
    EXPECT_THAT(valuesOf(recording, "data"), ElementsAre(1.5, 2, 3, 4, 5, -6)) << contents;
    EXPECT_THAT(recording.kernels().buffers[0].shape, ElementsAre(2, 3)) << contents;
  }
}

TEST(Values, WhatDoesNotFitIsNamedWithItsPlace) {
  EXPECT_THAT(errorOf(withCsv("1,2\na,b\n")), HasSubstr("data.csv, row 2, column 1: 'a' is not a value of type float"));
  EXPECT_THAT(errorOf(withCsv("1,2\n3\n")),
              HasSubstr("data.csv, row 2, column 2: the row has 1 value, and the first row has 2"));
  EXPECT_THAT(errorOf({.target = "grid-stride", .settings = {{"in", "1,2.5"}}}),
              HasSubstr("column 2: '2.5' is not a value of type int"));
  EXPECT_THAT(errorOf({.target = "grid-stride", .settings = {{"n", "3000000000"}}}),
              HasSubstr("does not fit its type, int"));
  EXPECT_THAT(errorOf({.target = "grid-stride", .settings = {{"m", "3"}}}),
              HasSubstr("no parameter or buffer named 'm'; it has in, out and n"));
}

}  // namespace
}  // namespace warpwalk::test
