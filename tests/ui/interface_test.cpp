#include <csignal>
#include <fstream>

#include "base/text.hpp"
#include "support/processes.hpp"
#include "trace/file/recording_file.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

TEST(Window, TheFirstLessonWaitsForStep) {
  DrivenWindow window({.target = "first-launch"});
  window.frame(10);
  EXPECT_EQ(window.step(), 0U);
  EXPECT_FALSE(window.window().animating());
  EXPECT_THAT(window.text(), HasSubstr("Press Step."));
  EXPECT_THAT(window.text(), HasSubstr("fill<<<2, 4>>>(out)"));
  EXPECT_THAT(window.text(), HasSubstr("Recorded on the CPU"));
  window.click("Step");
  EXPECT_THAT(window.text(), HasSubstr("t1 i=5 1*4+1"));
  window.click("Step");
  EXPECT_THAT(window.text(), HasSubstr("Each of the 8 threads writes i to its own cell of out[0..7]."));
  window.click("Step");
  EXPECT_THAT(window.text(), HasSubstr("expected"));
}

TEST(Window, PlaysByMouse) {
  DrivenWindow window({.target = "grid-stride"});
  EXPECT_THAT(window.text(), HasSubstr("47 + 50 = 97 The serial version gives 97 too"));
  for (int i = 0; i < 2; ++i) window.click("Phase forward");
  EXPECT_EQ(window.step(), 14U);
  window.click("Back");
  EXPECT_EQ(window.step(), 13U);
  window.click("timeline", 0.999F);
  EXPECT_THAT(window.text(), HasSubstr("step 32 of 32"));
  window.click("Play");
  EXPECT_EQ(window.step(), 1U);
  window.click("Speed 1×");
  window.frame(0.75F);
  EXPECT_EQ(window.step(), 2U);
  window.click("Pause");
  window.frame(10);
  EXPECT_EQ(window.step(), 2U);
}

TEST(Window, PlaysByKeyboard) {
  DrivenWindow window({.target = "grid-stride"});
  const auto stepAfter = [&](ImGuiKey key, bool shift = false) {
    window.press(key, shift);
    return window.step();
  };
  EXPECT_EQ(stepAfter(ImGuiKey_RightArrow), 1U);
  EXPECT_EQ(stepAfter(ImGuiKey_RightArrow, true), 4U);
  EXPECT_EQ(stepAfter(ImGuiKey_LeftArrow), 3U);
  EXPECT_EQ(stepAfter(ImGuiKey_B), 14U);
  EXPECT_EQ(stepAfter(ImGuiKey_End), 32U);
  EXPECT_EQ(stepAfter(ImGuiKey_B, true), 26U);
  EXPECT_EQ(stepAfter(ImGuiKey_Home), 0U);
  window.type("++-");
  EXPECT_THAT(window.text(), HasSubstr("Speed 2×"));
  window.press(ImGuiKey_Space);
  for (int i = 0; i < 40; ++i) window.frame(1);
  EXPECT_EQ(window.step(), 32U);
  EXPECT_FALSE(window.session().walk.playback.playing());
}

TEST(Window, AWrittenValueShowsOnlyWhenItsArrowArrives) {
  DrivenWindow window({.target = "first-launch"});
  window.press(ImGuiKey_RightArrow);
  window.press(ImGuiKey_RightArrow);
  EXPECT_THAT(window.text(), HasSubstr("7 ?"));
  window.frame(1);
  EXPECT_THAT(window.text(), Not(HasSubstr("7 ?")));
}

TEST(Window, DraggingASliderEndsOnItsLastValue) {
  DrivenWindow window({.target = "grid-stride"});
  window.moveTo("n slider 0", 0.1F);
  window.setButton(true);
  for (int i = 1; i <= 100; ++i) window.moveTo("n slider 0", static_cast<float>(i) / 100);
  window.setButton(false);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 4, 16>>>(in, out, 64)"));
  window.click("threads slider 0", 0.01F);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 1, 4>>>(in, out, 64)"));
}

TEST(Window, TheLaunchTakesFormulas) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("blocks value");
  window.type("(n + 15) / 16");
  window.press(ImGuiKey_Tab);
  window.type("16");
  window.press(ImGuiKey_Enter);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 16, 64>>>"));
  EXPECT_THAT(window.text(), HasSubstr("2 blocks, from (n + 15) / 16"));

  window.press(ImGuiKey_Tab);
  window.type("9");
  window.press(ImGuiKey_Escape);
  window.settle();
  EXPECT_EQ(window.session().target.request.grid, "(n + 15) / 16");
}

