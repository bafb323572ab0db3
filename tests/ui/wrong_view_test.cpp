// From the finding about a wrong result to the line that causes it.
#include "trace/file/recording_file.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

/// A program whose recording has room for only a few of its blocks.
Request sharpenRequest() {
  return {.target = inCheckout("tests/data/programs/sharpen.cu"), .limits = {.recordingBytes = 1 << 20}};
}

void expectReadableText(DrivenWindow& window) {
  // A tooltip rightly lies over other text.
  window.moveTo("File");
  window.settle();
  expectTidyText(window);
  const ui::Rect map = window.rectOf("picture");
  for (const ui::FrameLog::Item& text : window.log().texts) {
    if (text.rect.x >= map.x && text.rect.y >= map.y && text.rect.y < window.rectOf("Go to this thread and step").y) {
      EXPECT_GE(text.rect.height, 14) << text.name;
    }
  }
}

TEST(WrongView, LeadsFromTheFindingToTheThreadAndTheLine) {
  DrivenWindow window(sharpenRequest());
  window.click("finding 0");
  window.settle();
  ui::Walk& walk = window.session().walk;
  EXPECT_EQ(walk.view, ui::ViewKind::Wrong);
  EXPECT_THAT(window.text(), HasSubstr("each 16 × 16 tile"));
  EXPECT_THAT(window.text(), HasSubstr("Line 12 reads photo["));
  expectReadableText(window);

  // The middle of the map is in a block that was not kept, a few rows above the wrong row 63.
  const uint64_t recordings = walk.recordings();
  window.click("picture");
  window.settle();
  EXPECT_EQ(walk.recordings(), recordings + 1);
  int64_t cell = walk.selectedCell()->cell;
  while (cell / 120 < 63) {
    cell += 120;
    window.click(fmt::format("near sharp[{}]", cell));
    window.settle();
  }
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("Line 12 reads photo[{}].", cell)));
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("photo[{}]", cell + 120)));
  expectReadableText(window);

  window.click("Go to this thread and step");
  window.settle();
  EXPECT_EQ(walk.view, ui::ViewKind::Threads);
  EXPECT_EQ(walk.selectedThread()->block, 3 * 8 + cell % 120 / 16);
  EXPECT_EQ(walk.placeInSource().line, 12);
}

TEST(WrongView, TheTreeRecordsAWriterThatWasNotKept) {
  DrivenWindow window(sharpenRequest());
  ui::Walk& walk = window.session().walk;
  walk.selectByName("sharp[7250]");
  walk.view = ui::ViewKind::Tree;
  window.frame();
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sharp[7250] comes from 5 inputs"));
}

TEST(WrongView, ARecordingSaysWhichBlockItLacks) {
  DrivenWindow window({.target = scratchFile("sharpen.warp", encodeRecording(run(sharpenRequest())))});
  ui::Walk& walk = window.session().walk;
  walk.selectByName("sharp[7730]");
  for (const ui::ViewKind view : {ui::ViewKind::Tree, ui::ViewKind::Wrong}) {
    walk.view = view;
    window.settle();
    EXPECT_THAT(window.text(), HasSubstr("--keep-block"));
    EXPECT_THAT(window.text(), Not(HasSubstr("no input")));
  }
}

TEST(WrongView, ShowsTheInputThatAKernelMisses) {
  DrivenWindow window({.target = scratchFile("window_sum.cu", R"(__global__ void sums(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int k = 0; k < 3 && threadIdx.x + k <= blockDim.x; k++) sum += in[i + k];
  out[i] = sum;
}
void sums_serial(const int* in, int* out, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i] + in[i + 1] + in[i + 2];
})"),
                       .grid = "4",
                       .block = "8",
                       .settings = {{"n", "32"}},
                       .shapes = {{"in", "34"}, {"out", "32"}}});
  window.click("finding 0");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("They are exactly every 8th element, from element 7."));
  EXPECT_THAT(window.text(), HasSubstr("missing: in[9]"));
  expectReadableText(window);

  window.click("Next wrong ›");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("missing: in[17]"));
}

}  // namespace
}  // namespace warpwalk::test
