// The window's state, with no window and no worker process.
#include "ui/state/session.hpp"

#include <thread>

#include "support/support.hpp"
#include "ui/state/source_actions.hpp"

namespace warpwalk::test {
namespace {

class SessionAlone : public ::testing::Test {
 protected:
  ui::Session& start(const std::string& target) {
    session_.emplace(protocol::WindowJob{.request = {.target = target}}, makeLocalBackend, [] {}, ui::Session::Start{});
    settle();
    return *session_;
  }

  void settle() {
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      session_->update(0.1F);
    } while (session_->busy());
  }

 private:
  std::optional<ui::Session> session_;
};

TEST_F(SessionAlone, AChangeRunsAgainAndCanBeReset) {
  ui::Session& session = start("first-launch");
  EXPECT_EQ(valuesOf(*session.walk.recording(), "out").size(), 8U);

  Request wider = session.target.request;
  wider.block = "5";
  session.runs.change(wider);
  settle();
  EXPECT_EQ(session.walk.replay()->launch().block.x, 5U);
  EXPECT_THAT(session.runs.shownPlan().launches[0].formulas.block, ElementsAre("5"));
  EXPECT_TRUE(session.target.launchIsChanged());

  session.runs.resetLaunch();
  settle();
  EXPECT_EQ(session.walk.replay()->launch().block.x, 4U);
}

TEST_F(SessionAlone, ACompileErrorKeepsThePictureAndOffersTheMissingName) {
  ui::Session& session = start(scratchFile("fill.cu", "__global__ void fill(int* a) { a[threadIdx.x] = 1; }\n"));
  const Recording* before = session.walk.recording();

  session.document.buffer.replaceAll("__global__ void fill(int* a) {\n  int unused;\n  a[threadIdx.x] = WIDTH;\n}\n");
  settle();
  const ui::RunFailure& failure = session.runs.failure;
  EXPECT_EQ(failure.kind(), protocol::Failure::Kind::DoesNotCompile);
  ASSERT_EQ(failure.diagnostics().size(), 1U) << "the warning is not marked";
  EXPECT_EQ(failure.diagnostics()[0].line, 3U);
  EXPECT_EQ(session.walk.recording(), before);

  defineMissingNames(session);
  settle();
  EXPECT_FALSE(failure.happened());
  EXPECT_THAT(valuesOf(*session.walk.recording(), "a"), ::testing::Each(8));
}

TEST_F(SessionAlone, AnEmptiedEditorRunsAsAnEmptySource) {
  ui::Session& session = start("first-launch");
  session.document.buffer.replaceAll("");
  settle();
  EXPECT_EQ(session.target.request.editedSource, "");
  EXPECT_THAT(session.runs.failure.message(), HasSubstr("no __global__ function"));
}

TEST_F(SessionAlone, LeavingAnEditWaitsForTheUsersAnswer) {
  ui::Session& session = start("first-launch");
  session.document.buffer.insert("// mine\n");
  session.open("vector-add");
  EXPECT_EQ(session.target.request.target, "first-launch");

  ASSERT_TRUE(session.navigator.asksToLeave());
  session.navigator.takeLeaving()();
  settle();
  EXPECT_EQ(session.walk.replay()->program().name, "add");
}

TEST_F(SessionAlone, ASweepRunsOnABackendOfItsOwn) {
  ui::Session& session = start("vector-add");
  session.walk.view = ui::ViewKind::Configurations;
  session.explorer.options.swept.blocks = "2,8";
  session.explorer.sweep();
  settle();

  const auto sweep = session.explorer.sweep();
  ASSERT_EQ(sweep->points.size(), 2U);
  EXPECT_EQ(sweep->points[1].verdict, protocol::SweepPoint::Verdict::Right);
  session.explorer.loadPoint(*sweep, sweep->points[1]);
  settle();
  EXPECT_EQ(session.walk.replay()->launch().block.x, 8U);
}

TEST_F(SessionAlone, APlaylistMayNameAKernelWhereTheFirstReleaseHadIt) {
  const std::string oldPath = inCheckout("kernels/vector_add.cu");
  const std::string stop = R"({"place": {"request": {"target": ")" + oldPath + R"("}}})";
  const ui::Session& session = start(scratchFile("old.playlist", R"({"format": 1, "stops": [)" + stop + "]}"));
  ASSERT_NE(session.walk.replay(), nullptr) << session.runs.failure.message();
  EXPECT_EQ(session.walk.replay()->program().name, "add");
}

}  // namespace
}  // namespace warpwalk::test
