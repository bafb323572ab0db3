// Finding one's way through the course: the picker, the short path, and terms.
#include "lesson/catalogue.hpp"
#include "ui/driven_window.hpp"
#include "ui/widgets/glossary.hpp"

namespace warpwalk::test {
namespace {

TEST(Picker, HasChaptersAndRemembersProgress) {
  scratchFile("state/warpwalk/progress.json", "{ damaged");
  {
    DrivenWindow window({.target = "grid-stride"});
    window.pickLesson("Does a maximum work the same way?");
    window.pickLesson("How does a thread know what to do?");
    for (int i = 0; i < 5; ++i) window.press(ImGuiKey_T);
    window.settle();
    window.click("thread 2:1");
  }
  DrivenWindow window({.target = "grid-stride"});
  window.click("Lessons");
  window.click("First steps");
  EXPECT_THAT(window.text(), HasSubstr("FIRST STEPS Kernels, threads and blocks done How does a thread"));
  window.click("Reductions");
  EXPECT_THAT(window.text(), HasSubstr("begun Does a maximum"));
}

TEST(Picker, TakesATeachersFolder) {
  scratchFile("class/k.cu", "__global__ void k(int* out) {\n  out[threadIdx.x] = 5;\n}");
  scratchFile("class/typo.toml", "source = 'k.cu'\ntitel = 'x'");
  scratchFile("class/fives.toml", "title = 'Why five?'\nsource = 'k.cu'\n[[tour]]\ntext = 'Look.'\nat = 'in[i]'");
  DrivenWindow window({.target = "grid-stride"});
  window.choose("Lessons", "For teachers");
  window.click("Add a folder of lessons");
  window.fill("file name", scratchFolder() / "class");
  window.click("Use this folder");
  window.click("typo.toml");
  EXPECT_THAT(window.text(), HasSubstr("typo.toml:2: 'titel' is unknown here"));
  window.click("OK");
  window.pickLesson("Why five?");
  window.click("Take the tour");
  window.settle();
  EXPECT_THAT(window.window().guide().mistake(), HasSubstr("fives.toml:3: the run has 0 steps at a line with 'in[i]'"));
  EXPECT_TRUE(window.session().document.needsName());
  window.choose("Lessons", "For teachers");
  window.click("Forget the folder class");
  EXPECT_FALSE(window.has("Why five?"));
}

TEST(Picker, SearchesAsOneTypes) {
  DrivenWindow window({.target = "first-launch"}, {1280, 720});
  window.click("Lessons");
  window.type("BANK conflictx");
  EXPECT_THAT(window.text(), HasSubstr("NO LESSON HAS THOSE WORDS"));
  window.press(ImGuiKey_Enter);
  window.press(ImGuiKey_Backspace);
  EXPECT_TRUE(window.has("Why is a transpose slow?"));
  EXPECT_FALSE(window.has("What does an if cost?"));

  window.press(ImGuiKey_Enter);
  window.settle();
  EXPECT_EQ(window.session().target.request.target, "transpose");
}

TEST(Picker, TheEssentialsLeadFromOneToTheNext) {
  DrivenWindow window({.target = "warps"});
  window.choose("Lessons", "Only the essentials");
  EXPECT_FALSE(window.has("Where did my NaN go?"));
  window.click("Why should neighbours read neighbours?");
  window.settle();
  EXPECT_EQ(window.session().target.coursePosition().nextId, "matrix-indexing");

  window.choose("Lessons", "The whole course");
  EXPECT_EQ(window.session().target.coursePosition().nextId, "ex-coalesce");
}

TEST(Picker, EveryLessonOfOursNamesItsTopic) {
  for (const lesson::Lesson& lesson : lesson::listLessons()) EXPECT_NE(lesson.file.topic, "") << lesson.id;
}

TEST(ProgramLessons, TakeTheTourKeyAndComeBackToTheTimeline) {
  DrivenWindow window({.target = "host-and-device"});
  for (int i = 0; i < 2; ++i) {
    window.press(ImGuiKey_T);
    window.settle();
  }
  EXPECT_THAT(window.text(), HasSubstr("STOP 2 OF"));

  window.window().guide().ask();
  window.settle();
  EXPECT_THAT(window.text(), Not(HasSubstr("THE PROGRAM'S OUTPUT")));
  window.click("Back to the lesson");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("What waits for what"));
}

TEST(ProgramLessons, RunFromAStoredPlaceOnlyAsTheyCome) {
  DrivenWindow window({.target = "first-launch"});
  const auto waitsToRun = [&](const Request& request) {
    window.session().navigator.goTo({.request = request});
    window.settle();
    return window.session().runs.awaitsRun();
  };
  EXPECT_FALSE(waitsToRun({.target = "host-and-device", .variant = "short-copy"}));
  EXPECT_TRUE(waitsToRun({.target = "host-and-device", .defines = {"printf=puts"}}));
  EXPECT_TRUE(waitsToRun({.target = "host-and-device", .moreSources = {scratchFile("more.cu", "int more;")}}));
  EXPECT_TRUE(waitsToRun({.target = "host-and-device", .editedSource = "int main() {}"}));
}

TEST(Terms, AreFoundWholeAndAtTheirLongest) {
  std::vector<std::string> found;
  for (const ui::TermUse& use :
       ui::termsIn("Warps use blockIdx, tile[3] and two launches. Warp divergence unblocks.")) {
    found.push_back(std::string(use.words) + ": " + use.term->spellings[0]);
  }
  EXPECT_THAT(found, ElementsAre("Warps: Warp", "launches: Launch", "Warp divergence: Warp divergence"));
}

TEST(Terms, ShowTheirMeaningWhenPointedAt) {
  DrivenWindow window({.target = "first-launch"});
  EXPECT_THAT(window.text(), Not(HasSubstr("marked __global__")));
  window.moveTo("the term Kernel", 0.2F);
  window.moveTo("the term Kernel");
  EXPECT_THAT(window.text(), HasSubstr("Kernel A function, marked __global__"));
}

TEST(Terms, DoNotShowBeforeTheLessonThatTeachesThem) {
  const auto textWithAThreadSelected = [](const char* id) {
    DrivenWindow window({.target = id}, {1600, 900}, false);
    window.session().walk.selectByName("0:1");
    window.settle();
    return window.text();
  };
  EXPECT_THAT(textWithAThreadSelected("stride-loop"), Not(HasSubstr("warp")));
  EXPECT_THAT(textWithAThreadSelected("coalescing"), HasSubstr("warp 0, lane 1"));

  DrivenWindow window({.target = "ex-differences"}, {1600, 900}, false);
  window.click("Check my answer");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("out-of-bounds"));
  EXPECT_THAT(window.text(), Not(HasSubstr("requests")));
}

TEST(Starters, OneThatWritesNothingHasMadeNoMistakeUntilItIsEdited) {
  DrivenWindow window({.target = "ex-matrix-add"});
  EXPECT_THAT(window.text(), HasSubstr("Your turn"));
  EXPECT_THAT(window.text(), Not(HasSubstr("mistake")));

  window.session().document.buffer.insert("// Begun.\n");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("1 mistake found"));
  window.session().document.revert();
  window.settle();

  window.pickLesson("Exercise: mend a blur");
  EXPECT_THAT(window.text(), HasSubstr("mistake"));
}

}  // namespace
}  // namespace warpwalk::test
