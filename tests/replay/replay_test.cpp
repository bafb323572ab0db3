#include "replay/activity.hpp"
#include "replay/captions.hpp"
#include "replay/narration.hpp"
#include "support/support.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

using replay::Replay;

Replay replayOf(Recording recording) { return {std::make_shared<Recording>(std::move(recording)), 0}; }

std::string captionAt(const Replay& replay, ThreadId thread, uint32_t step) {
  const auto [first, second] = replay::captionOf(replay, thread, step);
  return first + " | " + second;
}

TEST(Replay, TellsTheGridStrideLoopPassByPass) {
  const Replay replay = replayOf(run({.target = "grid-stride"}));
  EXPECT_EQ(replay::describeStep(replay, 2), "Each of the 8 threads sets its own i to blockIdx.x * blockDim.x + t.");
  EXPECT_EQ(captionAt(replay, {1, 1}, 2), "1*4+1 | i=5");
  EXPECT_EQ(replay::describeStep(replay, 7),
            "Pass 1 of the loop: each of the 8 threads adds one cell of in[8..15] to acc. That cell is 8 further on "
            "than before (blockDim.x × gridDim.x).");
  EXPECT_EQ(captionAt(replay, {1, 1}, 7), "i=13 | 9+7=16");
  EXPECT_EQ(replay::describeStep(replay, 9),
            "Pass 2 of the loop: the test i < n holds for all 4 threads of block 0, and fails for the other 4, which "
            "leave the loop.");
  EXPECT_EQ(captionAt(replay, {1, 1}, 9), "21<20 | stop");
  EXPECT_EQ(replay::activityOf(replay, {0, 1}, 9), replay::Activity::Acting);
  EXPECT_EQ(replay::activityOf(replay, {1, 1}, 9), replay::Activity::FailingTest);
  EXPECT_EQ(replay::activityOf(replay, {1, 1}, 10), replay::Activity::Waiting);
  EXPECT_EQ(replay.timeline().barrierSteps().size(), 3U);
}

TEST(Replay, MemoryChangesOnlyAtItsStep) {
  const Replay replay = replayOf(run({.target = "grid-stride"}));
  const auto buf = replay::ArrayKey::of(Space::Shared, 0, 1);
  const uint32_t barrier = replay.timeline().barrierSteps()[0];
  EXPECT_FALSE(replay.memory().cellAt(buf, 1, barrier - 2).value);
  EXPECT_EQ(replay.memory().cellAt(buf, 1, barrier - 1).value->integer(), 16);
  EXPECT_EQ(replay.memory().cellAt(buf, 1, replay.timeline().lastStep()).value->integer(), 25);
}

/// Expects each load and atomic to have, in the picture, the value that was recorded for it.
void expectRecordedValuesInPicture(const Replay& replay) {
  for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
    const SiteKind kind = replay.siteOf(step)->kind;
    if (kind != SiteKind::Load && kind != SiteKind::Atomic) continue;
    replay.forEachLane(step, [&](const Event& event, uint32_t lane, const uint64_t* words) {
      const uint64_t address = words[kAddressColumn];
      const bool partial = replay.map().nameAt(address, replay.program().sites[event.site].bytes).ends_with(')');
      if (hasLane(event.flagged, lane) || partial) return;

      const auto touches = replay.memory()
                               .cellAt(replay::ArrayKey::at(address, event.block),
                                       replay::cellAtAddress(*replay.map().arrayAt(address), address), step)
                               .touches;
      const Value recorded = replay::valueOfAccess(replay.program(), replay.map(), event, words,
                                                   kind == SiteKind::Load ? kValueColumn : kAtomicResultColumn);
      const auto shows = [&](const replay::Touch& touch) {
        return touch.step == step && touch.thread == event.threadOf(lane) && touch.bits == recorded.bits;
      };
      ASSERT_TRUE(std::ranges::any_of(touches, shows)) << "step " << step;
    });
  }
}

/// Expects the steps to lead to the device's final memory, which the last step shows.
void expectStepsEndInFinalMemory(const Replay& replay) {
  const Recording& recording = replay.recording();
  for (uint32_t i = 0; i < recording.kernels().buffers.size(); ++i) {
    const auto key = replay::ArrayKey::of(recording.kernels().buffers[i].space, i);
    for (uint64_t cell = 0; cell < recording.kernels().buffers[i].cellCount(); ++cell) {
      const auto bitsAt = [&](uint32_t step) {
        return replay.memory().cellAt(key, static_cast<int64_t>(cell), step).value.value_or(Value{}).bits;
      };
      ASSERT_EQ(bitsAt(replay.timeline().lastStep() - 1), bitsAt(replay.timeline().lastStep()))
          << cellName(recording.kernels().buffers[i], cell);
    }
  }
}

/// In a program with no race, the order of the steps is right only if it gives the values that were recorded.
void expectPictureMatchesEveryRead(const Recording& recording) {
  const Replay replay = replayOf(recording);
  expectRecordedValuesInPicture(replay);
  expectStepsEndInFinalMemory(replay);
}

