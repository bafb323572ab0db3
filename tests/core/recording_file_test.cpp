#include "trace/recording_file.hpp"

#include "support/support.hpp"
#include "trace/error.hpp"

namespace warpwalk::test {
namespace {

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
  EXPECT_EQ(opened.findings.at(0).message, recording.findings.at(0).message);
}

TEST(RecordingFile, DamageGetsAMessage) {
  const std::string whole = encodeRecording(run({.target = "first-launch"}));
  EXPECT_EQ(refusalOf("hello, this is text"), "a.warp is not a warpwalk recording");
  EXPECT_EQ(refusalOf(whole.substr(0, whole.size() - 5)), "a.warp is damaged or cut short");
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  EXPECT_EQ(refusalOf(flipped), "a.warp is damaged or cut short");
  std::string newer = whole;
  newer[8] = 2;
  EXPECT_THAT(refusalOf(newer), HasSubstr("has format 2"));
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
