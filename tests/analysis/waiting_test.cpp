// Asynchronous copies, barrier objects, partial barriers and grid.sync(): what they order, and how they play.
#include <fmt/format.h>

#include "base/text.hpp"
#include "compile/toolkit.hpp"
#include "gpu/instrument.hpp"
#include "replay/addressing.hpp"
#include "replay/flow/value_tree.hpp"
#include "replay/narration.hpp"
#include "support/comparison.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

/// What each kernel's body can use besides the buffers `in` and `out`, the shared array `s` and the thread's index `t`.
constexpr const char* kPrelude = R"(
#define PTX(text) asm volatile(text ::: "memory")
#define COPY(to, from) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"((unsigned)__cvta_generic_to_shared(&to)), "l"(&from) : "memory")
#define COMMIT PTX("cp.async.commit_group;")
#define WAIT(left) PTX("cp.async.wait_group " #left ";")
__global__ void k(int* in, int* out, int mode) {
  [[maybe_unused]] __shared__ int s[256]; [[maybe_unused]] int t = threadIdx.x;
)";

class Waiting : public OnEachDevice {
 protected:
  /// Runs a kernel with this body, which begins on line 8. One body can hold several cases, which `mode_` selects.
  [[nodiscard]] Recording launch(const std::string& body, const std::string& schedule = "") const {
    return runSource(include_ + kPrelude + body + "\n}",
                     {.device = device(),
                      .grid = fmt::to_string(blocks_),
                      .block = fmt::to_string(threads_),
                      .settings = {{"in", "ramp"}, {"out", "zeros"}, {"mode", fmt::to_string(mode_)}},
                      .shapes = {{"in", "256"}, {"out", "256"}},
                      .schedule = Schedule::parse(schedule)});
  }

  /// Returns the kind, the message and the hint of each error. On the CPU, other schedules must give the same kinds.
  [[nodiscard]] std::string errorsOf(const std::string& body) const {
    const auto describe = [&](const std::string& schedule, bool inFull) {
      std::string text;
      for (const Finding& each : launch(body, schedule).findings) {
        if (!each.isError() || each.kind == FindingKind::OptimisedDiffers) continue;
        text += inFull ? fmt::format("{}: {} {}\n", nameOf(each.kind), each.message(), each.hint) : nameOf(each.kind);
      }
      return text;
    };

    // A header makes each run slow, so then only the first case gets the other schedules.
    if (device() == DeviceKind::Cpu && (include_.empty() || mode_ == 0)) {
      for (const char* schedule : {"reverse", "random:1"}) {
        EXPECT_EQ(describe(schedule, false), describe("", false)) << schedule << "\n" << body;
      }
    }
    return describe("", true);
  }

  std::string errorsOf(const std::string& body, int mode) {
    mode_ = mode;
    return errorsOf(body);
  }

  std::string include_;
  int blocks_ = 1;
  int threads_ = 64;
  int mode_ = 0;
};

auto isRace(const std::string& words) { return ::testing::AllOf(StartsWith("race: "), HasSubstr(words)); }

/// A recording that has been stored and loaded, with its steps and its value trees.
struct Played {
  explicit Played(const Recording& made)
      : recording(std::make_shared<Recording>(decodeRecording(encodeRecording(made), "the test's"))),
        replay(recording, 0) {
    expectReplayAgrees(*recording, 0);

    // Where there is no GPU, this much of the instrumentation can still be checked.
    const Finished ptxas =
        runProgram({(compile::toolkit().programFolder / "ptxas").string(), "-arch=sm_80", "--warning-as-error", "-o",
                    "/dev/null", scratchFile("instrumented.ptx", gpu::instrument(replay.program(), "sm_80"))});
    EXPECT_EQ(ptxas.status, 0) << ptxas.err;
  }

