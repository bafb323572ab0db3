// The sentence of each step, and the phases by which steps are skipped.
#include "replay/narration.hpp"
#include "replay/phases.hpp"
#include "replay/sentences/skip_sentence.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::IsSupersetOf;

replay::Replay narrated(std::string_view source, Request request) {
  return {std::make_shared<Recording>(runSource(source, std::move(request))), 0};
}

std::vector<std::string> sentencesOf(const replay::Replay& replay, std::optional<uint32_t> block = std::nullopt) {
  std::vector<std::string> sentences;
  for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
    sentences.push_back(replay::describeStep(replay, step, block));
  }
  return sentences;
}

constexpr std::string_view kHalvingSum = R"(__global__ void k(const int* in, int* out) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int off = 128; off > 0; off /= 2) {
    if (t < off) part[t] += part[t + off];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
})";

constexpr std::string_view kTiledProduct = R"(__global__ void k(const int* a, const int* b, int* c) {
  __shared__ int p[4][4], q[4][4];
  int x = threadIdx.x, y = threadIdx.y, sum = 0;
  for (int from = 0; from < 640; from += 4) {
    p[y][x] = a[y * 640 + from + x];
    q[y][x] = b[(from + y) * 4 + x];
    __syncthreads();
    for (int i = 0; i < 4; ++i) sum += p[y][i] * q[i][x];
    __syncthreads();
  }
  c[y * 4 + x] = sum;
})";

replay::Replay tiledProduct() {
  return narrated(kTiledProduct,
                  {.grid = "1", .block = "4,4", .shapes = {{"a", "4,640"}, {"b", "640,4"}, {"c", "4,4"}}});
}

TEST(Sentences, TellAReductionAsALecturerWould) {
  const auto replay = narrated(kHalvingSum, {.grid = "1", .block = "256", .shapes = {{"in", "256"}, {"out", "1"}}});
  EXPECT_THAT(
      sentencesOf(replay),
      IsSupersetOf({"All 256 threads copy in[0..255] into part[0..255] in shared memory, one cell each.",
                    "The loop starts, with off = 128.",
                    "Pass 1 of the loop: the test t < off holds for threads 0 to 63, and fails for the other 192.",
                    "Pass 1 of the loop: threads 0 to 63 each add the cell 64 places to their right, into part[0..63].",
                    "The distance halves: off is now 32.", "Pass 7 of the loop: thread 0 adds part[1] to part[0].",
                    "Thread 0 copies part[0] into out[0]."}));
}

TEST(Sentences, GiveNoCountOfSomeBlocksAsTheLaunchs) {
  const auto replay = narrated(kHalvingSum, {.grid = "32",
                                             .block = "256",
                                             .shapes = {{"in", "8192"}, {"out", "32"}},
                                             .limits = {.recordingBytes = 256 << 10}});
  ASSERT_LT(replay.record().keptBlocks.size(), 32U);
  const auto isAboutThreads = ::testing::ContainsRegex("hread");
  const auto saysWhere = ::testing::ContainsRegex("[Ii]n each recorded block, ");
  EXPECT_THAT(sentencesOf(replay), Each(::testing::AnyOf(Not(isAboutThreads), saysWhere)));

  const uint32_t block = replay.record().keptBlocks[1];
  EXPECT_THAT(sentencesOf(replay, block),
              IsSupersetOf<std::vector<std::string>>(
                  {"Each of the block's 256 threads sets its own t to threadIdx.x.",
                   "Pass 1 of the loop: threads 0 to 63 each add the cell 64 places to their right, into part[0..63].",
                   "Thread 0 copies part[0] into out[" + std::to_string(block) + "]."}));
}

TEST(Sentences, NameTheThreadsAndHowTheirCellsLie) {
  const auto replay = narrated(R"(__global__ void k(const int* in, const int* order, int* out) {
  int t = threadIdx.x;
  out[t] = in[15 - t];
  if (t % 2 == 0) out[t] = 7;
  out[t] = in[2 * t];
  out[t] *= in[3];
  out[t] = in[order[t] & 15];
  if (t > 0) out[t] = in[t - 1] + in[t] + in[t + 1];
  atomicAdd(out, 1);
  out[t] = in[t == 9 ? 0 : t];
})",
                               {.grid = "1", .block = "16", .shapes = {{"in", "32"}, {"order", "16"}, {"out", "16"}}});
  const std::vector<std::string> sentences = sentencesOf(replay);
  for (const char* words :
       {"copies one cell of in[0..15] (in reverse order) into its own cell of out[0..15]",
        "Every second thread from 0 to 14 writes 7 to its own cell of out.", "copies one of in[0], in[2] … in[30] into",
        "multiplies its own cell of out[0..15] by in[3]", "copies the cell of in that its value from order picks",
        "Threads 1 to 15 each read their own cell of in[1..15] and the 2 cells next to it.",
        "adds 1 to out[0], atomically"}) {
    EXPECT_THAT(sentences, Contains(HasSubstr(words)));
  }
  EXPECT_THAT(sentences.back(), Not(HasSubstr("own cell of in"))) << "thread 9 reads another";
}

