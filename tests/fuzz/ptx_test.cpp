// Real PTX with a few lines damaged goes through the parser, the lowering, both devices' code and replay.
#include <fmt/ranges.h>

#include <regex>

#include "analysis/launch_analysis.hpp"
#include "base/text.hpp"
#include "fuzz/rounds.hpp"
#include "gpu/instrument.hpp"
#include "ptx/lower.hpp"
#include "replay/replay.hpp"
#include "support/support.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/file/validate.hpp"

namespace warpwalk::test {
namespace {

/// Returns the start and the length of each name, number and single sign in the line.
std::vector<std::pair<size_t, size_t>> wordsIn(const std::string& line) {
  static const std::regex kWord(R"([A-Za-z_%$]+|\d+|\S)");
  std::vector<std::pair<size_t, size_t>> words;
  for (std::sregex_iterator word(line.begin(), line.end(), kWord), end; word != end; ++word) {
    words.emplace_back(word->position(), word->length());
  }
  return words;
}

/// Empties or replaces a line, or changes a number in it, drops its last operand, or deletes or replaces a word.
void damageLine(std::span<std::string> lines, Dice& dice) {
  std::string& line = dice.oneOf(lines);
  const std::string other = dice.oneOf(lines);
  const auto words = wordsIn(line);
  const auto otherWords = wordsIn(other);

  const size_t way = words.empty() || otherWords.empty() ? dice.below(2) : dice.below(10);
  if (way < 2) {
    line = way == 0 ? "" : other;
    return;
  }

  const auto [start, length] = dice.oneOf(words);
  const auto [otherStart, otherLength] = dice.oneOf(otherWords);
  const auto number = std::ranges::find_if(
      words, [&](const auto& word) { return word.first >= start && std::isdigit(line[word.first]) != 0; });
  if (way < 7 && number != words.end()) {
    line.replace(number->first, number->second,
                 fmt::to_string(dice.insteadOf(std::strtoull(&line[number->first], nullptr, 10))));
  } else if (way == 7 && line.find(',') != line.npos) {
    line = line.substr(0, line.rfind(',')) + ";";
  } else {
    line.replace(start, length, way == 8 ? "" : other.substr(otherStart, otherLength));
  }
}

void tryPtx(const std::string& ptx, Recording recording) {
  const ptx::Module module(ptx);
  for (const ptx::UserFunction& function : module.userFunctions()) {
    if (!function.kernel && function.name.find("serial") == std::string::npos) continue;
    const Program program = ptx::lower(module, function.symbol);
    cpu::requireSupported(program);
    gpu::instrument(program, "sm_90");

    // If it is the kernel that was recorded, run it and replay it too.
    LaunchRecord record{recording.launches[0].launch};
    if (recording.isProgram() || program.symbol != record.launch.program.symbol) continue;
    record.launch.program = program;
    record.launch.arguments.resize(program.parameterBytes);
    cpu::CpuDevice device;
    MemoryImage memory = recording.kernels().memory[0];
    recording.findings = analysis::runChecked(device, record, recording.kernels().buffers, memory,
                                              {.limits = {.passesPerBlock = 2000}, .keptBytes = kMiB});
    recording.launches[0] = std::move(record);
    validate(recording);
    const replay::Replay replay(std::make_shared<Recording>(recording), 0);
    if (!replay.record().refused) replay.traceOf({});
  }
}

/// Changes one value in the debug sections. That leaves the entries around it readable, and a reference may come to
/// name another entry.
void damageDebugValue(std::span<std::string> lines, Dice& dice) {
  std::vector<std::string*> values;
  const std::string directive = dice.below(2) == 0 ? ".b32 " : ".b8 ";
  for (std::string& line : lines) {
    if (trim(line).starts_with(directive)) values.push_back(&line);
  }
  std::string& value = *dice.oneOf(values);
  value = dice.below(3) == 0 ? directive + fmt::to_string(dice.insteadOf(4)) : *dice.oneOf(values);
}

void fuzzPtx(bool debugInformation) {
  std::vector<Recording> recordings;
  for (const std::string& path : storedRecordings()) recordings.push_back(loadRecording(path));
  std::erase_if(recordings, [](const Recording& each) { return each.ptx.find(".section") == std::string::npos; });
  ASSERT_GT(recordings.size(), 10);

  playRounds(400, [&](Dice& dice) {
    const Recording& recording = dice.oneOf(recordings);
    std::vector<std::string> lines = linesOf(recording.ptx);
    std::erase_if(lines, [](const std::string& line) { return trim(line).empty() || trim(line).starts_with("//"); });
    const auto sections =
        std::ranges::find_if(lines, [](const std::string& line) { return trim(line).starts_with(".section"); });

    for (size_t left = 1 + dice.below(3); left > 0; --left) {
      if (!debugInformation) {
        damageLine(std::span(lines.begin(), sections), dice);
      } else if (dice.below(4) == 0) {
        damageLine(std::span(sections, lines.end()), dice);
      } else {
        damageDebugValue(std::span(sections, lines.end()), dice);
      }
    }

    const std::string ptx = fmt::format("{}\n", fmt::join(lines, "\n"));
    tryPtx(dice.below(50) == 0 ? ptx.substr(0, dice.below(ptx.size())) : ptx, recording);
  });
}

TEST(Fuzz, Ptx) { fuzzPtx(false); }
TEST(Fuzz, DebugInformation) { fuzzPtx(true); }

}  // namespace
}  // namespace warpwalk::test
