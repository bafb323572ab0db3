#include "trace/file/recording_file.hpp"

#include <zstd.h>

#include "base/error.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// The format's number follows the magic word "warpwalk".
constexpr size_t kFormatOffset = 8;

/// Returns the message with which the bytes are refused as a recording.
std::string refusalOf(std::string_view bytes) {
  try {
    decodeRecording(bytes, "a.warp");
  } catch (const Error& error) {
    return error.what();
  }
  return "(it opened)";
}

TEST(RecordingFile, ComesBackWhole) {
  const Recording recording = run({.target = "grid-stride", .variant = "no-loop", .grid = "6"});
  const std::string bytes = encodeRecording(recording);
  const Recording opened = decodeRecording(bytes, "a.warp");
  EXPECT_EQ(encodeRecording(opened), bytes);
  EXPECT_EQ(opened.launches[0].log.words, recording.launches[0].log.words);
  EXPECT_EQ(opened.findings.at(0).message(), recording.findings.at(0).message());
}

TEST(RecordingFile, SitesAreDecodedAgainAfterLoading) {
  const Recording recording = runSource(R"(__global__ void k(int* out) {
  int v = __shfl_up_sync(~0u, (int)threadIdx.x, 1);
  __syncwarp();
  __threadfence_block();
  out[threadIdx.x] = v + __any_sync(~0u, v);
  __threadfence();
})",
                                        {.grid = "1", .block = "32"});

  for (const Recording& each : {recording, decodeRecording(encodeRecording(recording), "a.warp")}) {
    std::vector<WarpOperation> operations;
    std::vector<ShuffleMode> modes;
    std::vector<MemoryScope> scopes;
    for (const Site& site : each.launches[0].launch.program.sites) {
      if (site.kind == SiteKind::Collective) operations.push_back(site.operation.warp);
      if (site.isShuffle()) modes.push_back(site.operation.shuffleMode);
      if (site.kind == SiteKind::Fence) scopes.push_back(site.operation.fenceScope);
    }
    EXPECT_THAT(operations, ElementsAre(WarpOperation::Shuffle, WarpOperation::SyncWarp, WarpOperation::Vote));
    EXPECT_THAT(modes, ElementsAre(ShuffleMode::Up));
    EXPECT_THAT(scopes, ElementsAre(MemoryScope::Block, MemoryScope::Device));
  }
}

TEST(RecordingFile, DamageGetsAMessage) {
  const std::string whole = encodeRecording(run({.target = "first-launch"}));
  EXPECT_EQ(refusalOf("hello, this is text"), "a.warp is not a warpwalk recording");
  EXPECT_EQ(refusalOf(whole.substr(0, whole.size() - 5)), "a.warp is damaged or cut short");

  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  EXPECT_EQ(refusalOf(flipped), "a.warp is damaged or cut short");

  std::string newer = whole;
  newer[kFormatOffset] = 99;
  EXPECT_THAT(refusalOf(newer), HasSubstr("has format 99"));
}

TEST(RecordingFile, NestingWithoutEndIsRefused) {
  const auto holding = [](const std::string& document) {
    std::string frame(ZSTD_compressBound(document.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), document.data(), document.size(), 1));
    return std::string("warpwalk\2\0\0\0", 12) + frame;
  };

  // In CBOR, these bytes open a list of one item, a list of indefinite length and a string of indefinite length.
  EXPECT_THAT(refusalOf(holding(std::string(1'000'000, '\x81'))), HasSubstr("nested more than 64 levels"));
  EXPECT_THAT(refusalOf(holding(std::string(1'000'000, '\x9f'))), HasSubstr("is damaged"));
  EXPECT_THAT(refusalOf(holding(std::string(1'000'000, '\x7f'))), HasSubstr("is damaged"));
}

TEST(RecordingFile, Format1GetsItsWrongCellsAndItsFailedExit) {
  const auto asFormat1 = [](const Recording& recording) {
    std::string bytes = encodeRecording(recording);
    bytes[kFormatOffset] = 1;
    return decodeRecording(bytes, "old.warp");
  };

  Recording kernel = runSource(
      "__global__ void k(int* out) { out[threadIdx.x] = threadIdx.x == 2; }\n"
      "__device__ void serial(int* out) { for (int i = 0; i < 4; i++) out[i] = 0; }",
      {.grid = "1", .block = "4"});
  kernel.kernels().roles[0].wrongCells.clear();
  EXPECT_THAT(asFormat1(kernel).kernels().roles[0].wrongCells, ElementsAre(2));

  Recording program = loadRecording(inCheckout("tests/formats/1/program.warp"));
  program.findings.clear();
  program.program().exitCode = 1;
  EXPECT_THAT(kindsOf(asFormat1(program)), ElementsAre("program-failed"));
}

TEST(RecordingFile, IndicesOutOfRangeAreRefused) {
  Recording recording = run({.target = "first-launch"});
  recording.launches[0].log.events[0].site = 1000;
  EXPECT_EQ(refusalOf(encodeRecording(recording)), "a.warp is damaged: its events do not fit together");
}

TEST(RecordingFile, ValuesThatReplayWouldTripOverAreRefused) {
  const Recording whole = run({.target = "grid-stride"});
  const auto refusalAfter = [&](const std::function<void(Program&)>& damage) {
    Recording recording = whole;
    damage(recording.launches[0].launch.program);
    return refusalOf(encodeRecording(recording));
  };

  EXPECT_THAT(refusalAfter([](Program& program) { program.registerBytes[0] = 200; }), HasSubstr("registers"));
  EXPECT_THAT(refusalAfter([](Program& program) { program.localBytes = kNone; }), HasSubstr("variables"));
  EXPECT_THAT(refusalAfter([](Program& program) { program.sites[0].action = 1; }), HasSubstr("sites"));
  EXPECT_THAT(refusalAfter([](Program& program) { program.sites.back().synchronising = true; }), HasSubstr("sites"));
  EXPECT_THAT(refusalAfter([](Program& program) {
                std::ranges::find(program.instructions, Op::Bind, &Instruction::op)->inputs.clear();
              }),
              HasSubstr("variables"));
}

}  // namespace
}  // namespace warpwalk::test
