// The layout for a projector, playlists and settings.
#include <fmt/format.h>

#include "base/text.hpp"
#include "desktop/exporter.hpp"
#include "lesson/catalogue.hpp"
#include "support/svg.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

void pressAndSettle(DrivenWindow& window, ImGuiKey key) {
  window.press(key);
  window.settle();
  window.frame(2);
}

TEST(Presenting, AClickerWalksTheEssentialsInLargeText) {
  DrivenWindow window({.target = "first-launch"}, {1280, 720});
  window.session().target.takePath(lesson::Path::Essentials);
  pressAndSettle(window, ImGuiKey_F5);
  std::set<std::string> seen;
  const auto place = [&] {
    return fmt::format("{} {} {}", window.session().target.request.target,
                       static_cast<int>(window.window().guide().phase()), window.window().guide().stop());
  };
  for (std::string before; std::exchange(before, place()) != place(); pressAndSettle(window, ImGuiKey_PageDown)) {
    SCOPED_TRACE(place());
    seen.insert(window.session().target.request.target);
    EXPECT_EQ(window.window().mistake() + window.session().runs.failure.message(), "");
    expectLargeTidyText(window);
  }
  EXPECT_EQ(seen.size(),
            std::ranges::count_if(lesson::listLessons(), [](const auto& each) { return each.file.essential; }));
}

TEST(Presenting, TheLaunchChangesByKeyboardAndOneKeyGoesBack) {
  DrivenWindow window({.target = "grid-stride"}, {1280, 720});
  for (const ImGuiKey key : {ImGuiKey_F5, ImGuiKey_PageDown, ImGuiKey_PageDown, ImGuiKey_PageDown, ImGuiKey_Tab}) {
    pressAndSettle(window, key);
  }
  const uint32_t step = window.step();
  window.type("3");
  pressAndSettle(window, ImGuiKey_Enter);
  EXPECT_THAT(window.text(), HasSubstr("sum<<<3, 4, 16>>>"));
  EXPECT_THAT(window.text(), HasSubstr("A detour."));
  pressAndSettle(window, ImGuiKey_Backspace);
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 4, 16>>>"));
  EXPECT_EQ(window.step(), step);
  for (int i = 0; i < 5; ++i) pressAndSettle(window, ImGuiKey_PageUp);
  EXPECT_EQ(window.session().target.request.target, "reduce-sum");
  EXPECT_THAT(window.text(), HasSubstr("Stop 7 of 7"));
  pressAndSettle(window, ImGuiKey_F5);
  EXPECT_TRUE(window.has("Lessons"));
}

TEST(Playlist, KeepsCodeLaunchStepViewAndSelectionAndTravels) {
  const std::string own = scratchFile("home/own.cu", "__global__ void k(int* out) { out[threadIdx.x] = 5; }");
  {
    DrivenWindow window({.target = "grid-stride", .grid = "3"});
    window.session().document.buffer.replaceAll(replaced(window.source(), "acc = 0", "acc = 100"));
    window.settle();
    window.session().walk.goTo({.step = 7, .view = lesson::ViewKind::Warps, .thread = "2:1"});
    window.control(ImGuiKey_D);
    window.fill("file name", scratchFolder() / "home/talk");
    window.session().open(own);
    window.settle();
    ASSERT_FALSE(window.has("Discard")) << "the playlist has the edit";
    window.control(ImGuiKey_D);
    window.settle();
    EXPECT_THAT(window.text(), HasSubstr("Stop 2 of 2 in talk"));
  }
  const std::string text = readFile(scratchFolder() / "home/talk.playlist");
  EXPECT_THAT(text, Not(HasSubstr(scratchFolder().string())));
  remove_all(scratchFolder() / "home");

  DrivenWindow window(
      {.target = scratchFile("the laptop/talk.playlist", "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"))});
  const auto expectFirstStop = [&] {
    EXPECT_THAT(window.source(), HasSubstr("acc = 100"));
    EXPECT_EQ(window.session().walk.replay()->launch().grid.x, 3);
    EXPECT_EQ(window.step(), 7);
    EXPECT_EQ(window.session().walk.view, ui::ViewKind::Warps);
    EXPECT_EQ(window.session().walk.selection(), ui::Selection(ThreadId{2, 1}));
  };
  expectFirstStop();
  pressAndSettle(window, ImGuiKey_PageDown);
  EXPECT_EQ(window.session().runs.failure.message() + window.session().walk.replay()->program().name, "k");
  pressAndSettle(window, ImGuiKey_PageUp);
  window.pickLesson("What does an if cost?");
  pressAndSettle(window, ImGuiKey_Backspace);
  expectFirstStop();
}

