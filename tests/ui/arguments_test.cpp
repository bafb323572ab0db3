#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

class Arguments : public ::testing::Test {
 protected:
  Arguments() { window.click("Arguments"); }

  const Recording& recording() { return window.session().walk.replay()->recording(); }

  DrivenWindow window{{.target = scratchFile("pair.cu", R"(
__global__ void scale(const int* in, float* out, int n, float by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * by;
}
__global__ void clear(char* flags) { flags[threadIdx.x] = 0; }
)")}};
};

TEST_F(Arguments, ChooseTheKernelAndEditTheLaunchAndTheScalars) {
  window.fill("block field", "3");
  window.fill("grid field", "(n + 2) / 3");
  window.fill("scalar n", "7");
  window.fill("scalar by", "0.5");
  EXPECT_THAT(window.text(), HasSubstr("scale<<<3, 3>>>(in, out, 7, 0.5)"));
  EXPECT_THAT(window.text(), HasSubstr("3 blocks, from (n + 2) / 3"));
  expectTidyText(window);
  window.fill("scalar n", "1.5");
  EXPECT_THAT(window.text(), HasSubstr("n = 1.5 does not fit its type, int"));
  window.choose("kernel", "clear");
  EXPECT_THAT(window.text(), HasSubstr("clear<<<1, 8>>>(flags)"));
}

TEST_F(Arguments, FillABufferInEveryWay) {
  window.fill("shape of in", "2 x 3");
  window.choose("contents of in", "ramp");
  EXPECT_THAT(inputOf(recording(), "in"), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(window.rectOf("in[3]").x, window.rectOf("in[0]").x);
  window.choose("contents of in", "constant");
  window.fill("constant of in", "-4");
  EXPECT_EQ(inputOf(recording(), "in"), std::vector<double>(6, -4));

  window.choose("contents of in", "random");
  const std::vector<double> first = inputOf(recording(), "in");
  window.fill("seed of in", "5");
  EXPECT_NE(inputOf(recording(), "in"), first);
  window.fill("seed of in", "0");
  EXPECT_EQ(inputOf(recording(), "in"), first);

  window.choose("contents of in", "typed");
  EXPECT_EQ(inputOf(recording(), "in"), first);
  window.fill("values of in", "1, 2\n3, 4", true);
  EXPECT_THAT(valuesOf(recording(), "out"), ElementsAre(2, 4, 6, 8));

  window.choose("contents of in", "file");
  window.fill("file name", scratchFile("sheet.csv",
                                       "\xEF\xBB\xBF"
                                       "9;8;7\r\n6;5;4\r\n"));
  EXPECT_THAT(inputOf(recording(), "in"), ElementsAre(9, 8, 7, 6, 5, 4));
  EXPECT_THAT(recording().kernels().buffers[0].shape, ElementsAre(2, 3));
}

TEST_F(Arguments, ABadValueIsReportedWithItsRowAndColumn) {
  window.choose("contents of in", "typed");
  window.fill("values of in", "1, 2\n3, 4.5", true);
  EXPECT_THAT(window.text(), HasSubstr("row 2, column 2: '4.5' is not a value of type int"));
  window.fill("values of in", "1, 2, 3\n4, 5", true);
  EXPECT_THAT(window.text(), HasSubstr("row 2, column 3: the row has 2 values"));
  EXPECT_THAT(window.text(), HasSubstr("1, 2, 3 4, 5"));
}

TEST_F(Arguments, SaveAsALaunchFileThatRunsTheSame) {
  window.fill("scalar by", "0.1");
  window.fill("seed of in", "77");
  window.fill("shape of in", "3x4");
  window.click("Save as a launch file");
  create_directories(scratchFolder() / "launches");
  window.fill("file name", "launches/it's mine");
  const Recording again = run({.target = scratchFolder() / "launches/it's mine.toml"});
  EXPECT_EQ(launchText(again, 0), launchText(recording(), 0));
  EXPECT_EQ(valuesOf(again, "out"), valuesOf(recording(), "out"));
  EXPECT_THAT(again.guesses, IsEmpty());
}

TEST(ArgumentsOfALesson, AreSavedWithACopyOfItsSource) {
  DrivenWindow window({.target = "grid-stride", .grid = "3"});
  window.choose("File", "Save as a launch file");
  window.fill("file name", scratchFolder() / "stride.toml");
  EXPECT_EQ(readFile(scratchFolder() / "stride.cu"), readFile(inCheckout("kernels/threads/grid_stride.cu")));
  EXPECT_EQ(valuesOf(run({.target = scratchFolder() / "stride.toml"}), "out"),
            valuesOf(run({.target = "grid-stride", .grid = "3"}), "out"));
}

TEST(ArgumentsOfASequence, ChangeTheLaunchThatIsShown) {
  DrivenWindow window({.target = inCheckout("tests/data/launches/two_launch_sum.toml")});
  window.click("Launch 1");
  window.click("Arguments");
  window.fill("shared field", "64");
  EXPECT_THAT(window.text(), HasSubstr("sum<<<1, 4, 64>>>(partial, out, 3)"));
}

}  // namespace
}  // namespace warpwalk::test
