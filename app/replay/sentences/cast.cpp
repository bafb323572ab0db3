#include "replay/sentences/cast.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::replay {
namespace {

/// Up to this many threads are named one by one.
constexpr size_t kMostListedThreads = 4;

std::string singularOf(std::string_view verb) {
  if (verb.ends_with('y')) return fmt::format("{}ies", verb.substr(0, verb.size() - 1));
  return fmt::format("{}{}", verb, verb.ends_with('h') || verb.ends_with('s') ? "es" : "s");
}

std::string ordinalOf(uint32_t number) {
  if (number == 2) return "second";
  if (number == 3) return "third";
  constexpr std::array kEndings{"th", "st", "nd", "rd"};
  const bool irregular = number % 10 < kEndings.size() && number / 10 % 10 != 1;
  return fmt::format("{}{}", number, kEndings[irregular ? number % 10 : 0]);
}

/// Writes "row 3", "rows 0 and 1" or "rows 0 to 3".
std::string spanWords(std::string_view noun, uint32_t first, uint32_t last) {
  if (first == last) return fmt::format("{} {}", noun, first);
  return fmt::format("{}s {} {} {}", noun, first, last == first + 1 ? "and" : "to", last);
}

/// Returns the distance from each thread to the next, if it is always the same. There must be two or more.
std::optional<uint32_t> spacingOf(std::span<const ThreadId> threads) {
  const uint32_t spacing = threads[1].thread - threads[0].thread;
  const auto differs = [&](ThreadId a, ThreadId b) { return b.thread - a.thread != spacing; };
  return std::ranges::adjacent_find(threads, differs) == threads.end() ? std::optional(spacing) : std::nullopt;
}

/// Names threads that fill a rectangle or a box in a block of two or three dimensions.
std::optional<std::string> boxWords(Dim3 block, std::span<const ThreadId> threads) {
  const Dim3 low = block.pointAt(threads.front().thread);
  const Dim3 high = block.pointAt(threads.back().thread);
  const auto isInside = [&](ThreadId id) {
    const Dim3 point = block.pointAt(id.thread);
    return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y;
  };
  const Dim3 size{high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
  if (!std::ranges::all_of(threads, isInside) || size.volume() != threads.size()) return std::nullopt;

  if (size.x == block.x && size.y == block.y) return "the threads of " + spanWords("slice", low.z, high.z);
  if (block.rank() == 2 && size.x == block.x) return "the threads of " + spanWords("row", low.y, high.y);
  if (block.rank() == 2 && size.y == block.y) return "the threads of " + spanWords("column", low.x, high.x);
  return fmt::format("the {} × {}{} threads from {} to {}", size.x, size.y,
                     block.rank() == 3 ? fmt::format(" × {}", size.z) : "", pointText(block, threads.front().thread),
                     pointText(block, threads.back().thread));
}

}  // namespace

Cast::Cast(const Replay& replay, const WarpLanes& lanes, Choice choice) : replay_(replay) {
  for (const auto& [id, mask] : lanes) {
    const auto [block, warp] = id;
    if (threads_.empty() || threads_.back().block != block) blockStarts_.push_back(threads_.size());
    warps_[id] = {mask, threads_.size()};
    for (const uint32_t lane : Lanes{mask}) threads_.push_back({block, warp * kWarpSize + lane});
  }
  blockStarts_.push_back(threads_.size());

  const size_t blocks = blockStarts_.size() - 1;
  const size_t inFirstBlock = blockStarts_[1];
  blocksAreAlike_ = threads_.size() == blocks * inFirstBlock;
  for (size_t i = inFirstBlock; blocksAreAlike_ && i < threads_.size(); ++i) {
    blocksAreAlike_ = threads_[i].thread == threads_[i - inFirstBlock].thread;
  }

  const Launch& launch = replay.launch();
  const size_t kept = replay.record().keptBlocks.size();
  const bool keepsAll = kept == launch.blockCount();
  if (blocks == 1) {
    if (choice != Choice::Known && launch.blockCount() > 1) {
      where_ = fmt::format("in block {}, {}", pointText(launch.grid, threads_[0].block),
                           choice == Choice::Example ? "for example, " : "");
    }
    nameWithinBlock();
  } else if (blocksAreAlike_ && blocks == kept && threads_.size() != launch.threadCount()) {
    scope_ = Scope::EachBlock;
    where_ = keepsAll ? "in each block, " : "in each recorded block, ";
    nameWithinBlock();
  } else {
    scope_ = keepsAll ? Scope::Launch : Scope::Recorded;
    if (!keepsAll) where_ = fmt::format("in the {} recorded blocks, ", grouped(kept));
    nameAcrossBlocks();
  }
  if (eachName_.empty()) eachName_ = nameIsSingular_ ? name_ : name_ + " each";
}

void Cast::nameWithinBlock() {
  const Launch& launch = replay_.launch();
  const std::span<const ThreadId> threads = std::span(threads_).first(blockStarts_[1]);
  const uint32_t first = threads.front().thread;
  const uint32_t last = threads.back().thread;
  named_ = threads.size();
  isEveryone_ = named_ == launch.threadsPerBlock();
  if (named_ == 1) {
    name_ = "thread " + pointText(launch.block, first);
    nameIsSingular_ = true;
    return;
  }

  // With no word on the block before it, a bare count would seem to be the launch's.
  const bool saysWhose = where_.empty() && launch.blockCount() > 1;
  const std::string all = (saysWhose ? "the block's " : "the ") + counted(launch.threadsPerBlock(), "thread");
  if (isEveryone_) {
    name_ = "all " + (saysWhose ? all : counted(named_, "thread"));
    if (named_ == 2) name_ = saysWhose ? "both of the block's threads" : "both threads";
    eachName_ = scope_ == Scope::EachBlock ? "every thread" : "each of " + all;
    return;
  }

  const std::optional<uint32_t> spacing = launch.block.rank() == 1 ? spacingOf(threads) : std::nullopt;
  if (spacing == 1U) {
    name_ = spanWords("thread", first, last);
  } else if (const auto box = launch.block.rank() > 1 ? boxWords(launch.block, threads) : std::nullopt) {
    name_ = *box;
  } else if (named_ <= kMostListedThreads) {
    std::vector<std::string> names;
    for (const ThreadId id : threads) names.push_back(pointText(launch.block, id.thread));
    name_ = "threads " + listed(names);
  } else if (spacing) {
    name_ = fmt::format("every {} thread from {} to {}", ordinalOf(*spacing), first, last);
    nameIsSingular_ = true;
  } else {
    name_ = fmt::format("{} of {}", grouped(named_), all);
  }
}

void Cast::nameAcrossBlocks() {
  const Launch& launch = replay_.launch();
  const uint64_t all = uint64_t{launch.threadsPerBlock()} * replay_.record().keptBlocks.size();
  named_ = threads_.size();
  isEveryone_ = named_ == all;
  if (isEveryone_) {
    name_ = all == 2 ? "both threads" : "all " + counted(all, "thread");
    eachName_ = "each of the " + counted(all, "thread");
    return;
  }

  const ThreadId last = threads_.back();
  const bool isLine = scope_ == Scope::Launch && launch.grid.rank() == 1 && launch.block.rank() == 1;
  const bool areFirst = isLine && uint64_t{last.block} * launch.block.x + last.thread + 1 == named_;
  name_ = fmt::format("{}{} of the {}", areFirst ? "the first " : "", grouped(named_), counted(all, "thread"));
}

void Cast::forEachEvent(uint32_t step, uint32_t site,
                        const std::function<void(size_t, const Event&, const uint64_t*)>& visit) const {
  for (const Piece& piece : replay_.timeline().piecesOf(step)) {
    const Event& event = replay_.eventOf(piece);
    if (site != kNone && event.site != site) continue;
    const auto found = warps_.find({event.block, event.warp});
    if (found == warps_.end()) continue;

    const Warp& warp = found->second;
    for (const uint32_t lane : Lanes{piece.lanes & warp.lanes}) {
      visit(warp.firstIndex + laneCount(warp.lanes & (laneBit(lane) - 1)), event,
            replay_.record().log.wordsOf(event, lane));
    }
  }
}

std::string Cast::together(std::string_view verb) const {
  return fmt::format("{}{} {}", where_, name_, nameIsSingular_ ? singularOf(verb) : verb);
}

std::string Cast::each(std::string_view plural) const {
  return fmt::format("{}{} {}", where_, eachName_, verb(plural));
}

std::string Cast::verb(std::string_view plural) const {
  return eachIsSingular() ? singularOf(plural) : std::string(plural);
}

}  // namespace warpwalk::replay