TEST(Window, AnImpossibleLaunchStillDrawsItsArrays) {
  DrivenWindow window({.target = "grid-stride", .grid = "n / 32"});
  EXPECT_THAT(window.text(), HasSubstr("n / 32 = 0"));
  EXPECT_THAT(window.text(), HasSubstr("0 threads for 20 elements"));
  EXPECT_THAT(window.text(), HasSubstr("a grid needs at least 1 block"));
  EXPECT_EQ(std::ranges::count(window.log().targets, "in[19]", &ui::FrameLog::Item::name), 1);
}

TEST(Window, ABadFormulaIsExplainedAndCanBeUndone) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("blocks value");
  window.type("n /");
  window.press(ImGuiKey_Enter);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("in the formula 'n /': it ends too soon"));
  window.click("Reset the launch");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 4, 16>>>"));
}

TEST(Window, ACompileErrorShowsUntilTheFileIsMended) {
  DrivenWindow window(
      {.target = scratchFile("mine.cu", "__global__ void k(int* out) {\n  out[threadIdx.x] = oops;\n}")});
  EXPECT_THAT(window.text(), HasSubstr("Line 2: identifier \"oops\" is undefined"));
  scratchFile("mine.cu", "__global__ void k(int* out) {\n  out[threadIdx.x] = 1;\n}");
  window.press(ImGuiKey_R);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("k<<<1, 8>>>(out)"));
  EXPECT_THAT(window.text(), HasSubstr("GUESSED"));
  EXPECT_THAT(window.text(), HasSubstr("Result not checked"));
}

TEST(Window, AnEndlessLoopIsStoppedAndShown) {
  DrivenWindow window(
      {.target = scratchFile("spin.cu", "__global__ void k(int* out) {\n  while (threadIdx.x < 100) *out = 1;\n}")});
  EXPECT_THAT(window.text(), HasSubstr("no-progress"));
  window.click("finding 0");
  EXPECT_THAT(window.text(), HasSubstr("The run was stopped before its end."));
}

TEST(Window, SurvivesItsWorker) {
  DrivenWindow window({.target = "grid-stride"});
  int killed = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    // A thread may end before its list is read.
    std::ifstream children(task.path() / "children");
    for (pid_t child = 0; children >> child;) killed += kill(child, SIGKILL) == 0 ? 1 : 0;
  }
  ASSERT_EQ(killed, 1);
  for (int attempt = 0; attempt < 2; ++attempt) {
    window.press(ImGuiKey_R);
    window.settle();
  }
  window.click("5 blocks of 4 threads");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<5, 4, 16>>>"));
}

TEST(Window, AFindingLeadsToItsStepAndThread) {
  DrivenWindow window({.target = "grid-stride"});
  for (const char* button : {"Remove the loop", "6 blocks of 4 threads"}) {
    window.click(button);
    window.settle();
  }
  window.click("finding 0");
  EXPECT_THAT(window.text(), HasSubstr("Block 5, thread 0"));
  EXPECT_THAT(window.text(), HasSubstr("4 of these accesses are bad, and skipped."));
}

TEST(Window, ThreadsCellsAndLinesLightEachOtherUp) {
  DrivenWindow window({.target = "grid-stride"});
  window.press(ImGuiKey_End);
  const auto in = [](int64_t cell) { return ui::CellId{replay::ArrayKey::of(Space::Global, 0), cell}; };
  const ui::Highlight& lit = window.window().highlight();
  window.moveTo("thread 1:1");
  EXPECT_THAT(lit.cells, ::testing::IsSupersetOf({in(5), in(13)}));
  EXPECT_TRUE(lit.lines.contains({0, 7}));
  window.moveTo("in[13]");
  EXPECT_THAT(lit.threads, ElementsAre(ThreadId{1, 1}));
  EXPECT_THAT(window.text(), HasSubstr("in[13] = 7 Last read by block 1, thread 1, in step 7."));
  window.moveTo("line 7");
  EXPECT_EQ(lit.cells.size(), 20U);
  window.click("thread 1:1");
  EXPECT_THAT(window.text(), HasSubstr("Block 1, thread 1"));
}

TEST(Window, SaysSoIfAGpuLeftBlocksToTheInterpreter) {
  Recording recording = run({.target = "first-launch"});
  recording.device = DeviceKind::Gpu;
  recording.launches[0].relievedBlocks = 1;
  const std::string path = scratchFile("both.warp", encodeRecording(recording));

  EXPECT_THAT(DrivenWindow({.target = path}).text(), HasSubstr("GPU, and then CPU"));
  EXPECT_THAT(runWarpwalk({"check", path, "--json"}).out, HasSubstr("\"interpreted_blocks\":1"));
}