  /// The lines of the steps that access memory or wait, in their order.
  [[nodiscard]] std::vector<uint32_t> lines() const {
    std::vector<uint32_t> all;
    for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
      const Site& site = *replay.siteOf(step);
      const bool counts = site.kind != SiteKind::Statement && site.kind != SiteKind::Branch;
      if (counts && (all.empty() || all.back() != site.line.line)) all.push_back(site.line.line);
    }
    return all;
  }

  /// The sentences of all the steps.
  [[nodiscard]] std::string story() const {
    std::string text;
    for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
      text += replay::describeStep(replay, step) + "\n";
    }
    return text;
  }

  [[nodiscard]] std::vector<std::string> inputsOf(const std::string& element) const {
    const replay::ValueTree tree = replay::DataFlow(recording).treeOf(0, replay::parseElement(replay, element).at(0));
    EXPECT_TRUE(tree.complete);
    std::vector<std::string> names;
    for (const replay::CellId input : tree.inputs()) {
      names.push_back(cellName(*replay.map().arrayInRange(input.array.range), input.cell));
    }
    return names;
  }

  std::shared_ptr<Recording> recording;
  replay::Replay replay;
};

TEST_P(Waiting, ACopyNeedsACommitAWaitAndABarrier) {
  const std::string body = R"(COPY(s[t], in[t]);
    COMMIT;
    WAIT(0);
    __syncthreads();
    out[t] = s[63 - t];)";
  const auto without = [&](const std::string& part) { return replaced(body, part, ""); };
  EXPECT_EQ(errorsOf(body), "");
  EXPECT_THAT(errorsOf(without("COMMIT;")), isRace("The commit is missing"));
  EXPECT_THAT(errorsOf(without("WAIT(0);")), isRace("The wait is missing: the barrier on line 11"));
  EXPECT_THAT(errorsOf(without("__syncthreads();")), isRace("A barrier is missing after the wait on line 10"));
  EXPECT_THAT(errorsOf(replaced(body, "WAIT(0)", "WAIT(1)")), isRace("leaves this copy under way"));
  EXPECT_THAT(errorsOf("COPY(s[t], in[t]); out[t] = s[63 - t];"), isRace("The wait and a barrier are both missing"));
  EXPECT_THAT(errorsOf("COPY(s[t], in[t]); COMMIT; __syncthreads(); WAIT(0); out[t] = s[63 - t];"),
              isRace("comes too early"));

  const Played played(launch(body));
  EXPECT_THAT(played.lines(), ElementsAre(8, 9, 10, 11, 12));
  EXPECT_THAT(played.story(), HasSubstr("64 threads wait for all committed copies."));
  EXPECT_THAT(played.inputsOf("out[3]"), ElementsAre("in[60]"));
}

TEST_P(Waiting, AThreadRacesWithItsOwnCopy) {
  EXPECT_THAT(errorsOf("COPY(s[t], in[t]);\nout[t] = s[t];"),
              isRace("Line 8: an asynchronous copy races for 64 elements of s. Block 0, thread 0 starts a copy to "
                     "s[0], and the same thread reads s[0] on line 9 while the copy may still be under way. The wait "
                     "is missing."));
  EXPECT_THAT(errorsOf("COPY(s[t], in[t]); s[t] = 1; COMMIT; WAIT(0); out[t] = s[t];"), isRace("writes s[0]"));
  EXPECT_THAT(errorsOf("COPY(s[t], in[t]); in[t] = 1; COMMIT; WAIT(0); out[t] = s[t];"), isRace("a copy from in[0]"));
  EXPECT_EQ(errorsOf(R"(COPY(s[t], in[t]); PTX("cp.async.wait_all;"); in[t] = 1; out[t] = s[t];)"), "");
}

TEST_P(Waiting, AWaitCoversAllButTheLatestGroups) {
  const std::string body = R"(COPY(s[t], in[t]); COMMIT;
    for (int pass = 0; pass < 3; ++pass) {
      if (pass < 2) COPY(s[(pass + 1) % 2 * 64 + t], in[(pass + 1) * 64 + t]);
      if (pass < 2 || mode != 1) COMMIT;
      WAIT(1);
      __syncthreads();
      out[pass * 64 + t] = s[pass % 2 * 64 + 63 - t];
      if (mode != 2) __syncthreads();
    })";
  EXPECT_EQ(errorsOf(body, 0), "");
  EXPECT_THAT(errorsOf(body, 1), isRace("commit a group in every pass"));
  EXPECT_THAT(errorsOf(body, 2), isRace("The barrier on line 15 runs only if"));
}

