// A whole program's timeline in the window.
#include "support/scenes.hpp"
#include "trace/file/recording_file.hpp"
#include "ui/driven_window.hpp"
#include "ui/made_timeline.hpp"

namespace warpwalk::test {
namespace {

constexpr uint32_t kPlainStream = MadeTimeline::kDefaultStream;

/// Returns the request that opens a real program's recording, with another timeline and other findings.
Request withTimeline(const ProgramTimeline& timeline, std::vector<Finding> findings = {}) {
  Recording recording = run(scene({"doubling", "100"}));
  recording.program().timeline = timeline;
  recording.findings = std::move(findings);
  return {.target = scratchFile("made.warp", encodeRecording(recording))};
}

Finding findingAbout(const MadeTimeline& made, FindingKind kind, std::vector<uint32_t> items, const std::string& text) {
  Finding finding = findingAt(made.timeline.items[items.back()].place, kind, text, "");
  finding.timelineItems = std::move(items);
  return finding;
}

std::string itemName(uint32_t item) { return fmt::format("item {}", item); }

/// Two streams each copy, compute and copy back, and the host waits for only the first before it reads.
struct TwoStreams {
  TwoStreams() {
    const uint32_t host = made.allocate("h", TimelineBuffer::Kind::Pinned);
    const std::array buffers{made.allocate("d0"), made.allocate("d1")};
    std::vector<uint32_t> copies;
    for (const uint32_t buffer : buffers) {
      const uint32_t stream = made.stream(buffer == buffers[0] ? "a" : "b");
      made.upload(stream, buffer);
      launch = made.launch(stream, buffer, buffer);
      copies.push_back(made.download(stream, buffer));
    }
    copy = copies[1];
    wait = made.wait({copies[0]});
    read = made.touch(host, false);
  }

  [[nodiscard]] Request request() const {
    return withTimeline(made.timeline, {findingAbout(made, FindingKind::MissingSync, {copy, read}, "It is too early."),
                                        findingAbout(made, FindingKind::Leak, {1}, "It leaks.")});
  }