TEST(Sentences, TellRowsColumnsTilesAndTransposes) {
  EXPECT_THAT(
      sentencesOf(tiledProduct()),
      IsSupersetOf({"Pass 1 of the loop: all 16 threads copy a 4 × 4 tile of a into p in shared memory, one cell each.",
                    "Pass 2 of the inner loop: each of the 16 threads multiplies cell 2 of its row of p by cell "
                    "2 of its column of q, and adds the product to sum."}));

  const auto replay = narrated(R"(__global__ void k(const int* in, int* out) {
  int x = threadIdx.x, y = threadIdx.y;
  out[x * 4 + y] = in[y * 4 + x];
  if (y == 2) out[x] = 0;
})",
                               {.grid = "1", .block = "4,4", .shapes = {{"in", "4,4"}, {"out", "4,4"}}});
  EXPECT_THAT(sentencesOf(replay),
              Contains(HasSubstr("across the diagonal from its own, so that rows become columns")));
  EXPECT_THAT(sentencesOf(replay), Contains(StartsWith("The threads of row 2 each write 0 to")));
}

TEST(Sentences, SayNothingOfAllThreadsThatIsTrueOfOnlyTheFirst) {
  const auto replay = narrated(R"(__device__ int weight(int v) { if (v < 2) return 70; return 90; }
__global__ void k(int* out) {
  int t = threadIdx.x;
  int limit = 50;
  if (t > 3) limit = 60;
  int twice = limit * 2;
  int passes = 0;
  for (int i = 0; i < t; ++i) ++passes;
  int after = passes + 41;
  out[t] += weight(t);
  out[t] = t < 2 ? limit : passes;
  out[t] = twice + after + __shfl_xor_sync(0xff, t + 77, 1);
})",
                               {.grid = "1", .block = "8", .shapes = {{"out", "8"}}});
  const std::vector<std::string> sentences = sentencesOf(replay);
  EXPECT_THAT(sentences, IsSupersetOf({"Each of the 8 threads sets its own twice to limit * 2.",
                                       "Each of the 8 threads sets its own after to passes + 41."}));
  EXPECT_THAT(sentences, Each(Not(::testing::ContainsRegex("70|78|100|writes limit"))));
}

TEST(Phases, WalkALongProductInAFewMoves) {
  const auto replay = tiledProduct();
  const replay::Phases phases(replay);
  const std::vector<uint32_t>& barriers = replay.timeline().barrierSteps();
  ASSERT_GT(replay.timeline().lastStep(), 3000U);
  ASSERT_EQ(barriers.size(), 320U);

  // Two passes, all the middle ones, the last one, and the final write.
  EXPECT_THAT(phases.ends(), ElementsAre(barriers[0], barriers[1], barriers[2], barriers[3], barriers[317],
                                         barriers[318], barriers[319], replay.timeline().lastStep() - 1));
  EXPECT_EQ(replay::describeSkip(replay, barriers[0], barriers[1]),
            "Skipped 14 steps, with passes 0 to 3 of the loop on line 8: threads read p and q. Then comes a barrier.");
  EXPECT_THAT(replay::describeSkip(replay, barriers[3], barriers[317]),
              HasSubstr("with passes 2 to 158 of the loop on line 4: threads read a, b, p and q, and write p and q."));
  EXPECT_THAT(replay::describeSkip(replay, barriers[1], barriers[0]), StartsWith("Went back over 14 steps"));
}

TEST(Phases, ALoopIsSkippedFromTheInsideOut) {
  const auto replay = tiledProduct();
  const replay::Phases phases(replay);
  const std::vector<uint32_t>& barriers = replay.timeline().barrierSteps();
  const uint32_t inInnerLoop = barriers[0] + 5;
  const uint32_t endOfInner = phases.endOfLoop(inInnerLoop).value();
  EXPECT_EQ(endOfInner, barriers[1] - 1);
  EXPECT_EQ(phases.beforeLoop(endOfInner), barriers[0] + 1);
  EXPECT_EQ(phases.endOfLoop(barriers[0] + 1), endOfInner);

  const uint32_t endOfOuter = phases.endOfLoop(endOfInner).value();
  EXPECT_THAT(replay::describeStep(replay, endOfOuter), HasSubstr("from < 640 fails for all 16 threads"));
  EXPECT_EQ(phases.endOfLoop(endOfOuter), std::nullopt);
  EXPECT_EQ(phases.beforeLoop(replay.timeline().lastStep()), phases.beforeLoop(barriers[0]));
  EXPECT_EQ(phases.beforeLoop(1), std::nullopt);
}

}  // namespace
}  // namespace warpwalk::test