TEST_P(Waiting, ACopyIsCheckedLikeAnyAccess) {
  EXPECT_THAT(errorsOf("COPY(s[t], in[t + 200]); COMMIT; WAIT(0); out[t] = s[t];"), StartsWith("out-of-bounds"));
}

TEST_P(Waiting, TheToolkitsCopiesAreAsynchronousByDefault) {
  include_ = "#include <cuda_pipeline.h>";
  const std::string body = R"(__pipeline_memcpy_async(&s[t], &in[t], 4); __pipeline_commit();
    if (mode == 0) __pipeline_wait_prior(0);
    out[t] = s[t];)";
  EXPECT_EQ(errorsOf(body, 0), "");
  EXPECT_THAT(errorsOf(body, 1), isRace("the same thread reads s[0]"));
}

TEST_P(Waiting, ABarrierObjectOrdersArrivalsBeforeWaits) {
  include_ = "#include <cuda/barrier>";
  const std::string body = R"(__shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (t == 0) init(&barrier, mode == 3 ? 65 : 64);
    __syncthreads();
    cuda::memcpy_async(&s[t], &in[t], 4, barrier);
    auto token = barrier.arrive();
    if (mode == 1) out[64 + t] = s[t];
    s[64 + t] = t;
    barrier.wait(cuda::std::move(token));
    out[t] = s[(mode == 2 ? 127 : 63) - t];)";
  EXPECT_EQ(errorsOf(body, 0), "");
  const Played played(launch(body));
  EXPECT_THAT(played.inputsOf("out[3]"), ElementsAre("in[60]"));
  EXPECT_THAT(played.story(), HasSubstr("64 threads arrive at the barrier"));

  EXPECT_THAT(errorsOf(body, 1), isRace("The wait is missing"));
  EXPECT_THAT(errorsOf(body, 2), StartsWith("race: Line 14"));
  EXPECT_THAT(errorsOf(body, 3), ::testing::AllOf(StartsWith("no-progress"),
                                                  HasSubstr("Line 15: 64 threads wait for ever at this barrier")));
}

TEST_P(Waiting, APartialBarrierOrdersOnlyItsWarps) {
  threads_ = 128;
  const std::string body = R"(s[t] = in[t];
    if (t < 64) PTX("bar.sync 1, 64;"); else PTX("bar.sync 2, 64;");
    out[t] = s[t ^ mode];)";
  EXPECT_EQ(errorsOf(body, 63), "");
  EXPECT_THAT(errorsOf(body, 64), isRace("orders only the warps that meet there"));
}

TEST_P(Waiting, AnArrivalDoesNotWait) {
  const std::string body = R"(if (t < 32) {
      PTX("bar.sync 1, 64;");
      out[t] = s[t];
    } else {
      if (mode == 0) s[t - 32] = in[t];
      PTX("bar.arrive 1, 64;");
      if (mode == 1) s[t - 32] = in[t];
    })";
  EXPECT_EQ(errorsOf(body, 0), "");
  const Played played(launch(body));
  EXPECT_THAT(played.lines(), ElementsAre(9, 12, 13, 10));
  EXPECT_THAT(played.inputsOf("out[3]"), ElementsAre("in[35]"));

  mode_ = 1;
  EXPECT_TRUE(launch(body).has(FindingKind::Race));
}

