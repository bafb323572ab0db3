// Tests the lesson files that teachers write themselves.
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Runs a launch file that has these lines after its first, and returns the error.
std::string mistakeIn(const std::string& rest) {
  scratchFile("mistakes/k.cu", "__global__ void k(int* out, int n) { out[threadIdx.x] = n; }");
  return errorOf({.target = scratchFile("mistakes/one.toml", "source = 'k.cu'\n" + rest)});
}

TEST(LessonFiles, AMistakeIsReportedWithItsLine) {
  EXPECT_THAT(mistakeIn("[[tour]]\nat = 'out'"), HasSubstr("one.toml:2: this needs a text"));
  EXPECT_THAT(mistakeIn("[[tour]]\ntext = 'a'\nview = 'trees'"),
              HasSubstr("one.toml:4: this must be one of threads, tree, warps"));
  EXPECT_THAT(mistakeIn("[[tour]]\ntext = 'a'\nvisit = 0"), HasSubstr("one.toml:4: this must be a number from 1"));
  EXPECT_THAT(mistakeIn("[[try]]\nlabel = 'a'\nvariant = 'gone'"), HasSubstr("one.toml:4: there is no variant 'gone'"));
  EXPECT_THAT(mistakeIn("\n[prediction]\nquestion = 'a'"), HasSubstr("one.toml:3: a prediction needs exactly one of"));
  EXPECT_THAT(mistakeIn("[launch]\ngrid = '1,2,3,4'"), HasSubstr("one.toml:3: '1,2,3,4' has 4 dimensions"));
}

TEST(LessonFiles, AMistakeThatShowsOnlyWhenItRunsIsReportedWithItsLine) {
  EXPECT_THAT(mistakeIn("[launch]\nblock = 2\ngrid = ['m / 2', 1]"), HasSubstr("one.toml:4: in the formula 'm / 2'"));
  EXPECT_THAT(mistakeIn("[launch]\nkernel = 'q'"), HasSubstr("one.toml:3: k.cu has no kernel q"));
  EXPECT_THAT(mistakeIn("[buffers]\n\nresult = { shape = 4 }"),
              HasSubstr("one.toml:4: k has no buffer named 'result'"));
  EXPECT_THAT(mistakeIn("[parameters]\nn = 1.5"), HasSubstr("one.toml:3: n = 1.5 does not fit"));
}

TEST(LessonFiles, AProgramRunsFromItsMainOnlyIfTheFileSaysSo) {
  scratchFile("whole/p.cu",
              "#include <cstdio>\n__global__ void k(int* out) { *out = 1; }\nint main() { printf(\"%d\", N); }");
  const std::string keys = "source = 'p.cu'\ndefines = ['N=5']\n";
  EXPECT_FALSE(run({.target = scratchFile("whole/kernel.toml", keys)}).isProgram());
  EXPECT_EQ(run({.target = scratchFile("whole/p.toml", keys + "program = true")}).program().standardOutput, "5");
  EXPECT_THAT(mistakeIn("program = true\n[launch]\nblock = 2"), HasSubstr("a program makes its own launches"));
}

TEST(LessonFiles, AFolderAddsItsLessonsAndNamesTheBrokenOnes) {
  scratchFile("week 3/k.cu", "__global__ void k(int* out) { out[threadIdx.x] = 5; }");
  scratchFile("week 3/fives.toml", "title = 'Fives'\nsource = 'k.cu'");
  const std::string folder = scratchFolder() / "week 3";
  EXPECT_THAT(runWarpwalk({"lessons", "--lessons", folder}).out, HasSubstr("week 3\n  fives              Fives\n"));
  EXPECT_THAT(runWarpwalk({"check", "fives", "--lessons", folder}).out, HasSubstr("5 5 5"));
  EXPECT_EQ(runWarpwalk({"check", "fives"}).status, 2);

  // One file has a broken variant, and one has the id of a lesson of ours.
  scratchFile("week 3/broken.toml", "source = 'k.cu'\n[variants.other]\nsource = 'gone.cu'");
  scratchFile("week 3/grid-stride.toml", "source = 'k.cu'");
  const Finished listed = runWarpwalk({"lessons", "--lessons", folder, "--json"});
  EXPECT_EQ(listed.status, 2);
  EXPECT_THAT(listed.out, HasSubstr("\"id\":\"fives\""));
  EXPECT_THAT(listed.err, HasSubstr("broken.toml:3: there is no file"));
  EXPECT_THAT(listed.err, HasSubstr("grid-stride.toml: rename the file, since another lesson has its name"));
}

}  // namespace
}  // namespace warpwalk::test
