// The panes around the picture, large text, and how code wraps.
#include <fmt/format.h>

#include "base/text.hpp"
#include "support/svg.hpp"
#include "ui/driven_window.hpp"
#include "ui/editor/code_rows.hpp"

namespace warpwalk::test {
namespace {

using protocol::Pane;
using protocol::Showing;

constexpr const char* kKernelThatOverruns =
    "__global__ void k(int* out) {\n  __shared__ int part[4];\n  part[threadIdx.x + 9] = 1;\n  out[0] = 1;\n}";

float shareOfStage(const DrivenWindow& window) {
  const ui::Rect stage = window.rectOf("stage");
  return stage.width * stage.height / (1600 * 900);
}

void dragEdgeOf(DrivenWindow& window, const std::string& pane, ui::Point by) {
  window.moveTo(pane + " edge");
  window.drag(by);
  // The next press must not count as a double click.
  window.frame(1);
}

TEST(Panes, ThePictureGetsMostOfTheWindow) {
  DrivenWindow window({.target = "first-launch"}, {1920, 1080});
  EXPECT_GE(shareOfStage(window), 0.55);
  for (const std::string& target : {std::string("vector-add"), scratchFile("k.cu", kKernelThatOverruns)}) {
    window.session().open(target);
    window.settle();
    EXPECT_GE(shareOfStage(window), 0.55) << target;
    EXPECT_TRUE(window.has("line 1"));
  }
  EXPECT_TRUE(window.has("finding 0"));
}

TEST(Panes, TheInspectorComesWithASelectionUnlessItIsHidden) {
  DrivenWindow window({.target = "grid-stride"});
  EXPECT_FALSE(window.has("find"));
  window.click("thread 1:1");
  EXPECT_THAT(window.text(), HasSubstr("Block 1, thread 1"));
  window.press(ImGuiKey_Escape);
  EXPECT_FALSE(window.has("find"));

  // Opening and closing it with nothing selected leaves it to the next selection.
  window.click("inspector");
  EXPECT_THAT(window.text(), HasSubstr("BUILT-INS"));
  window.alt(ImGuiKey_I);
  EXPECT_EQ(window.session().place.panes, protocol::Panes{});

  window.click("thread 1:1");
  window.alt(ImGuiKey_I);
  window.click("thread 0:1");
  EXPECT_FALSE(window.has("find"));
  window.press(ImGuiKey_G);
  window.settle();
  window.fill("find", "1:2");
  EXPECT_EQ(window.session().walk.selection(), ui::Selection(ThreadId{1, 2}));
}

TEST(Panes, EdgesResizeHideAndBringBack) {
  DrivenWindow window({.target = "grid-stride"});
  const ui::Rect usual = window.rectOf("stage");
  dragEdgeOf(window, "source", {200, 0});
  EXPECT_NEAR(window.rectOf("stage").x, usual.x + 200, 2);
  dragEdgeOf(window, "source", {900, 0});
  EXPECT_NEAR(window.rectOf("stage").width, ui::kNarrowestStage, 2);

  dragEdgeOf(window, "source", {-900, 0});
  EXPECT_FALSE(window.has("line 1"));
  EXPECT_GT(shareOfStage(window), 0.75);
  dragEdgeOf(window, "source", {400, 0});
  EXPECT_TRUE(window.has("line 1"));

  const float sourceTop = window.rectOf("line 1").y;
  dragEdgeOf(window, "lesson", {0, -50});
  EXPECT_NEAR(window.rectOf("line 1").y, sourceTop - 50, 2);
  dragEdgeOf(window, "findings", {0, 300});
  EXPECT_THAT(window.text(), Not(HasSubstr("No mistakes found")));
  dragEdgeOf(window, "inspector", {-330, 0});
  EXPECT_THAT(window.text(), HasSubstr("BUILT-INS"));
  EXPECT_EQ(window.window().settings.panes, window.session().place.panes);

  window.choose("View", "Reset the panes");
  EXPECT_EQ(window.rectOf("stage").width, usual.width);
  EXPECT_EQ(window.window().settings.panes, protocol::Panes{});
}

TEST(Panes, NoMistakeErrorOrQuestionIsHiddenWithItsPane) {
  DrivenWindow window({.target = scratchFile("k.cu", kKernelThatOverruns)});
  window.alt(ImGuiKey_C);
  ASSERT_FALSE(window.has("finding 0"));
  EXPECT_THAT(window.text(), HasSubstr("found"));
  window.click("verdict");
  EXPECT_TRUE(window.has("finding 0"));

  window.alt(ImGuiKey_C);
  scratchFile("k.cu", "__global__ void k(int* out) { out[0] = 1 }");
  window.press(ImGuiKey_R);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Line 1: expected a"));

  window.session().open("vector-add");
  window.settle();
  window.alt(ImGuiKey_P);
  window.window().guide().ask();
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("YOUR PREDICTION"));
}

TEST(Panes, PictureOnlyKeepsTheLaunchAndTheSentence) {
  DrivenWindow window({.target = "grid-stride"});
  window.choose("View", "Picture only");
  window.click("Step");
  EXPECT_GT(shareOfStage(window), 0.9);
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 4, 16>>>"));
  EXPECT_THAT(window.text(), HasSubstr(window.session().walk.sentence()));
  EXPECT_FALSE(window.has("line 1") || window.has("Lessons") || window.has("timeline"));
  EXPECT_TRUE(window.session().place.toResume().panes.pictureOnly);
  EXPECT_FALSE(window.window().settings.panes.pictureOnly);

  window.press(ImGuiKey_Escape);
  EXPECT_TRUE(window.has("line 1"));
  window.alt(ImGuiKey_P);
  window.click("Panes");
  EXPECT_TRUE(window.has("line 1"));
}

TEST(Panes, PictureOnlyOnTheCommandLineHoldsForAPlaylistToo) {
  const std::string playlist = scratchFile(
      "talk.playlist", R"({"format": 1, "stops": [{"place": {"request": {"target": "grid-stride"}, "step": 7}}]})");
  const std::string path = scratchFolder() / "alone.svg";
  for (const auto& [target, option] : {std::pair<std::string, std::string>{"grid-stride", "--step=7"},
                                       std::pair<std::string, std::string>{playlist, "--stop=1"}}) {
    ASSERT_EQ(runWarpwalk({"render", target, option, "--picture-only", "--device", "cpu", "-o", path}).status, 0);
    const std::string words = wordsOf(readFile(path));
    EXPECT_THAT(words, HasSubstr("sum<<<2, 4, 16>>>"));
    EXPECT_THAT(words, HasSubstr("step 7 of 32"));
    for (const char* ofAPane : {"__shared__", "No mistakes found", "Recorded on", "Panes"}) {
      EXPECT_THAT(words, Not(HasSubstr(ofAPane)));
    }
  }
}

TEST(Panes, AStopKeepsItsOwnAndLeavesThePreferenceAlone) {
  DrivenWindow window({.target = "grid-stride"});
  window.control(ImGuiKey_D);
  window.fill("file name", scratchFolder() / "talk");
  window.alt(ImGuiKey_W);
  window.alt(ImGuiKey_L);
  const protocol::Panes arranged = window.session().place.panes;
  EXPECT_TRUE(arranged.wideEditor && arranged.showing[Pane::Lesson] == Showing::Never);
  window.session().player.addStop("");

  window.session().open(scratchFolder() / "talk.playlist");
  window.settle();
  EXPECT_EQ(window.session().place.panes, protocol::Panes{});
  EXPECT_EQ(window.window().settings.panes, arranged);
  window.press(ImGuiKey_PageDown);
  window.settle();
  EXPECT_EQ(window.session().place.panes, arranged);
  EXPECT_GT(window.rectOf("line 1").width, 800);
}

TEST(Panes, AreStoredAndSurviveDamage) {
  ui::Settings settings;
  settings.panes.showing[Pane::Inspector] = Showing::Always;
  settings.panes.showing[Pane::Console] = Showing::Never;
  settings.panes.share[Pane::Source] = 0.413;
  ui::saveSettings(settings);
  EXPECT_EQ(ui::savedSettings(), settings);

  for (const char* damaged : {"3", "[1]", "null", R"({"source": 1, "lesson": {"share": -4, "shown": "no"}})",
                              R"({"source": {"share": 1e300}, "wideEditor": {}})"}) {
    EXPECT_EQ(protocol::windowJobFromJson(fmt::format(R"({{"panes": {}}})", damaged)).panes, protocol::Panes{});
  }
}

TEST(Panes, NeverOverlapOrLeaveTheRoom) {
  ui::PaneNeeds needs{.columnWidth = 468,
                      .lessonHeight = 300,
                      .sourceHeight = 900,
                      .leastFindingsHeight = 200,
                      .fullFindingsHeight = 400,
                      .consoleShare = 0.3F,
                      .errorHeight = 150,
                      .tabsHeight = 28,
                      .aboveColumn = 40};
  needs.use.values.fill(ui::PaneUse::Useful);

  for (const ui::Rect room : {ui::Rect{0, 0, 1588, 744}, ui::Rect{0, 0, 1200, 500}, ui::Rect{0, 0, 970, 330}}) {
    for (uint32_t choice = 0; choice < 128; ++choice) {
      protocol::Panes panes{.wideEditor = (choice & 32) != 0};
      panes.share.values.fill((choice & 64) != 0 ? 1 : 0);
      for (size_t i = 0; i < 5; ++i) {
        panes.showing.values[i] = (choice >> i & 1) != 0 ? Showing::Always : Showing::Never;
      }

      const ui::PaneLayout layout = ui::arrangePanes(panes, needs, room);
      EXPECT_GE(layout.stage.width, ui::kNarrowestStage - 0.1F);
      std::vector rects{layout.stage, layout.tabs, layout.error, layout.aboveColumn};
      for (const Pane pane : protocol::kPanes) {
        EXPECT_EQ(layout.shows(pane), panes.showing[pane] == Showing::Always);
        if (layout.shows(pane)) rects.push_back(layout.panes[pane]);
      }
      for (size_t i = 0; i < rects.size(); ++i) {
        EXPECT_TRUE(rects[i].right() < room.width + 0.1F && rects[i].bottom() < room.height + 0.1F) << choice;
        for (size_t j = 0; j < i; ++j) EXPECT_FALSE(rects[i].overlaps(rects[j])) << choice;
      }
    }
  }
}

TEST(LargeText, EveryViewIsDrawnWhereItsHeadingsLeaveNoRoom) {
  for (const float height : {480.0F, 600.0F, 810.0F}) {
    SCOPED_TRACE(height);
    DrivenWindow window({.target = inCheckout("tests/data/kernels/grey.cu")}, {1440, height});
    window.session().walk.view = ui::ViewKind::Tree;
    for (int percent = 110; percent <= 200; percent += 10) {
      window.control(ImGuiKey_Equal);
      window.settle();
    }
    EXPECT_THAT(window.text(), HasSubstr("comes from"));

    for (size_t view = 0; view < lesson::kViewNames.size(); ++view) {
      window.session().walk.view = static_cast<ui::ViewKind>(view);
      window.frame();
      EXPECT_THAT(window.text(), HasSubstr("grey.cu")) << lesson::kViewNames[view];
    }
  }
}

TEST(LargeText, NothingOverlapsOnASmallScreen) {
  DrivenWindow window({.target = "grid-stride"}, {1366, 768});
  window.session().walk.goTo({.step = 7, .thread = "1:1"});
  for (int percent = 110; percent <= 200; percent += 10) {
    SCOPED_TRACE(percent);
    window.control(ImGuiKey_Equal);
    window.settle();
    ASSERT_EQ(window.window().settings.textPercent, percent);
    expectTidyText(window);
    EXPECT_GT(window.rectOf("timeline").width, 100);
  }

  // At this size, the panes take turns with the picture.
  for (const auto& [tab, words] :
       {std::pair{"Source", "acc +="}, std::pair{"Lesson", "Take the tour"}, std::pair{"Findings", "No mistakes found"},
        std::pair{"Inspector", "Block 1, thread 1"}, std::pair{"Picture", "sum<<<"}}) {
    window.click(tab);
    window.moveTo("timeline");
    EXPECT_THAT(window.text(), HasSubstr(words));
    expectTidyText(window);
  }
  window.click("Sliders");
  window.moveTo("timeline");
  EXPECT_TRUE(window.has("n slider 0"));
  expectTidyText(window);
  window.choose("other views", "Banks and sectors");
  expectTidyText(window);
}

TEST(LargeText, EveryViewFitsTheNarrowestStageAndTheLowest) {
  DrivenWindow window({.target = "grid-stride"}, {1366, 768});
  window.session().walk.playback.seek(7);
  for (const int percent : {160, 200}) {
    window.window().settings.textPercent = percent;
    for (const auto view : {ui::ViewKind::Tree, ui::ViewKind::Warps, ui::ViewKind::Memory, ui::ViewKind::Configurations,
                            ui::ViewKind::Occupancy, ui::ViewKind::Compare}) {
      SCOPED_TRACE(fmt::format("{} at {}%", nameOf(view), percent));
      window.session().walk.view = view;
      window.settle();
      expectTidyText(window);
    }
  }
}

TEST(Presenting, HasAButtonAnInspectorOnDemandAndNoEmptyVerdict) {
  DrivenWindow window({.target = "grid-stride"}, {1280, 720});
  window.click("Present");
  ASSERT_TRUE(window.window().presenting);
  window.click("thread 1:1");
  EXPECT_THAT(window.text(), Not(HasSubstr("No mistakes found")));
  EXPECT_THAT(window.text(), Not(HasSubstr("Block 1, thread 1")));

  const ui::Rect thread = window.rectOf("thread 1:1");
  window.click("Inspector");
  EXPECT_THAT(window.text(), HasSubstr("Block 1, thread 1"));
  EXPECT_EQ(window.rectOf("thread 1:1").corner(), thread.corner());
  window.alt(ImGuiKey_I);
  EXPECT_FALSE(window.has("find"));

  window.session().open(scratchFile("k.cu", kKernelThatOverruns));
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("found"));
}

