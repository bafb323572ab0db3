// A whole program in the window.
#include <fmt/format.h>

#include "support/scenes.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

TEST(ProgramWindow, ListsCallsBesideTheOutputAndOpensALaunch) {
  DrivenWindow window(scene({"doubling", "100"}));
  window.click("Program");
  EXPECT_THAT(window.text(), HasSubstr("400 bytes from the host to “in”"));
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("line {}", sceneLine("copying"))));
  EXPECT_THAT(window.text(), HasSubstr("last 396"));
  window.click("call 4");
  EXPECT_EQ(window.session().walk.placeInSource().line, sceneLine("copying"));
  window.click("call 6");
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("Launch 1, from scenes.cu:{}", sceneLine("launching") + 1)));
  window.press(ImGuiKey_End);
  window.alt(ImGuiKey_I);
  window.fill("find", "out[9]");
  EXPECT_THAT(window.text(), HasSubstr("36"));
  for (const char* view : {"Reduction tree", "Warps", "Earlier"}) window.click(view);
  EXPECT_EQ(window.session().walk.replay()->launchIndex(), 0);

  window.press(ImGuiKey_P);
  window.fill("program arguments", "doubling 10");
  EXPECT_THAT(window.text(), HasSubstr("last 36"));
}

TEST(ProgramWindow, RecordsAnotherRepeatOnRequest) {
  DrivenWindow repeats(scene({"repeats", "30"}));
  repeats.fill("repeat", "12");
  EXPECT_EQ(repeats.session().walk.replay()->record().hosted->shownRepeat, 12);
}

TEST(ProgramWindow, RecordsALaunchOrABlockThatWasNotKept) {
  DrivenWindow window(scene({"doubling", "8500000"}));
  EXPECT_THAT(window.text(), HasSubstr("its steps were not kept"));
  window.click("Record this launch");
  window.settle();
  ASSERT_TRUE(window.session().walk.replay()->record().isKept());
  window.alt(ImGuiKey_I);
  window.fill("find", "70000:3");

  ASSERT_NE(window.session().walk.selectedThread(), nullptr);
  EXPECT_EQ(*window.session().walk.selectedThread(), (ThreadId{70000, 3}));
}

TEST(ProgramWindow, TakesInputAndShowsOutputWhileItRuns) {
  DrivenWindow window(scene({"doubling", "4"}));
  window.session().runs.change(scene({"echo"}));
  ASSERT_TRUE(window.eventuallyShows("number?"));
  window.session().runs.live.type({"20 22\n"});
  window.click("End input");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("number? 42"));
  EXPECT_THAT(window.text(), HasSubstr("exit code 7. It launched no kernel."));
  expectTidyText(window);
}

TEST(ProgramWindow, ShowsProgressAndCancelKeepsTheLaunches) {
  DrivenWindow window(scene({"doubling", "4"}));
  window.session().runs.change(scene({"forever"}));
  ASSERT_TRUE(window.eventuallyShows("Launches so far"));
  window.click("Cancel");
  window.settle();
  window.click("Program");
  EXPECT_THAT(window.text(), HasSubstr("The run was cancelled"));
  EXPECT_THAT(window.text(), HasSubstr("started"));
  EXPECT_GT(window.session().walk.replay()->record().hosted->repeats, 1);
}

TEST(ProgramWindow, AnEditRunsOnlyWhenAsked) {
  DrivenWindow window({.target = scratchFile("hello.cu", "#include <cstdio>\nint main() { puts(\"one\"); }\n"),
                       .device = DeviceKind::Cpu});
  window.session().document.buffer.replaceAll("#include <cstdio>\nint main() { printf(\"%d\", 20 + 2); }\n");
  window.frame(1);
  window.frame(1);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("from before your edit"));
  EXPECT_EQ(window.session().walk.recording()->program().standardOutput, "one\n");
  window.control(ImGuiKey_Enter);
  window.settle();
  EXPECT_EQ(window.session().walk.recording()->program().standardOutput, "22");
  EXPECT_THAT(window.text(), Not(HasSubstr("from before your edit")));
}

TEST(ProgramWindow, DrawsAStalePictureOfTheOtherKindWhenMainComesOrGoes) {
  const std::string kernel = "__global__ void k(int* out) { out[threadIdx.x] = 1; }\n";
  DrivenWindow window({.target = scratchFile("either.cu", kernel)});
  const ui::Walk& walk = window.session().walk;
  const auto edit = [&](const std::string& text) {
    window.session().document.buffer.replaceAll(text);
    window.frame(1);
    window.frame(1);
    window.settle();
  };

  // The source is a program that waits to be run, and the recording is still of the kernel.
  window.click("Arguments");
  edit(kernel + "int main() { int* out; cudaMalloc(&out, 16); k<<<1, 4>>>(out); }\n");
  ASSERT_FALSE(walk.recording()->isProgram());
  EXPECT_THAT(window.text(), HasSubstr("Press Run."));

  window.control(ImGuiKey_Enter);
  window.settle();
  ASSERT_TRUE(walk.recording()->isProgram());

  // The source is a kernel that does not compile, and the recording is still of the program.
  edit(kernel + "}\n");
  ASSERT_TRUE(walk.recording()->isProgram());
  window.click("Arguments");
  EXPECT_THAT(window.text(), HasSubstr("This could not run"));
  EXPECT_TRUE(window.has("block field"));
  EXPECT_THAT(window.text(), Not(HasSubstr("BUFFERS")));
}

}  // namespace
}  // namespace warpwalk::test
