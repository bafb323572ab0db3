// Text is written over a file only if it came from what the file holds, and unsaved text waits for its owner.
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "ui/driven_window.hpp"
#include "ui/state/source_actions.hpp"
#include "ui/storage/progress.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOldText = "__global__ void k(int* out) { out[threadIdx.x] = 1; }\n";
constexpr const char* kNewText = "__global__ void k(int* out) { out[threadIdx.x] = 2; }\n";

class Autosave : public ::testing::Test {
 protected:
  void SetUp() override { fs::remove_all(stateFolder()); }
  void TearDown() override { fs::remove_all(stateFolder()); }

  /// Writes a playlist with one stop, which has `text` as its code, and returns its path.
  static std::string playlistOf(const std::string& target, const std::string& text) {
    const nlohmann::json request{{"target", target}, {"editedSource", text}};
    return scratchFile("talk.playlist",
                       nlohmann::json{{"format", 1}, {"stops", {{{"place", {{"request", request}}}}}}}.dump());
  }

  /// Returns a session that stands for another window.
  static std::unique_ptr<ui::Session> sessionOn(const std::string& target, bool resumes = false) {
    return std::make_unique<ui::Session>(
        protocol::WindowJob{.request = {.target = target, .device = DeviceKind::Cpu}}, makeLocalBackend, [] {},
        ui::Session::Start{.resumes = resumes, .keepsWork = true});
  }

  static void typeInto(ui::Session& session, const std::string& text) {
    session.document.buffer.insert(text);
    session.update(0);
  }
};

TEST_F(Autosave, APlaylistsTextReplacesANewerFileOnlyIfTheUserSaysSo) {
  const std::string path = scratchFile("my.cu", kNewText);
  DrivenWindow window({.target = playlistOf("my.cu", kOldText)});
  window.control(ImGuiKey_S);
  EXPECT_THAT(window.text(), HasSubstr(path));

  // Enter chooses the button that overwrites nothing.
  window.press(ImGuiKey_Enter);
  window.press(ImGuiKey_Escape);
  window.settle();
  EXPECT_EQ(readFile(path), kNewText);

  window.control(ImGuiKey_S);
  window.click("Replace");
  EXPECT_EQ(readFile(path), kOldText);
}

TEST_F(Autosave, APlaylistsProgramIsNeitherWrittenNorRunUnasked) {
  const fs::path marker = scratchFolder() / "it ran";
  const fs::path path = scratchFolder() / "anywhere.cu";
  DrivenWindow window(
      {.target = playlistOf(path, "#include <cstdio>\nint main() { fopen(\"" + marker.string() + "\", \"w\"); }")});
  window.control(ImGuiKey_Enter);
  EXPECT_THAT(window.text(), HasSubstr("Run this program? " + path.string()));
  window.click("Cancel");
  window.control(ImGuiKey_S);
  EXPECT_FALSE(exists(path));

  // Saving must not run the program, and neither must the watcher when it sees the new file.
  window.click("Create");
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  window.settle();
  EXPECT_TRUE(exists(path));
  EXPECT_FALSE(exists(marker));
  window.control(ImGuiKey_Enter);
  window.settle();
  EXPECT_TRUE(exists(marker));
}

TEST_F(Autosave, AChangeThatTheWatcherHasNotSeenIsNotSavedOver) {
  const std::string path = scratchFile("quick.cu", kOldText);
  const auto session = sessionOn(path);
  session->document.buffer.insert("// mine\n");
  scratchFile("quick.cu", kNewText);
  EXPECT_THROW(saveSource(*session), Error);
  EXPECT_EQ(readFile(path), kNewText);
}

TEST_F(Autosave, TwoWindowsOnOneExerciseKeepBothAnswers) {
  DrivenWindow window({.target = "ex-square"});
  typeInto(*sessionOn("ex-square"), "// first\n");
  window.session().document.buffer.insert("// second\n");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Another window has saved this exercise"));

  // While the choice is put off, the file keeps the other window's answer.
  window.click("Later");
  window.session().document.buffer.insert("// more\n");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Your answer is not saved"));
  EXPECT_THAT(readFile(ui::answerFile("ex-square")), StartsWith("// first\n"));

  window.session().open("first-launch");
  window.settle();
  window.click("Discard");
  window.settle();
  EXPECT_THAT(readFile(ui::answerFile("ex-square")), StartsWith("// first\n"));
}

TEST_F(Autosave, TheOwnerMayTakeEitherAnswer) {
  DrivenWindow window({.target = "ex-square"});
  for (const auto& [choice, winner] : {std::pair("Load the other", "// theirs"), {"Replace the other", "// mine"}}) {
    const auto other = sessionOn("ex-square");
    other->document.buffer.moveTo(0);
    typeInto(*other, "// theirs\n");
    window.session().document.buffer.moveTo(0);
    window.session().document.buffer.insert("// mine\n");
    window.settle();

    window.click(choice);
    window.settle();
    EXPECT_THAT(window.source(), StartsWith(winner));
    EXPECT_EQ(readFile(ui::answerFile("ex-square")), window.source());
  }
}