std::vector<std::string> wrappedRows(std::string_view text, uint32_t columns) {
  const ui::CodeRows rows(text, columns);
  std::vector<std::string> lines;
  for (const ui::CodeRows::Row& row : rows.all()) {
    lines.push_back(std::string(row.indent, ' ') + std::string(text.substr(row.first, row.end - row.first)));
  }
  return lines;
}

TEST(CodeWrap, BreaksOnlyBetweenTokens) {
  EXPECT_THAT(wrappedRows("  total = first + second;", 20), ElementsAre("  total = first + ", "      second;"));
  EXPECT_THAT(wrappedRows("x = in[blockIdx.x*blockDim.x+threadIdx.x];", 22),
              ElementsAre("x = in[blockIdx.x*", "    blockDim.x+", "    threadIdx.x];"));
  EXPECT_THAT(wrappedRows("value*=1.25e-10f;", 13), ElementsAre("value*=", "   1.25e-10f;"));
  EXPECT_THAT(wrappedRows("kernel<<<grid,block>>>(größe);", 12),
              ElementsAre("kernel<<<", "    grid,", "    block>>>", "    (größe);"));
  EXPECT_THAT(wrappedRows("int a_name_longer_than_a_row = 1;\n", 12),
              ElementsAre("int ", " a_name_longer_than_a_row ", "    = 1;", ""));
}