TEST(Replay, StepsRespectBarriersLocksAndAtomicsInAnyRecordedOrder) {
  for (const auto& entry : std::filesystem::directory_iterator(inCheckout("tests/data/launches"))) {
    SCOPED_TRACE(entry.path().stem().string());
    expectPictureMatchesEveryRead(
        loadRecording(inCheckout("tests/data/recordings") / entry.path().filename().replace_extension(".warp")));
    expectPictureMatchesEveryRead(run({.target = entry.path().string(), .schedule = Schedule::parse("random:5")}));
  }
}

TEST(Replay, AllBlocksMoveTogetherHoweverTheyRan) {
  const auto stepsWith = [](const char* grid, const char* n) {
    return replayOf(run({.target = "grid-stride", .grid = grid, .block = "64", .settings = {{"n", n}}}))
        .timeline()
        .lastStep();
  };
  EXPECT_EQ(stepsWith("200", "25600"), stepsWith("1", "128"));
}

TEST(Replay, VariablesFollowScopesReferencesAndArrays) {
  const Replay replay = replayOf(runSource(R"(__device__ void bump(int& x) { x += 10; }
__global__ void k(int* out) {
  int list[2] = {3, 4};
  bump(list[1]);
  { int hidden = 1; list[0] += hidden; }
  float root = sqrtf(list[0]) - 1;
  *out = list[1] + root;
})"));
  const replay::ThreadTrace& trace = replay.traceOf({0, 0});
  const uint32_t store = *trace.momentOf(replay.timeline().latestPiece({0, 0}, replay.timeline().lastStep())->event);
  std::vector<std::string> shown;
  for (const auto& assignment : trace.variablesAt(store, replay.record())) {
    shown.push_back(trace.graph[assignment.node].name + "=" + trace.graph.textOf(trace.graph[assignment.node].value));
  }
  EXPECT_THAT(shown, ElementsAre("out=&out[0]", "list[0]=4", "list[1]=14", "root=1"));

  const replay::Formula root = trace.graph.formulaOf(trace.graph[trace.assignments.back().node].operands[0]);
  EXPECT_EQ(root.withNames, "sqrtf(list[0]) - 1");
  EXPECT_EQ(root.withNumbers, "sqrtf(4) - 1");
}

TEST(Replay, SharedBytesAreShownAsTheTypeTheyAreCastTo) {
  const Replay replay = replayOf(runSource(R"(__global__ void k(float* out) {
  extern __shared__ unsigned char bytes[];
  float* values = (float*)bytes;
  values[threadIdx.x] = threadIdx.x + 0.5f;
  out[threadIdx.x] = values[threadIdx.x];
})"));
  EXPECT_EQ(replay.memory().cellAt(replay::ArrayKey::of(Space::Shared, 0, 0), 3, 2).value->text(), "3.5");
  EXPECT_EQ(captionAt(replay, {0, 3}, 2), " | 3+0.5=3.5");
}

TEST(Replay, APartOfAValueIsNotNamedAsTheWhole) {
  const Replay replay = replayOf(loadRecording(inCheckout("tests/data/recordings/particles.warp")));
  const uint64_t second = baseOf(Space::Global, 0) + 24;
  EXPECT_EQ(replay.map().nameAt(second + 16, 8), "particles[1].mass");
  EXPECT_EQ(replay.map().nameAt(second + 20, 4), "particles[1].mass (bytes 4..7)");
  EXPECT_EQ(replay.map().nameAt(second + 14, 2), "particles[1] (padding)");
}

TEST(Replay, ASentenceQuotesOnlyAFormulaThatEveryThreadUsed) {
  const Replay replay = replayOf(runSource(R"(__device__ int pick(int v) { if (v < 2) return v * 3; return v + 7; }
__global__ void k(int* out) {
  int t = threadIdx.x;
  bool odd = t % 2;
  int a = pick(t);
  int b = odd ? t + 1 : t - 1;
  out[t] = a + b;
})"));
  std::vector<std::string> sentences;
  for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
    sentences.push_back(replay::describeStep(replay, step));
  }
  EXPECT_THAT(sentences,
              ::testing::IsSupersetOf({"Each of the 8 threads sets its own a.", "Each of the 8 threads sets its own b.",
                                       "The test v < 2 holds for threads 0 and 1, and fails for the other 6."}));
}

TEST(Replay, NoticesWhenTheLogAndTheInterpreterDisagree) {
  Recording recording = run({.target = "first-launch"});
  EventLog& log = recording.launches[0].log;
  // Change the address that the log has for thread 0's store, which is the first event with two columns.
  const auto store = std::ranges::find(log.events, 2, &Event::columns);
  log.words[store->firstWord + kAddressColumn] += 4;
  const Replay replay = replayOf(recording);

  EXPECT_TRUE(replay.traceOf({0, 0}).mismatchesLog);
  EXPECT_FALSE(replay.traceOf({0, 1}).mismatchesLog);
}

TEST(Replay, ABadReadIsNotHiddenByAGoodOneInTheSameStatement) {
  const replay::Replay replay(std::make_shared<Recording>(runSource(
                                  "__global__ void k(int* a, int* b, int* out) {\n  out[0] = a[9] + b[0];\n}\n",
                                  {.grid = "1", .block = "1", .shapes = {{"a", "1"}, {"b", "1"}, {"out", "1"}}})),
                              0);
  EXPECT_EQ(replay::captionOf(replay, {}, 1).second, "skipped");
}

}  // namespace
}  // namespace warpwalk::test
