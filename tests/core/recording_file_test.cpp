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

}  // namespace
}  // namespace warpwalk::test
