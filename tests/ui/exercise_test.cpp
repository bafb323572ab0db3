#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "ui/driven_window.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::test {
namespace {

void edit(DrivenWindow& window, const std::string& from, const std::string& to) {
  window.session().document.buffer.replaceAll(replaced(window.source(), from, to));
}

TEST(Exercise, GivesHintsOneAtATimeAndMarksTheAnswer) {
  DrivenWindow window({.target = "ex-differences"}, {1280, 720}, false);
  EXPECT_THAT(window.text(), Not(HasSubstr("HINT")));
  window.click("A hint");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("HINT 1 OF 3"));
  EXPECT_THAT(window.text(), Not(HasSubstr("largest index")));
  window.click("Next hint");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("largest index"));
  window.click("Check my answer");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Not yet: it passes 0 of 5 cases."));
  expectTidyText(window);
  EXPECT_FALSE(ui::savedProgress()["ex-differences"].answeredRightly);
  window.click("n = 257, in 3 blocks of 128");
  window.settle();
  EXPECT_EQ(window.session().walk.replay()->launch().block.x, 128);

  edit(window, "(i < n)", "(i + 1 < n");
  window.click("Check my answer");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Not yet: it could not run."));
  edit(window, "(i + 1 < n", "(i + 1 < n)");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Passed, in all 5 cases."));
  EXPECT_TRUE(ui::savedProgress()["ex-differences"].answeredRightly);
  window.click("Next lesson");
  window.settle();
  EXPECT_EQ(window.session().target.request.target, "stride-loop");
}

TEST(Exercise, AFileOfProgressAddsToWhatIsHereAndAsksBeforeReplacingAnAnswer) {
  DrivenWindow window({.target = "ex-square"});
  edit(window, "Your code", "My own idea");
  window.settle();
  const auto openSample = [&](const char* choice) {
    window.window().dialogs().openFile(inCheckout("tests/formats/2/course.progress"));
    window.settle();
    window.click(choice);
    window.settle();
    window.click("OK");
    window.settle();
  };

  openSample("Those here");
  EXPECT_TRUE(ui::savedProgress()["grid-stride"].toured);
  EXPECT_THAT(window.source(), HasSubstr("My own idea"));
  EXPECT_THAT(ui::readProgressFile(scratchFile("mine.progress", ui::progressFileText())).answers.at("ex-square"),
              HasSubstr("My own idea"));

  openSample("Those in the file");
  EXPECT_EQ(window.source(), "__global__ void square(const int* in, int* out, int n) {}\n");
}

TEST(Exercise, AFileOfProgressCannotWriteAnywhereElse) {
  for (const char* text : {R"({"format": 1, "lessons": {}, "answers": {"../x": ""}})", R"({"format": 2})", "[", ""}) {
    EXPECT_THROW(ui::readProgressFile(scratchFile("bad.progress", text)), Error) << text;
  }
}

TEST(Exercise, KeepsTheLearnersWorkBetweenRuns) {
  {
    DrivenWindow window({.target = "ex-square"});
    edit(window, "Your code", "My größte idea");
    window.session().open("first-launch");
    EXPECT_FALSE(window.session().navigator.asksToLeave());
  }
  {
    DrivenWindow teacher({.target = "ex-square", .sourceFile = lesson::openTarget("ex-square", "").serialSource});
    EXPECT_THAT(teacher.source(), Not(HasSubstr("idea")));
  }
  DrivenWindow window({.target = "ex-square"});
  EXPECT_THAT(window.source(), HasSubstr("My größte idea"));
  window.click("Start again");
  window.settle();
  EXPECT_THAT(readFile(ui::answerFile("ex-square")), HasSubstr("Your code"));
}

TEST(Exercise, LeavesAnAnswerThatItCannotReadAlone) {
  const std::string wide(
      "\xff\xfe"
      "i\0n\0t\0",
      8);
  scratchFile("state/warpwalk/answers/ex-rotate.cu", wide);
  DrivenWindow window({.target = "ex-rotate"});
  EXPECT_THAT(window.text(), HasSubstr("UTF-8"));
  edit(window, "part", "own");
  window.settle();
  EXPECT_EQ(readFile(ui::answerFile("ex-rotate")), wide);
}

TEST(Course, BringsInEachPanelWithTheLessonThatExplainsIt) {
  DrivenWindow window({.target = "vector-add"}, {1600, 900}, false);
  const auto open = [&](const std::string& id) {
    window.session().open(id);
    window.settle();
  };
  window.press(ImGuiKey_G);
  EXPECT_THAT(window.text(), Not(HasSubstr("BUILT-INS")));
  open("stride-loop");
  window.press(ImGuiKey_G);
  EXPECT_THAT(window.text(), HasSubstr("BUILT-INS"));
  window.press(ImGuiKey_Escape);
  for (const auto& [id, tab] : {std::pair("warps", "Warps"),
                                {"coalescing", "Banks and sectors"},
                                {"many-saxpy", "Reduction tree"},
                                {"block-size", "Configurations"}}) {
    EXPECT_FALSE(window.has(tab)) << tab;
    open(id);
    EXPECT_TRUE(window.has(tab)) << tab;
  }
  open("vector-add");
  window.click("More");
  window.settle();
  EXPECT_TRUE(window.has("Configurations"));
}

TEST(Ladder, EachRungCuresWhatItSays) {
  DrivenWindow window({.target = "reduction-ladder"});
  window.click("Configurations");
  window.settle();
  const auto sweep = window.session().explorer.ladder();
  ASSERT_EQ(sweep->points.size(), 8);

  const auto rung = [&](size_t number) { return sweep->points[number - 1].cost; };
  EXPECT_LT(3 * rung(2).divergentBranches, rung(1).divergentBranches);
  EXPECT_GT(rung(2).wavefronts(), rung(2).fewestWavefronts);
  EXPECT_EQ(rung(3).wavefronts(), rung(3).fewestWavefronts);
  EXPECT_EQ(2 * rung(4).barriers, rung(3).barriers);
  EXPECT_EQ(4 * rung(5).barriers, rung(4).barriers);
  EXPECT_LT(rung(6).branches, rung(5).branches);
  EXPECT_LT(rung(7).warpSteps, rung(6).warpSteps);

  for (const lesson::Ladder::Rung& each : window.session().target.file().ladder->rungs) {
    EXPECT_GT(each.milliseconds, 0);
    EXPECT_THAT(window.text(), HasSubstr(durationText(each.milliseconds)));
  }
  EXPECT_THAT(window.text(), HasSubstr("on the H100"));

  // A click opens the rung, and does not run the ladder again.
  window.click("8 second launch");
  window.settle();
  EXPECT_EQ(window.session().walk.recording()->launches.size(), 2);
  EXPECT_EQ(window.session().explorer.ladder(), sweep);
}

TEST(Exercise, APlaylistsCodeDoesNotReplaceTheLearnersAnswer) {
  DrivenWindow window({.target = "ex-square"});
  ui::Session& session = window.session();
  session.player.playlist.emplace(scratchFolder() / "class.playlist", false);
  session.player.playlist->add(
      {"", {.request = {.target = "ex-square", .editedSource = "// The teacher's\n" + window.source()}}});
  session.document.buffer.insert("// Mine\n");
  window.settle();
  session.player.visitStop(0);
  session.document.buffer.insert("\n");
  window.settle();
  EXPECT_THAT(window.source(), HasSubstr("// The teacher's"));
  EXPECT_THAT(readFile(ui::answerFile("ex-square")), HasSubstr("// Mine"));
}

}  // namespace
}  // namespace warpwalk::test