  MadeTimeline made;
  uint32_t launch = 0;
  uint32_t copy = 0;
  uint32_t wait = 0;
  uint32_t read = 0;
};

TEST(TimelineWindow, DrawsAMissingSynchronisationBetweenEndsThatOverlap) {
  const TwoStreams program;
  DrivenWindow window(program.request());
  window.click("finding 0");
  ASSERT_EQ(window.session().walk.view, ui::ViewKind::Timeline);
  for (const char* words : {"nothing orders these two", "stream b", "Widths are not times", "last 396"}) {
    EXPECT_THAT(window.text(), HasSubstr(words));
  }
  const ui::Rect copy = window.rectOf(itemName(program.copy));
  const ui::Rect read = window.rectOf(itemName(program.read));
  EXPECT_GT(std::min(copy.right(), read.right()) - std::max(copy.x, read.x), 50);
  expectTidyText(window);

  window.press(ImGuiKey_M);
  EXPECT_EQ(window.session().walk.shownFinding()->kind, FindingKind::Leak);
  EXPECT_THAT(window.text(), Not(HasSubstr("nothing orders these two")));

  window.press(ImGuiKey_M);
  window.press(ImGuiKey_F5);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("nothing orders these two"));
  expectTidyText(window);
}

TEST(TimelineWindow, TellsOfAnItemAndMarksItsLine) {
  const TwoStreams program;
  DrivenWindow window(program.request());
  const ui::Walk& walk = window.session().walk;
  window.press(ImGuiKey_P);

  window.moveTo(itemName(program.wait));
  EXPECT_THAT(window.text(),
              HasSubstr("Line 10 calls cudaStreamSynchronize. It waits for the copy on line 6 (stream a)."));
  EXPECT_EQ(walk.placeInSource().line, 10U);

  window.click(itemName(program.read));
  window.moveTo("Timeline");
  EXPECT_THAT(window.text(), HasSubstr("Line 11 reads h[512]. It may overlap with the copy on line 7 (stream b)"));
  EXPECT_EQ(walk.placeInSource().line, 11U);

  window.click(itemName(program.launch));
  EXPECT_THAT(window.text(), HasSubstr("Launch 0, from scenes.cu"));
}

TEST(TimelineWindow, WorksFromTheKeyboard) {
  const TwoStreams program;
  DrivenWindow window(program.request());
  const ui::Walk& walk = window.session().walk;
  for (const ui::ViewKind view :
       {ui::ViewKind::Timeline, ui::ViewKind::Program, ui::ViewKind::Threads, ui::ViewKind::Timeline}) {
    window.press(ImGuiKey_P);
    ASSERT_EQ(walk.view, view);
  }

  window.press(ImGuiKey_End);
  EXPECT_EQ(walk.pickedItem(), program.read);
  window.press(ImGuiKey_PageUp);
  EXPECT_EQ(walk.pickedItem(), program.wait);
  window.press(ImGuiKey_LeftArrow);
  EXPECT_EQ(walk.pickedItem(), program.copy);
  window.press(ImGuiKey_UpArrow);
  EXPECT_EQ(walk.pickedItem(), program.copy - 3);
  window.press(ImGuiKey_Escape);
  EXPECT_EQ(walk.pickedItem(), kNone);

  window.press(ImGuiKey_Home);
  for (int i = 0; i < 4; ++i) window.press(ImGuiKey_RightArrow);
  EXPECT_THAT(window.text(), HasSubstr("Enter opens it."));
  window.press(ImGuiKey_Enter);
  EXPECT_EQ(walk.view, ui::ViewKind::Threads);
}

TEST(TimelineWindow, OpensFoldsAndScrolls) {
  MadeTimeline made;
  made.loop(666, [&](uint32_t) {
    const uint32_t frame = made.allocate("frame");
    made.launch(kPlainStream, frame, frame);
    made.download(kPlainStream, frame);
  });
  DrivenWindow window(withTimeline(made.timeline, {findingAbout(made, FindingKind::Leak, {0}, "It leaks.")}));
  window.press(ImGuiKey_P);
  EXPECT_THAT(window.text(), HasSubstr("… 664 more times"));
  EXPECT_FALSE(window.has("timeline scroll bar"));
  expectTidyText(window);

  window.click("fold 3");
  ASSERT_TRUE(window.has(itemName(4)));
  EXPECT_FALSE(window.has(itemName(20)));
  window.scroll(-10);
  EXPECT_FALSE(window.has(itemName(4)));
  EXPECT_TRUE(window.has(itemName(20)));
  window.press(ImGuiKey_End);
  window.settle();
  EXPECT_TRUE(window.has(itemName(1997)));

  // A frame draws only what is in view.
  window.click("more buffers");
  EXPECT_FALSE(window.has("more buffers"));
  EXPECT_LT(window.log().texts.size(), 1000U);

  window.click("Fold again");
  EXPECT_THAT(window.text(), HasSubstr("… 664 more times"));
}

TEST(TimelineWindow, FoldsManyStreams) {
  MadeTimeline made;
  const uint32_t data = made.allocate("d");
  std::vector<uint32_t> copies;
  made.loop(32, [&](uint32_t pass) {
    const uint32_t stream = made.stream(std::to_string(pass));
    made.upload(stream, data);
    made.launch(stream, data, data);
    copies.push_back(made.download(stream, data));
  });
  made.wait(copies);

  DrivenWindow window(withTimeline(made.timeline));
  window.press(ImGuiKey_P);
  EXPECT_THAT(window.text(), HasSubstr("work in different streams may overlap"));
  EXPECT_THAT(window.text(), HasSubstr("stream 31"));
  EXPECT_THAT(window.text(), Not(HasSubstr("stream 5")));
  expectTidyText(window);
  window.click("more streams");
  EXPECT_THAT(window.text(), HasSubstr("stream 5"));
}

TEST(TimelineWindow, ShowsAResultThatWasNeverCopiedBack) {
  MadeTimeline made;
  const uint32_t in = made.allocate("d_in");
  const uint32_t out = made.allocate("d_out");
  made.upload(kPlainStream, in);
  const uint32_t launch = made.launch(kPlainStream, in, out);
  made.upload(kPlainStream, out);
  made.release(in);
  made.release(out);

  DrivenWindow window(
      withTimeline(made.timeline, {findingAbout(made, FindingKind::UnreadResult, {launch}, "Unread.")}));
  window.click("finding 0");
  for (const char* words : {"not set yet", "on both", "never copied back", "freed"}) {
    EXPECT_THAT(window.text(), HasSubstr(words));
  }
}

TEST(TimelineWindow, AProgramOpensOnItsMissingSynchronisation) {
  DrivenWindow window({.target = "vector-add"});
  window.session().open(scratchFile("early.cu", R"(__global__ void warm(int* degrees) { degrees[threadIdx.x] = 20; }
int main() {
  int* degrees;
  cudaMallocManaged(&degrees, 16);
  warm<<<1, 4>>>(degrees);
  return degrees[3] - 20;
}
)"));
  window.settle();
  ASSERT_NE(window.session().walk.shownFinding(), nullptr);
  EXPECT_EQ(window.session().walk.shownFinding()->kind, FindingKind::MissingSync);
  for (const char* words : {"warm<<<…>>>", "reads degrees[3]", "nothing orders these two"}) {
    EXPECT_THAT(window.text(), HasSubstr(words));
  }
}

TEST(TimelineWindow, ARecordingWithoutATimelineHasItsList) {
  DrivenWindow window(withTimeline({}));
  EXPECT_FALSE(window.has("Timeline"));
  window.session().walk.goTo({.view = ui::ViewKind::Timeline});
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("WHAT THE PROGRAM ASKED OF THE DEVICE"));
}

}  // namespace
}  // namespace warpwalk::test