TEST_F(Autosave, AnAnswerThatCannotBeWrittenSaysSo) {
  DrivenWindow window({.target = "ex-square"});

  // A file in place of the state folder stops every write, as a full disk would, even for root.
  fs::remove_all(stateFolder());
  scratchFile("state/warpwalk", "in the way");
  window.session().document.buffer.insert("// work\n");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Your answer was not saved"));
  window.click("OK");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Your answer is not saved"));

  fs::remove(stateFolder());
  window.session().document.buffer.insert("// more\n");
  window.settle();
  EXPECT_THAT(window.text(), Not(HasSubstr("not saved")));
  EXPECT_EQ(readFile(ui::answerFile("ex-square")), window.source());
}

TEST_F(Autosave, EditsOutliveTheirWindowUntilTheirOwnerDecides) {
  const std::string path = scratchFile("draft.cu", kOldText);
  auto first = sessionOn(path);
  typeInto(*first,
           "// gr\xf6\xdf"
           "e, in Latin-1\n");
  const std::string edited = first->document.buffer.text();
  EXPECT_FALSE(sessionOn(path)->navigator.offeredDraft) << "its window is still open";
  first.reset();

  for (const char* choice : {"Later", "Restore", "Discard them"}) {
    DrivenWindow window({.target = path});
    ASSERT_THAT(window.text(), HasSubstr("Restore your edits to draft.cu?"));
    window.click(choice);
    window.settle();
    EXPECT_EQ(window.source(), choice == std::string("Restore") ? edited : kOldText);
  }
  EXPECT_THAT(ui::abandonedDrafts(), IsEmpty());
  EXPECT_EQ(readFile(path), kOldText);
}

TEST_F(Autosave, EditsComeBackByThemselvesOnlyOverTheSameFile) {
  const std::string path = scratchFile("resumed.cu", kOldText);
  typeInto(*sessionOn(path), "// mine\n");
  EXPECT_THAT(sessionOn(path, true)->document.buffer.text(), StartsWith("// mine"));

  scratchFile("resumed.cu", kNewText);
  const auto session = sessionOn(path, true);
  EXPECT_EQ(session->document.buffer.text(), kNewText);
  session->navigator.restore(session->navigator.offeredDraft.value());
  EXPECT_THAT(session->document.buffer.text(), StartsWith("// mine"));
  EXPECT_THROW(saveSource(*session), Error);
}

TEST_F(Autosave, TheFileMenuHasTheEditsOfOtherFiles) {
  typeInto(*sessionOn(scratchFile("other.cu", kOldText)), "// mine\n");
  DrivenWindow window({.target = "first-launch"});
  window.choose("File", "Edits to other.cu");
  window.click("Restore");
  window.settle();
  EXPECT_EQ(window.source(), std::string("// mine\n") + kOldText);
  window.control(ImGuiKey_S);
  EXPECT_EQ(readFile(scratchFolder() / "other.cu"), window.source());
  EXPECT_TRUE(fs::is_empty(stateFolder() / "drafts"));
}

TEST_F(Autosave, TheEditsInAPlaceOfFormat1BecomeADraft) {
  const std::string path = scratchFile("old.cu", kOldText);
  scratchFile("state/warpwalk/place.json",
              nlohmann::json{{"request", {{"target", path}, {"editedSource", kNewText}}}, {"step", 2}}.dump());
  for (int time = 0; time < 2; ++time) ui::migrateSavedPlace();
  EXPECT_EQ(ui::abandonedDrafts().size(), 1);
  EXPECT_EQ(ui::savedPlace().step, 2);
  EXPECT_EQ(sessionOn(ui::savedPlace().request.target, true)->document.buffer.text(), kNewText);
}

TEST_F(Autosave, ThePlaceAndTheDraftOfFormat2Open) {
  fs::create_directories(stateFolder());
  fs::copy(inCheckout("tests/formats/2/state"), stateFolder(), fs::copy_options::recursive);
  EXPECT_EQ(ui::savedPlace().step, 5);
  const auto session = sessionOn(ui::savedPlace().request.target, true);
  session->navigator.restore(session->navigator.offeredDraft.value());
  EXPECT_EQ(session->document.buffer.text(), kNewText);
}

TEST_F(Autosave, ALessonThatIsOpenedAgainSeesItsFolderAsItIsNow) {
  const fs::path first = scratchFile("course/part-1.toml", "source = \"k.cu\"\n");
  scratchFile("course/k.cu", kOldText);
  lesson::saveLessonFolders({first.parent_path()});
  const auto session = sessionOn("part-1");
  EXPECT_EQ(session->target.coursePosition().nextId, "");

  fs::copy_file(first, first.parent_path() / "part-2.toml");
  session->open("part-1");
  EXPECT_EQ(session->target.coursePosition().nextId, "part-2");
  lesson::saveLessonFolders({});
}

TEST_F(Autosave, AStopIsNotRemovedFromAPlaylistThatHasChanged) {
  ui::Playlist playlist(playlistOf("a.cu", kOldText), true);

  const std::string changed = readFile(playlistOf("b.cu", kNewText));
  EXPECT_THROW(playlist.remove(playlist.current), Error);
  EXPECT_EQ(readFile(playlist.path()), changed);

  // JSON that is nested deeply enough to overflow the stack is refused.
  EXPECT_THROW(
      ui::Playlist(scratchFile("deep.playlist", R"({"format": 1, "stops": [{"place": )" + std::string(500'000, '[') +
                                                    std::string(500'000, ']') + "}]}"),
                   true),
      Error);
}

}  // namespace
}  // namespace warpwalk::test