TEST(Window, LessonsOpenFromTheMenu) {
  DrivenWindow window({.target = "first-launch"});
  window.choose("Lessons", "Reductions");
  window.click("Why the grid-stride loop?");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<2, 4, 16>>>"));
  for (const ImGuiKey key : {ImGuiKey_L, ImGuiKey_UpArrow, ImGuiKey_Enter}) window.press(key);
  window.settle();
  EXPECT_EQ(window.session().target.request.target, "ex-block-sum");
}

TEST(Window, EachLaunchOfASequenceHasItsOwnPicture) {
  scratchFile("two.cu",
              "__global__ void fill(int* a) { a[threadIdx.x] = 7; }\n__global__ void copy(const int* a, int* b) { "
              "b[threadIdx.x] = a[threadIdx.x]; }");
  DrivenWindow window(
      {.target = scratchFile(
           "two.toml",
           "source = 'two.cu'\nlaunch = [{ kernel = 'fill', block = 2 }, { kernel = 'copy', block = 2 }]")});
  EXPECT_THAT(window.text(), HasSubstr("fill<<<1, 2>>>(a)"));
  window.click("Launch 1");
  EXPECT_THAT(window.text(), HasSubstr("copy<<<1, 2>>>(a, b)"));
  EXPECT_THAT(window.text(), HasSubstr("0 7 1 7"));
}

TEST(Input, AQuickShortcutKeepsItsModifier) {
  DrivenWindow window({.target = "grid-stride"});
  ImGuiIO& io = ImGui::GetIO();
  io.AddKeyEvent(ImGuiMod_Ctrl, true);
  window.frame();
  io.AddKeyEvent(ImGuiKey_O, true);
  io.AddKeyEvent(ImGuiMod_Ctrl, false);
  io.AddKeyEvent(ImGuiKey_O, false);
  window.settle();
  EXPECT_TRUE(window.has("Open"));
  EXPECT_EQ(window.session().walk.view, ui::ViewKind::Threads);
}

TEST(Camera, StaysInRangeThroughFramesThatTakeNoTime) {
  for (int percent = 101; percent < 800; ++percent) {
    ui::Camera camera;
    camera.setViewport({300, 100, 800, 600}, {10, 10});
    camera.zoomBy(static_cast<float>(percent) / 100, {500, 300});
    camera.advance(0);
    ASSERT_GE(camera.zoom(), 1);
    ASSERT_LE(camera.lens()(ui::Rect{0, 0, 800, 600}).x, 300);
  }
}

TEST(Source, TheCurrentLineStaysInViewWhenPresentingBeginsAndEnds) {
  const std::string padding(30, '\n');
  DrivenWindow window({.target = scratchFile("long.cu", padding + "__global__ void k(int* out) {" + padding +
                                                            "out[threadIdx.x] = 777;" + padding + "}")});
  window.press(ImGuiKey_RightArrow);
  for (int time = 0; time < 3; ++time) {
    window.settle();
    EXPECT_TRUE(window.has("line 61")) << time;
    window.press(ImGuiKey_F5);
  }
}

TEST(Source, AHeaderFromAnotherFolderIsWatchedEvenWhileItIsWrong) {
  const std::filesystem::path header = scratchFile("elsewhere/v.h", "oops\n");
  DrivenWindow window(
      {.target = scratchFile("uses.cu", "#include \"v.h\"\n__global__ void k(int* out) { out[threadIdx.x] = V; }"),
       .includeFolders = {header.parent_path()}});
  ASSERT_NE(window.session().runs.failure.message(), "");
  for (const std::string value : {"4321", "8765"}) {
    writeFile(header, "#define V " + value);
    EXPECT_TRUE(eventually([&] {
      window.settle();
      const Recording* recording = window.session().walk.recording();
      return recording != nullptr && valuesOf(*recording, "out").at(0) == std::stod(value);
    }));
  }
}

TEST(Source, AMainThatIsCompiledOutDoesNotHoldTheKernelBack) {
  DrivenWindow window(
      {.target = scratchFile("out.cu",
                             "#if 0\nint main() {}\n#endif\n__global__ void k(int* out) { out[threadIdx.x] = 1; }")});
  EXPECT_FALSE(window.session().runs.isProgram());
  window.session().document.buffer.replaceAll(replaced(window.source(), "#if 0", "#if 1"));
  window.frame(1);
  window.frame(1);
  EXPECT_TRUE(window.session().runs.awaitsRun());
}

}  // namespace
}  // namespace warpwalk::test