TEST(Playlist, RunsNoProgramUnaskedAndNeverReplacesADamagedFile) {
  const std::string marker = scratchFolder() / "ran";
  DrivenWindow window(
      {.target = scratchFile("gift.playlist",
                             fmt::format(R"({{"format": 1, "stops": [{{"place": {{"request": {{"target": "p.cu",
      "editedSource": "#include <cstdio>\nint main() {{ fopen(\"{}\", \"w\"); }}"}}}}}}]}})",
                                         marker))});
  EXPECT_TRUE(window.session().runs.awaitsRun());
  EXPECT_FALSE(std::filesystem::exists(marker));
  window.click("Close");
  window.session().open("grid-stride");
  window.settle();
  window.control(ImGuiKey_D);
  window.fill("file name", scratchFile("cut.playlist", "{\"format\": 1, \"sto"));
  EXPECT_THAT(window.text(), HasSubstr("cannot read the playlist"));
  EXPECT_EQ(readFile(scratchFolder() / "cut.playlist"), "{\"format\": 1, \"sto");
}

TEST(Settings, ComeBackAndSurviveDamage) {
  const ui::Settings chosen{.light = true, .textPercent = 120, .reducedMotion = true, .hintSeen = true};
  ui::saveSettings(chosen);
  EXPECT_EQ(ui::savedSettings(), chosen);
  for (const char* damaged :
       {"", "{ \"theme\": ", "[1]", "\xff\xfe{", R"({"theme": 3, "text_percent": "large", "hint_seen": []})"}) {
    scratchFile("config/warpwalk/settings.json", damaged);
    EXPECT_EQ(ui::savedSettings(), ui::Settings{});
  }
  scratchFile("config/warpwalk/settings.json", R"({"text_percent": -1e30})");
  EXPECT_EQ(ui::savedSettings().textPercent, 70);
  scratchFile("config/warpwalk/settings.json", R"({"text_percent": 1e30})");
  EXPECT_EQ(ui::savedSettings().textPercent, 200);
}

TEST(Settings, ChangeTheWindowAtOnce) {
  DrivenWindow window({.target = "grid-stride"});
  window.choose("View", "Reduced motion");
  window.press(ImGuiKey_RightArrow);
  EXPECT_EQ(window.session().walk.playback.progress(), 1);
  for (int i = 0; i < 2; ++i) window.control(ImGuiKey_Equal);
  window.moveTo("timeline");
  window.settle();
  EXPECT_FLOAT_EQ(ImGui::GetIO().DisplayFramebufferScale.x, 1.2F);
  expectTidyText(window);
  window.window().settings.hintSeen = false;
  window.settle();
  window.click("Got it");
  EXPECT_TRUE(window.window().settings.hintSeen);
  pressAndSettle(window, ImGuiKey_F1);
  EXPECT_THAT(window.text(), HasSubstr("Backspace Back to the stop"));
}

TEST(ExportDialog, AsksForAKindAndASize) {
  DrivenWindow window({.target = "grid-stride"});
  window.control(ImGuiKey_E);
  window.settle();
  window.fill("export size", "800 x 600");
  window.fill("file name", scratchFolder() / "film.gif");
  const ui::ExportRequest wish = window.window().dialogs().exportRequest.value();
  EXPECT_EQ(wish.path, scratchFolder() / "film.gif");
  EXPECT_EQ(wish.pixels, (ui::Point{800, 600}));
}

TEST(ExportDialog, AnSvgHasTheWindowsWordsButNoButtonsWhereverItIsScrolled) {
  DrivenWindow window({.target = "tiled-matmul"});
  window.moveTo("line 5");
  window.scroll(-3);
  ASSERT_THAT(window.text(), Not(HasSubstr("__global__")));

  window.control(ImGuiKey_E);
  window.settle();
  window.click("As SVG");
  EXPECT_THAT(window.text(), HasSubstr("tiled-matmul.svg"));
  EXPECT_THAT(window.text(), HasSubstr("A web page 1600x900 size"));
  window.fill("file name", scratchFolder() / "slide.svg");

  // No way to capture pixels is given, since an SVG needs none.
  const ui::ExportRequest wish = window.window().dialogs().exportRequest.value();
  const ui::ExportHost host{.surface = window.surface(), .progress = [](float) { return true; }};
  ASSERT_TRUE(ui::exportTo(wish, kNone, window.window(), window.session(), host));
  expectWellFormed(wish.path);
  const std::string words = wordsOf(readFile(wish.path));
  EXPECT_THAT(words, Not(HasSubstr("__global__")));
  EXPECT_THAT(words, HasSubstr("// The same job, as one thread would do it."));
  EXPECT_THAT(words, HasSubstr(window.session().walk.sentence()));
  EXPECT_THAT(words, Not(HasSubstr("Take the tour")));
}

}  // namespace
}  // namespace warpwalk::test
