// Editing, files and pasting.
#include "base/text.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSevens = "__global__ void k(int* out) {\n  out[threadIdx.x] = 7;\n}\n";

/// Puts the cursor before the last `back` characters of a line.
void clickEndOf(DrivenWindow& window, const std::string& line, int back) {
  window.click(line, 0.9F);
  window.press(ImGuiKey_End);
  for (int i = 0; i < back; ++i) window.press(ImGuiKey_LeftArrow);
}

double firstResult(DrivenWindow& window) {
  window.settle();
  return valuesOf(window.session().walk.replay()->recording(), "out").at(0);
}

TEST(Editor, RerunsWhenTypingPausesAndUndoes) {
  const std::string path = scratchFile("typed.cu", kSevens);
  DrivenWindow window({.target = path});
  clickEndOf(window, "line 2", 1);
  window.type("0 + 1");
  window.frame(0.1F);

  // The run has begun, and may well be back, but the pause is not over.
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  window.frame(0.01F);
  EXPECT_EQ(valuesOf(*window.session().walk.recording(), "out").at(0), 7);
  EXPECT_EQ(firstResult(window), 71);
  EXPECT_EQ(window.step(), 0U);

  // Undo and redo run the text too, and nothing is saved meanwhile.
  window.control(ImGuiKey_Z);
  window.control(ImGuiKey_Z);
  EXPECT_EQ(firstResult(window), 70);
  window.control(ImGuiKey_Z, true);
  window.control(ImGuiKey_Y);
  EXPECT_EQ(firstResult(window), 71);
  EXPECT_EQ(readFile(path), kSevens);

  // After Escape, the arrow keys step again.
  window.press(ImGuiKey_Escape);
  window.press(ImGuiKey_RightArrow);
  EXPECT_EQ(window.step(), 1U);
}

TEST(Editor, HasTheUsualKeys) {
  DrivenWindow window({.target = scratchFile("keys.cu", kSevens)});
  clickEndOf(window, "line 1", 0);
  window.press(ImGuiKey_Enter);
  window.type("int é = 1; x");
  window.control(ImGuiKey_Backspace);
  window.press(ImGuiKey_Backspace);
  window.press(ImGuiKey_Home, true);
  window.control(ImGuiKey_X);
  window.press(ImGuiKey_DownArrow);
  window.control(ImGuiKey_V);
  window.press(ImGuiKey_Home);
  window.control(ImGuiKey_RightArrow);
  window.press(ImGuiKey_RightArrow);
  window.press(ImGuiKey_Delete);
  window.control(ImGuiKey_A);
  window.press(ImGuiKey_Tab, true);
  EXPECT_EQ(window.source(), "__global__ void k(int* out) {\n\nint  = 1;out[threadIdx.x] = 7;\n}\n");
}

TEST(Editor, HighlightsCuda) {
  using source::Syntax;
  const std::vector<Syntax> syntax = source::syntaxOf("int i = threadIdx.x + 2; /* if */");
  EXPECT_THAT((std::vector{syntax[0], syntax[4], syntax[8], syntax[22], syntax[28]}),
              ElementsAre(Syntax::Keyword, Syntax::Plain, Syntax::Cuda, Syntax::Literal, Syntax::Comment));
}

TEST(Editor, AnErrorMarksItsPlaceAndTheLastPictureStays) {
  DrivenWindow window({.target = scratchFile("typo.cu", kSevens)});
  clickEndOf(window, "line 2", 1);
  window.type(" + blockidx.x");
  window.settle();
  EXPECT_TRUE(window.has("error at blockidx"));
  EXPECT_THAT(window.text(), HasSubstr("Did you mean blockIdx?"));
  EXPECT_THAT(window.text(), HasSubstr("This is the last run that worked"));
  EXPECT_THAT(window.text(), HasSubstr("Not checked yet"));
  EXPECT_THAT(window.text(), Not(HasSubstr("No mistakes found")));
  EXPECT_TRUE(window.has("out[7]"));
  expectTidyText(window);
}

TEST(Editor, SavesAFileAsItCame) {
  const std::string real =
      scratchFile("windows.cu", "\xEF\xBB\xBF__global__ void k(int* out) {\r\n\tout[threadIdx.x] = 7;\r\n}\r\n");
  const fs::path link = scratchFolder() / "link.cu";
  create_symlink(real, link);
  DrivenWindow window({.target = link});
  clickEndOf(window, "line 2", 1);
  window.type("5");
  window.control(ImGuiKey_S);
  EXPECT_EQ(readFile(real), "\xEF\xBB\xBF__global__ void k(int* out) {\r\n\tout[threadIdx.x] = 75;\r\n}\r\n");
  EXPECT_FALSE(window.session().document.edited());

  fs::permissions(real, fs::perms::owner_read);
  window.type("5");
  window.control(ImGuiKey_S);
  EXPECT_THAT(window.text(), HasSubstr("is read-only"));
  EXPECT_TRUE(window.session().document.edited());
}

TEST(Editor, NeverOverwritesALesson) {
  const std::string original = readFile(inCheckout("kernels/threads/first_launch.cu"));
  DrivenWindow window({.target = "first-launch"});
  clickEndOf(window, "line 3", 1);
  window.type(" + 5");
  window.control(ImGuiKey_S);
  window.fill("file name", inCheckout("kernels/threads/first_launch.cu"));
  window.click("Replace");
  EXPECT_THAT(window.text(), HasSubstr("It was not saved"));
  window.click("OK");
  EXPECT_EQ(readFile(inCheckout("kernels/threads/first_launch.cu")), original);

  window.choose("File", "Save");
  window.fill("file name", scratchFolder() / "my copy");
  EXPECT_THAT(readFile(scratchFolder() / "my copy.cu"), HasSubstr("out[i] = i + 5;"));
  EXPECT_EQ(firstResult(window), 5);
  EXPECT_THAT(window.text(), HasSubstr("fill<<<2, 4>>>"));
}

