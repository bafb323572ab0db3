// Skipping through steps, a playlist's list of stops, and exports for a lecture.
#include <fmt/format.h>

#include "base/text.hpp"
#include "desktop/exporter.hpp"
#include "support/svg.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

/// Writes a playlist whose stops are at steps 1, 2 and 3 of one lesson.
std::string threeStops(const std::string& name) {
  std::string stops;
  for (const auto& [step, caption] : {std::pair(1, "One"), std::pair(2, "Two"), std::pair(3, "Three")}) {
    stops += fmt::format(R"({}{{"text": "{}", "place": {{"request": {{"target": "grid-stride"}}, "step": {}}}}})",
                         stops.empty() ? "" : ",", caption, step);
  }
  return scratchFile(name, R"({"format": 1, "stops": [)" + stops + "]}");
}

std::vector<std::string> captionsIn(const std::string& path) {
  const ui::Playlist playlist(path, true);
  std::vector<std::string> captions;
  for (const ui::Playlist::Stop& stop : playlist.stops()) captions.push_back(stop.text);
  return captions;
}

void clickAndSettle(DrivenWindow& window, const std::string& name) {
  window.click(name);
  window.settle();
}

TEST(Skipping, GoesByPhaseAndByLoopInBothDirections) {
  DrivenWindow window({.target = "grid-stride"});
  EXPECT_TRUE(window.has("phases"));
  clickAndSettle(window, "Loop forward");
  const uint32_t endOfLoop = window.step();
  EXPECT_THAT(window.text(), HasSubstr("with passes 0 to 2 of the loop on line"));
  EXPECT_THAT(window.text(), HasSubstr("so the loop ends"));
  window.press(ImGuiKey_S, true);
  EXPECT_EQ(window.step(), 2);
  window.press(ImGuiKey_E);
  EXPECT_EQ(window.step(), endOfLoop);
  clickAndSettle(window, "Phase forward");
  EXPECT_EQ(window.step(), 14);
  window.press(ImGuiKey_E);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Skipped 5 steps to the barrier: in each block, threads 0 and 1 each add"));
  window.moveTo("timeline");
  window.settle();
  expectTidyText(window);
  clickAndSettle(window, "Phase back");
  EXPECT_EQ(window.step(), 14);

  // An ordinary step has its ordinary sentence again.
  window.press(ImGuiKey_RightArrow);
  window.settle();
  EXPECT_THAT(window.text(), Not(::testing::ContainsRegex("Skipped|Went back")));
}

TEST(Skipping, IsAStrideForStepAndPlay) {
  DrivenWindow window({.target = "grid-stride"});
  const ui::Walk& walk = window.session().walk;
  window.choose("stride", "by phase");
  window.click("Play");
  std::vector<uint32_t> shown;
  for (int frame = 0; frame < 20 && walk.playback.playing(); ++frame) {
    if (window.step() != 0) shown.push_back(window.step());
    window.frame(2);
  }
  EXPECT_EQ(shown, walk.phases().ends());

  window.press(ImGuiKey_Home);
  window.choose("stride", "by loop");
  for (int i = 0; i < 3; ++i) window.press(ImGuiKey_RightArrow);
  EXPECT_EQ(window.step(), walk.phases().endOfLoop(0));
}

TEST(StopList, GoesToReordersRemovesAndCaptionsStops) {
  const std::string path = threeStops("list/talk.playlist");
  DrivenWindow window({.target = path});
  clickAndSettle(window, "Stops");
  clickAndSettle(window, "stop 3");
  EXPECT_EQ(window.step(), 3);
  window.fill("caption", "Thirdly, \"this\"");
  clickAndSettle(window, "Move stop 3 up");
  EXPECT_THAT(captionsIn(path), ElementsAre("One", "Thirdly, \"this\"", "Two"));
  EXPECT_THAT(window.text(), HasSubstr("Stop 2 of 3"));
  window.moveTo("caption");
  window.settle();
  expectTidyText(window);

  clickAndSettle(window, "Remove stop 1");
  clickAndSettle(window, "Remove");
  EXPECT_THAT(captionsIn(path), ElementsAre("Thirdly, \"this\"", "Two"));
  EXPECT_THAT(window.text(), HasSubstr("Stop 1 of 2"));
  clickAndSettle(window, "Put back");
  EXPECT_THAT(captionsIn(path), ElementsAre("One", "Thirdly, \"this\"", "Two"));
  EXPECT_THAT(window.text(), HasSubstr("Stop 2 of 3"));
  EXPECT_EQ(window.step(), 3);
}