TEST_P(Waiting, APartialVoteTakesItsOwnWarps) {
  threads_ = 96;
  const Played played(launch(R"(if (t < 32) return;
    int count;
    asm volatile("{.reg .pred p; setp.gt.s32 p, %1, 40; bar.red.popc.u32 %0, 1, 64, p;}" : "=r"(count) : "r"(in[t]));
    out[t] = count;)"));
  EXPECT_EQ(valuesOf(*played.recording, "out")[32], 55);
  EXPECT_EQ(played.inputsOf("out[32]").size(), 64);
}

TEST_P(Waiting, MismatchedPartialBarriers) {
  if (device() == DeviceKind::Gpu) GTEST_SKIP() << "these may hang a GPU, or end its context";
  EXPECT_THAT(errorsOf(R"(if (t < 32) PTX("bar.sync 1, 64;"); else PTX("bar.sync 2, 64;");)"),
              StartsWith("no-progress: Line 8: 64 threads wait for each other for ever"));
  EXPECT_THAT(launch(R"(if (t < 32) PTX("bar.sync 1, 64;"); else PTX("bar.arrive 1, 96;");)").findings.at(0).message(),
              HasSubstr("where another warp gave it"));
  EXPECT_THAT(errorsOf(R"(asm volatile("bar.sync 1, %0;" :: "r"(mode + 48));)"), HasSubstr("a count of 48"));
  EXPECT_THAT(errorsOf(R"(if (t < 48) PTX("bar.sync 1, 64;"); out[t] = 1;)"), HasSubstr("only a part of a warp"));
}

TEST_P(Waiting, ALargeTileOrdersOnlyItsThreads) {
  include_ = "#include <cooperative_groups.h>";
  threads_ = 128;
  const std::string body =
      R"(auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    s[t] = t;
    tile.sync();
    out[t] = s[t ^ mode];)";
  EXPECT_EQ(errorsOf(body, 63), "");
  EXPECT_THAT(errorsOf(body, 64), isRace("orders only the threads of one tile"));
}

TEST_P(Waiting, GridSyncOrdersAllBlocks) {
  include_ = "#include <cooperative_groups.h>";
  blocks_ = 4;
  const std::string body = R"(auto grid = cooperative_groups::this_grid(); int i = grid.thread_rank();
    if (mode == 2 && blockIdx.x == 3) return;
    in[i] += 1;
    if (mode != 1 && (mode != 3 || t < 40)) grid.sync();
    out[i] = in[255 - i];
    if (mode == 4) in[i] = 0;)";
  EXPECT_EQ(errorsOf(body, 0), "");
  const Played played(launch(body));
  EXPECT_THAT(played.lines(), ElementsAre(10, 11, 12));
  EXPECT_THAT(played.story(), HasSubstr("256 threads wait until every block of the grid has reached the barrier."));
  EXPECT_THAT(played.inputsOf("out[3]"), ElementsAre("in[252]"));

  // Even if the blocks take turns, none reads before the last has written.
  const replay::Timeline inTurns(played.replay.record(), played.replay.map(), replay::BlockOrder::OneAtATime);
  std::vector<uint32_t> lines;
  for (const replay::Step& step : inTurns.steps()) {
    if (step.site == kNone) continue;
    if (const Site& site = played.replay.program().sites[step.site]; site.isAccess()) lines.push_back(site.line.line);
  }
  EXPECT_EQ(lines.size(), 16);
  EXPECT_TRUE(std::ranges::is_sorted(lines));

  EXPECT_THAT(errorsOf(body, 1), isRace("grid.sync() waits for them all"));
  EXPECT_THAT(errorsOf(body, 2), HasSubstr("wait for ever in this grid.sync(), so the run was stopped. 1 of the 4"));
  EXPECT_THAT(errorsOf(body, 3), HasSubstr("never came to this grid.sync(), and went on"));
  EXPECT_THAT(errorsOf(body, 4), StartsWith("race"));

  blocks_ = 100'000;
  EXPECT_THAT(errorsOf(body, 0), StartsWith("invalid-launch"));
}

TEST_P(Waiting, WhatFollowsAnArrivalAtTheGridIsNotOrdered) {
  include_ = "#include <cooperative_groups.h>";
  blocks_ = 4;
  const std::string body = R"(auto grid = cooperative_groups::this_grid(); int i = grid.thread_rank();
    if (mode == 0) in[i] = 1;
    auto token = grid.barrier_arrive();
    if (mode == 1) in[i] = 1;
    grid.barrier_wait(static_cast<decltype(token)&&>(token));
    out[i] = in[255 - i];)";
  EXPECT_EQ(errorsOf(body, 0), "");
  EXPECT_THAT(errorsOf(body, 1), StartsWith("race"));
}

RUN_ON_EACH_DEVICE(Waiting);

}  // namespace
}  // namespace warpwalk::test