TEST(CodeWrap, EveryPlaceCanBeClickedAtEveryWidth) {
  const std::string text = "\tfor (int größe=0;größe<n;++größe)\tsum+=a[größe]*b[n-größe]; // all  of them\n\n    x";
  for (uint32_t columns = 1; columns < 60; ++columns) {
    const ui::CodeRows rows(text, columns);
    for (size_t place = 0; place <= text.size(); ++place) {
      if (place < text.size() && (text[place] & 0xc0) == 0x80) continue;
      const size_t row = rows.rowOf(place);
      ASSERT_EQ(rows.placeAt(row, static_cast<float>(rows.columnOf(rows.all()[row], place))), place) << columns;
    }
  }
}

TEST(CodeWrap, ATokenLongerThanARowScrollsAfterTheCursor) {
  const std::string name(90, 'v');
  DrivenWindow window({.target = scratchFile("long.cu", "int\n" + name + "\n;__global__ void k(int* a) { *a = 1; }")});
  window.click("line 2");
  window.press(ImGuiKey_End);
  window.frame(1);

  // The same point is now over the end of the token, and not its beginning.
  window.click("line 2", 0.85F);
  window.type("X");
  EXPECT_GT(window.source().find('X'), 80U);
  EXPECT_EQ(linesOf(window.source())[1].size(), 91U);
}

}  // namespace
}  // namespace warpwalk::test