TEST(StopList, LosesNoEditOfTheFileOrOfTheCode) {
  const std::string path = threeStops("edited/talk.playlist");
  DrivenWindow window({.target = path});
  clickAndSettle(window, "Stops");
  writeFile(path, replaced(readFile(path), "Three", "By hand"));
  window.fill("caption", "First");
  EXPECT_THAT(captionsIn(path), ElementsAre("First", "Two", "By hand"));

  writeFile(path, replaced(readFile(path), "First", "Also by hand"));
  window.fill("caption", "Too late");
  EXPECT_THAT(window.text(), HasSubstr("The caption was: Too late"));
  EXPECT_EQ(captionsIn(path)[0], "Also by hand");
  clickAndSettle(window, "OK");

  // Once its stop is gone, an edit that only the playlist had is unsaved again.
  window.session().document.buffer.replaceAll(replaced(window.source(), "acc = 0", "acc = 100"));
  window.settle();
  clickAndSettle(window, "Add a stop");
  clickAndSettle(window, "Remove stop 2");
  clickAndSettle(window, "Remove");
  clickAndSettle(window, "stop 1");
  EXPECT_TRUE(window.has("Discard"));
  EXPECT_THAT(window.source(), HasSubstr("acc = 100"));
}

TEST(StopList, AStopKeepsItsZoomAndItsPinnedRun) {
  protocol::Zoom zoom;
  {
    DrivenWindow window({.target = "grid-stride", .grid = "3"});
    window.moveTo("in[2]");
    window.scroll(3);
    window.frame(2);
    window.frame(2);
    zoom = window.session().walk.shownZoom;
    ASSERT_GT(zoom.factor, 1);
    window.control(ImGuiKey_D);
    create_directories(scratchFolder() / "desk");
    window.fill("file name", scratchFolder() / "desk/talk");

    window.session().comparison.pin(*window.session().walk.replay());
    window.fill("blocks value", "1");
    window.press(ImGuiKey_C);
    window.control(ImGuiKey_D);
    window.control(ImGuiKey_D);
  }
  EXPECT_FALSE(exists(scratchFolder() / "desk/talk-pinned-2.warp")) << "both stops pin the same run";
  rename(scratchFolder() / "desk", scratchFolder() / "hall");

  DrivenWindow window({.target = scratchFolder() / "hall/talk.playlist"});
  const ui::Comparison& comparison = window.session().comparison;
  window.frame(2);
  const protocol::Zoom& shown = window.session().walk.shownZoom;
  EXPECT_NEAR(shown.factor, zoom.factor, 0.01);
  EXPECT_NEAR(shown.x, zoom.x, 0.01);
  EXPECT_NEAR(shown.y, zoom.y, 0.01);
  EXPECT_FALSE(comparison.hasPin());

  clickAndSettle(window, "»");
  ASSERT_TRUE(comparison.hasPin());
  EXPECT_EQ(comparison.pinned.replay()->launch().grid.x, 3);
  EXPECT_EQ(window.session().walk.replay()->launch().grid.x, 1);
  clickAndSettle(window, "«");
  EXPECT_FALSE(comparison.hasPin());

  remove(scratchFolder() / "hall/talk-pinned-1.warp");
  clickAndSettle(window, "»");
  EXPECT_THAT(window.text(), HasSubstr("pinned run of this stop cannot be read"));
}

TEST(StopList, AStopKeepsItsCloseUpAndItsPanes) {
  const std::string path = scratchFolder() / "near.playlist";
  protocol::Panes panes;
  {
    DrivenWindow window({.target = "reduction-ladder"});
    window.session().walk.goTo({.step = 11, .distance = lesson::Distance::Warp, .closeUp = "3:32"});
    window.session().place.panes.showing[protocol::Pane::Source] = protocol::Showing::Never;
    panes = window.session().place.panes;
    window.control(ImGuiKey_D);
    window.fill("file name", path);
  }

  DrivenWindow window({.target = path});
  EXPECT_EQ(window.session().walk.distance(), lesson::Distance::Warp);
  EXPECT_EQ(window.session().walk.latestThread(), (ThreadId{3, 32}));
  EXPECT_EQ(window.session().place.panes, panes);
  EXPECT_THAT(window.text(), HasSubstr("loop: every second thread from 0 to 126 adds the cell 1 place to its right"));
}

TEST(StopList, TheWindowExportsEveryStopAndKeepsItsOwnWork) {
  DrivenWindow window({.target = threeStops("slides/talk.playlist")});
  window.session().document.buffer.replaceAll(replaced(window.source(), "acc = 0", "acc = 100"));
  window.settle();
  window.control(ImGuiKey_E);
  window.settle();
  clickAndSettle(window, "Every stop");
  window.fill("file name", scratchFolder() / "slides/slide.svg");

  const ui::ExportRequest wish = window.window().dialogs().exportRequest.value();
  const ui::ExportHost host{.surface = window.surface(), .progress = [](float) { return true; }};
  EXPECT_EQ(ui::exportTo(wish, kNone, window.window(), window.session(), host),
            "Wrote 3 stops as slide-1.svg to slide-3.svg.");
  const std::string words = wordsOf(readFile(scratchFolder() / "slides/slide-3.svg"));
  EXPECT_THAT(words, StartsWith("Stop 3 of 3 Three"));
  EXPECT_THAT(words, HasSubstr("step 3 of 32"));
  EXPECT_THAT(window.source(), HasSubstr("acc = 100"));
  EXPECT_EQ(window.step(), 1);
}

}  // namespace
}  // namespace warpwalk::test
