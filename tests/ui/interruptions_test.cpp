// What happens when runs are cut short, or overtake each other.
#include <unistd.h>

#include <csignal>

#include "protocol/worker_backend.hpp"
#include "support/processes.hpp"
#include "ui/driven_window.hpp"
#include "ui/state/launch_controls.hpp"
#include "ui/state/running/precompiler.hpp"

namespace warpwalk::test {
namespace {

TEST(Interruptions, AKilledWorkerCostsOneRunAndNoEdit) {
  DrivenWindow window({.target = "grid-stride"});
  ui::Session& session = window.session();
  session.document.buffer.insert("// mine\n");
  window.settle();
  Request slow = session.target.request;
  slow.settings["n"] = "20000000";
  slow.maxPasses = UINT32_MAX;
  const pid_t worker = descendantsOf(getpid()).at(0);
  session.runs.change(slow);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  kill(worker, SIGKILL);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("ended unexpectedly"));
  EXPECT_THAT(window.text(), HasSubstr("Could not run"));
  EXPECT_THAT(window.source(), StartsWith("// mine\n"));

  session.runs.resetLaunch();
  window.settle();
  EXPECT_EQ(session.runs.failure.message(), "");
  EXPECT_THAT(session.walk.recording()->sources[0].text, StartsWith("// mine\n"));

  // A worker that dies between runs is replaced without an error.
  const pid_t idle = descendantsOf(getpid()).at(0);
  kill(idle, SIGKILL);
  ASSERT_TRUE(eventually([&] { return !isRunning(idle); }));
  session.navigator.reload();
  window.settle();
  EXPECT_EQ(session.runs.failure.message(), "");
}

TEST(Interruptions, AKilledWorkerTakesTheProgramAndItsFilesAlong) {
  DrivenWindow window({.target = "first-launch"});
  window.session().open(scratchFile("spin.cu", kSpinningProgram));
  ASSERT_TRUE(eventually([&] { return window.session().runs.live.output().find("spinning") != std::string::npos; }));
  const std::vector<pid_t> started = descendantsOf(getpid());
  ASSERT_GE(started.size(), 3);
  kill(started[0], SIGKILL);
  window.settle();
  EXPECT_THAT(window.session().runs.failure.message(), HasSubstr("ended unexpectedly"));
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(started, isRunning); }));
  for (const auto& entry : std::filesystem::directory_iterator(scratchFolder().parent_path())) {
    EXPECT_THAT(entry.path().filename().string(), Not(StartsWith(fmt::format("warpwalk-{}-", started[0]))));
  }
}

TEST(Interruptions, ASliderThatIsDraggedThroughHundredsOfValuesEndsOnTheLast) {
  DrivenWindow window({.target = "grid-stride"});
  const ui::Session& session = window.session();
  window.moveTo("n slider 0");
  window.setButton(true);
  std::string previous;
  for (int changes = 0, move = 0; changes < 400; ++move) {
    ASSERT_LT(move, 1000);
    window.moveTo("n slider 0", static_cast<float>(move * 7 % 100) / 100);
    const std::string wanted = ui::controlsOf(session).at(2).text();
    changes += std::exchange(previous, wanted) != wanted ? 1 : 0;
    // Whenever no run is under way, the recording has the slider's value.
    ASSERT_TRUE(session.runs.running() || session.walk.recording()->settings.at(0).value.text() == wanted);
  }
  window.setButton(false);
  window.settle();
  EXPECT_EQ(session.runs.failure.message(), "");
  EXPECT_EQ(session.walk.recording()->settings.at(0).value.text(), previous);
  EXPECT_EQ(descendantsOf(getpid()).size(), 1);
}

TEST(Interruptions, AnEarlierRunDoesNotUseUpWhereALaterOneIsToOpen) {
  DrivenWindow window({.target = "grid-stride"});
  ui::Session& session = window.session();
  session.player.playlist.emplace(scratchFolder() / "quick.playlist", false);
  session.player.playlist->add({"", {.request = {.target = "grid-stride", .settings = {{"n", "1"}}}}});
  session.player.playlist->add({"", {.request = {.target = "grid-stride", .settings = {{"n", "3000"}}}, .step = 900}});
  session.player.visitStop(0);
  // The first run is back, but not yet taken.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  session.player.visitStop(1);
  window.settle();
  EXPECT_EQ(window.step(), 900);
}

TEST(Interruptions, AnEmptiedKernelHasNoPicture) {
  DrivenWindow window({.target = "first-launch"});
  window.session().navigator.paste("__global__ void k(int* out) { out[threadIdx.x] = 1; }");
  window.settle();
  ASSERT_NE(window.session().walk.replay(), nullptr);
  window.session().document.revert();
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("as soon as there is a kernel"));
}

TEST(Precompiler, CompilesWhatTheSlidersWillNeed) {
  const std::filesystem::path cache = scratchFolder() / "cache";
  const std::string usualCache = cacheFolder().parent_path();
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);
  scratchFile("ahead.cu", "template <int N> __global__ void k(int* out) { out[threadIdx.x] = N; }\n");
  DrivenWindow window({.target = scratchFile("ahead.toml", R"(
source = "ahead.cu"
launch = { kernel = "k<n>", grid = 1, block = 2 }
[parameters]
n = { value = 3, range = [1, 6] }
)")});
  ui::Session& session = window.session();
  ASSERT_EQ(session.runs.failure.message(), "");

  ui::Precompiler precompiler(protocol::makeWorkerBackend());
  precompiler.follow(session);
  ASSERT_TRUE(eventually([&] { return !precompiler.busy(); }));
  const auto entries = [&] { return std::distance(std::filesystem::directory_iterator(cache / "warpwalk"), {}); };
  // The cache has two entries for each of the six values: its PTX and the assembler's verdict. One more
  // file says when it was pruned.
  EXPECT_EQ(entries(), 13);

  // Moving the slider then compiles nothing more.
  window.click("n slider 0", 0.99F);
  window.settle();
  EXPECT_THAT(valuesOf(*session.walk.recording(), "out"), ElementsAre(6, 6));
  EXPECT_EQ(entries(), 13);
  setenv("XDG_CACHE_HOME", usualCache.c_str(), 1);
}

}  // namespace
}  // namespace warpwalk::test
