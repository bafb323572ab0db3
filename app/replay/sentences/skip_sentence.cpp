#include "replay/sentences/skip_sentence.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "replay/narration.hpp"

namespace warpwalk::replay {
namespace {

/// The passes of its innermost loop in which the skipped steps are at one site.
struct SkippedPasses {
  uint32_t first = 0;
  uint32_t last = 0;
  bool startsOver = false;  ///< The steps have more than one visit to the loop.
};

/// What some consecutive steps do, in one block or in all.
struct Skipped {
  std::vector<std::string> read;
  std::vector<std::string> written;
  std::vector<uint32_t> writingSteps;
  bool shuffles = false;
  std::map<uint32_t, SkippedPasses> passesBySite;
};

void notePass(Skipped& skipped, const Step& step) {
  if (step.pass == kNone) return;
  const auto [entry, isNew] = skipped.passesBySite.try_emplace(step.site, SkippedPasses{step.pass, step.pass});
  SkippedPasses& passes = entry->second;
  passes.startsOver = passes.startsOver || (!isNew && step.pass <= passes.last);
  passes.last = step.pass;
}

Skipped surveyOf(const Replay& replay, uint32_t first, uint32_t end, std::optional<uint32_t> block) {
  Skipped skipped;
  for (uint32_t step = first; step < end; ++step) {
    const Site& site = *replay.siteOf(step);
    std::vector<std::string>& names = site.kind == SiteKind::Load ? skipped.read : skipped.written;
    const Array* latest = nullptr;
    bool takesPart = false;
    for (const Piece& piece : replay.timeline().piecesOf(step)) {
      const Event& event = replay.eventOf(piece);
      if (block.value_or(event.block) != event.block) continue;
      takesPart = true;
      if (!site.isAccess()) break;

      const LaneMask carriedOut = piece.lanes & ~event.flagged;
      if (carriedOut == 0) continue;
      const Array* array =
          replay.map().arrayAt(replay.record().log.wordsOf(event, firstLane(carriedOut))[kAddressColumn]);
      if (array != nullptr && array != latest && std::ranges::count(names, array->name) == 0) {
        names.push_back(array->name);
      }
      latest = array;
    }
    if (!takesPart) continue;

    if (site.isAccess() && site.kind != SiteKind::Load) skipped.writingSteps.push_back(step);
    skipped.shuffles = skipped.shuffles || site.isShuffle();
    notePass(skipped, replay.timeline().steps()[step]);
  }
  return skipped;
}

/// Names the outermost loop of which several passes were skipped, or returns nothing.
std::string passesWords(const Program& program, const Skipped& skipped) {
  // A test only leads into a pass, and a counter's assignment out of one, so any other site says more. Outer loops have
  // lower numbers than those inside them.
  std::map<uint32_t, uint32_t> testLines;
  std::map<std::pair<uint32_t, bool>, SkippedPasses> repeated;
  for (const auto& [index, passes] : skipped.passesBySite) {
    const Site& site = program.sites[index];
    if (site.testsLoop) testLines.try_emplace(site.loop, site.line.line);
    if (site.kind == SiteKind::Branch || passes.startsOver || passes.first == passes.last) continue;
    SkippedPasses& all = repeated.try_emplace({site.loop, site.kind == SiteKind::Statement}, passes).first->second;
    all = {std::min(all.first, passes.first), std::max(all.last, passes.last)};
  }

  for (const auto& [key, passes] : repeated) {
    if (!testLines.contains(key.first)) continue;
    return fmt::format(", with passes {} {} {} of the loop on line {}", passes.first,
                       passes.last == passes.first + 1 ? "and" : "to", passes.last, testLines[key.first]);
  }
  return "";
}

}  // namespace

std::string describeSkip(const Replay& replay, uint32_t from, uint32_t to, std::optional<uint32_t> block) {
  const uint32_t first = std::min(from, to) + 1;
  const uint32_t end = std::max(from, to);
  if (first >= end) return describeStep(replay, to, block);

  const Skipped skipped = surveyOf(replay, first, end, block);
  const std::string lead = fmt::format("{} {}", from < to ? "Skipped" : "Went back over", counted(end - first, "step"));
  const Site* arrival = replay.siteOf(to);

  // A round that has one write is best told by that write.
  const std::string passes = passesWords(replay.program(), skipped);
  if (from < to && passes.empty() && skipped.writingSteps.size() == 1 && arrival != nullptr &&
      arrival->kind == SiteKind::Barrier) {
    return fmt::format("{} to the barrier: {}", lead, describeAction(replay, skipped.writingSteps[0], block));
  }

  std::vector<std::string> deeds;
  if (!skipped.read.empty()) {
    deeds.push_back((skipped.read.size() == 1 ? "read the array " : "read ") + listed(skipped.read));
  }
  if (!skipped.written.empty()) deeds.push_back("write " + listed(skipped.written));
  if (skipped.shuffles) deeds.emplace_back("shuffle");
  const std::string summary = fmt::format("{}{}{}.", lead, passes,
                                          deeds.empty() ? "" : fmt::format(": threads {}", fmt::join(deeds, ", and ")));
  if (arrival == nullptr) return summary + " " + describeStep(replay, to, block);
  if (arrival->kind == SiteKind::Barrier && from < to) return summary + " Then comes a barrier.";
  return summary + " Now " + describeAction(replay, to, block);
}

}  // namespace warpwalk::replay