TEST(Editor, AsksBeforeAnEditIsLost) {
  const std::string path = scratchFile("asked.cu", kSevens);
  DrivenWindow window({.target = path});
  const auto editAndLeave = [&](const char* answer) {
    clickEndOf(window, "line 2", 1);
    window.type("1");
    // The window does the same with a file that is dropped on it.
    window.session().open("grid-stride");
    window.settle();
    EXPECT_THAT(window.text(), HasSubstr("Save your changes to"));
    window.click(answer);
    window.settle();
  };
  editAndLeave("Cancel");
  EXPECT_EQ(firstResult(window), 71);
  EXPECT_THAT(window.session().place.current().request.editedSource.value(), HasSubstr("71"));
  editAndLeave("Save");
  EXPECT_THAT(readFile(path), HasSubstr("= 711;"));
  EXPECT_EQ(firstResult(window), 47);

  clickEndOf(window, "line 7", 1);
  window.type(" * 2");
  window.click("Remove the loop");
  window.click("Discard");
  window.settle();
  EXPECT_THAT(window.source(), HasSubstr("no loop"));
}

TEST(Editor, FollowsAnotherEditor) {
  const auto with = [](const char* value) { return replaced(kSevens, "7", value); };
  DrivenWindow window({.target = scratchFile("shared.cu", kSevens)});
  window.press(ImGuiKey_End);
  scratchFile("shared.cu", with("21"));
  EXPECT_TRUE(window.eventuallyShows("t7 21"));

  clickEndOf(window, "line 2", 1);
  window.type("0");
  scratchFile("shared.cu", with("33"));
  ASSERT_TRUE(window.eventuallyShows("Another program changed shared.cu"));
  window.click("Keep my edits");
  EXPECT_EQ(firstResult(window), 210);
  scratchFile("shared.cu", with("44"));
  ASSERT_TRUE(window.eventuallyShows("Another program changed shared.cu"));
  window.click("Load the file");
  EXPECT_EQ(firstResult(window), 44);
}

TEST(Editor, OpensFilesAndRemembersThem) {
  scratchFile("course/week 1/sevens.cu", kSevens);
  DrivenWindow window({.target = "grid-stride"});
  window.control(ImGuiKey_O);
  window.fill("file name", scratchFolder() / "nothing.cu");
  EXPECT_THAT(window.text(), HasSubstr("There is no"));
  window.fill("file name", scratchFolder() / "course");
  window.click("week 1/");
  window.click("sevens.cu");
  EXPECT_EQ(firstResult(window), 7);
  window.pickLesson("Why the grid-stride loop?");
  window.choose("File", "sevens.cu");
  EXPECT_EQ(firstResult(window), 7);
}

TEST(Paste, IsOfferedOnTheFirstScreenAndAsksForConstants) {
  DrivenWindow window({.target = "first-launch"});
  ImGui::SetClipboardText(
      "__global__ void k(int* out) {\n  out[blockIdx.x * WIDTH + threadIdx.x] = VALUE;\n}\n"
      "dim3 grid(3), block(WIDTH);\nk<<<grid, block>>>(d_out);\n");
  window.click("Paste a kernel");
  window.settle();
  EXPECT_THAT(window.source(), HasSubstr("// host: dim3 grid(3)"));
  window.fill("define WIDTH", "5");
  window.fill("define VALUE", "42");
  window.click("Use these values");
  EXPECT_EQ(firstResult(window), 42);
  EXPECT_THAT(window.text(), HasSubstr("k<<<3, 5>>>(out)"));
}

TEST(FileMenu, ShowsALongNoteBesideAShortLabelWhole) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("File");
  window.frame(2);
  EXPECT_THAT(window.text(), HasSubstr("Ctrl+O, or drop a file"));
}

TEST(Paste, IntoAnEmptyEditorATemplateAsksForItsArguments) {
  DrivenWindow window({.target = "grid-stride"});
  ImGui::SetClipboardText("a password");
  window.choose("File", "Paste a kernel");
  EXPECT_EQ(window.source(), "");
  ImGui::SetClipboardText("template <typename T, int kBy>\n__device__ T times(T x) { return x * kBy; }");
  window.control(ImGuiKey_V);
  window.settle();
  EXPECT_THAT(window.source(), HasSubstr("out[t] = times<T, kBy>(x[t]);"));
  window.fill("template T", "int");
  window.fill("template kBy", "100");
  EXPECT_EQ(firstResult(window), 100 * inputOf(window.session().walk.replay()->recording(), "x")[0]);
  EXPECT_THAT(window.text(), HasSubstr("call_times<int, 100>"));
}

TEST(Paste, AKernelWithNoOutputShowsItsSharedMemory) {
  DrivenWindow window({.target = "first-launch"});
  ImGui::SetClipboardText("__global__ void k() {\n  __shared__ int s[4];\n  s[threadIdx.x] = 11 * threadIdx.x;\n}");
  window.control(ImGuiKey_V);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("s of block 0 at the end"));
  EXPECT_THAT(window.text(), HasSubstr("3 t3 33"));
}

TEST(Editor, NeverSavesOverAFileThatItCouldNotRead) {
  const std::string wide("\xFF\xFE_\0_\0g\0", 8);
  const std::string path = scratchFile("wide.cu", wide);
  DrivenWindow window({.target = path});
  window.control(ImGuiKey_S);
  EXPECT_THAT(window.text(), HasSubstr("could not be read"));
  EXPECT_EQ(readFile(path), wide);
}

}  // namespace
}  // namespace warpwalk::test
