#include "analysis/races/happens_before.hpp"

namespace warpwalk::analysis {
namespace {

// A clock's key stands for the accesses of a thread, a warp or a block, or for those of a thread to one flag. Codes
// have at most 30 bits.
constexpr uint64_t keyOfWarp(uint32_t code) { return uint64_t{1} << 30 | code / kWarpSize; }
constexpr uint64_t keyOfBlock(uint32_t block) { return uint64_t{1} << 31 | block; }
uint64_t keyOfFlag(const Flag& flag, uint32_t code) { return uint64_t{flag.number} << 32 | code; }

}  // namespace

void BlockOrdering::Knowledge::operator|=(const Knowledge& other) {
  acquired |= other.acquired;
  fencedForAll |= other.fencedForAll;
  fencedForBlock |= other.fencedForBlock;
}

BlockOrdering::BlockOrdering(const Launch& launch, ThreadCodes codes, uint32_t block)
    : launch_(launch),
      codes_(codes),
      block_(block),
      firstCode_(codes.codeOf({block})),
      warps_(launch.warpsPerBlock()) {}

void BlockOrdering::follow(const EventLog& batch, const Event& event) {
  Warp& warp = warps_[event.warp];
  if ((warp.atBarrier & event.lanes) != 0) passBarrier();
  warp.meetings.leave(event.lanes, [&](const Meeting& meeting) { passSyncWarp(event.warp, meeting.mask); });

  const Site& site = launch_.program.sites[event.site];
  if (site.kind == SiteKind::Barrier) warp.atBarrier |= event.lanes;
  if (site.isSyncWarp()) warp.meetings.arrive(launch_.program, batch, event);
  if (site.kind != SiteKind::Fence) return;
  const bool forBlock = site.text.find(".cta") != std::string::npos;
  for (const uint32_t lane : Lanes{event.lanes}) {
    const uint32_t thread = event.threadOf(lane).thread;
    Knowledge& own = ownKnowledgeOf(thread);
    (forBlock ? own.fencedForBlock : own.fencedForAll) = pastOf(thread);
  }
}

void BlockOrdering::passBarrier() {
  barrierTime_ = ++now_;
  for (Warp& warp : warps_) {
    warp.atBarrier = 0;
    for (const Knowledge& knowledge : warp.knowledge) common_ |= knowledge;
    warp.knowledge.clear();
    warp.heard.clear();
  }
  hasFinerOrder_ = !common_.acquired.empty();
}

void BlockOrdering::passSyncWarp(uint32_t index, LaneMask mask) {
  Warp& warp = warps_[index];
  const LaneMask members = mask & launch_.lanesOf(index);
  hasFinerOrder_ = true;
  ++now_;
  if (members == launch_.lanesOf(index)) {
    warp.syncTime = now_;
    warp.heard.clear();
  } else {
    warp.heard.resize(kWarpSize);
    std::array<uint32_t, kWarpSize> pooled{};
    for (const uint32_t lane : Lanes{members}) {
      warp.heard[lane][lane] = now_;
      std::ranges::transform(pooled, warp.heard[lane], pooled.begin(), [](auto a, auto b) { return std::max(a, b); });
    }
    for (const uint32_t lane : Lanes{members}) warp.heard[lane] = pooled;
  }
  if (warp.knowledge.empty()) return;
  Knowledge pooled;
  for (const uint32_t lane : Lanes{members}) pooled |= warp.knowledge[lane];
  for (const uint32_t lane : Lanes{members}) warp.knowledge[lane] = pooled;
}

const BlockOrdering::Knowledge& BlockOrdering::knowledgeOf(uint32_t thread) const {
  const Warp& warp = warps_[thread / kWarpSize];
  return warp.knowledge.empty() ? common_ : warp.knowledge[thread % kWarpSize];
}

BlockOrdering::Knowledge& BlockOrdering::ownKnowledgeOf(uint32_t thread) {
  std::vector<Knowledge>& knowledge = warps_[thread / kWarpSize].knowledge;
  knowledge.resize(kWarpSize, common_);
  return knowledge[thread % kWarpSize];
}

bool BlockOrdering::precedesSinceBarrier(Stamp stamp, uint32_t thread, const Flag* flag) const {
  if (codes_.distanceOf(stamp.thread ^ (firstCode_ | thread)) == ThreadCodes::Distance::Warp) {
    const Warp& warp = warps_[thread / kWarpSize];
    if (stamp.time < warp.syncTime) return true;
    if (!warp.heard.empty() && stamp.time < warp.heard[thread % kWarpSize][stamp.thread % kWarpSize]) return true;
  }
  const VectorClock& acquired = knowledgeOf(thread).acquired;
  const auto covers = [&](uint64_t key) { return stamp.time < acquired.timeOf(key); };
  return !acquired.empty() &&
         (covers(stamp.thread) || covers(keyOfBlock(codes_.threadOf(stamp.thread).block)) ||
          covers(keyOfWarp(stamp.thread)) || (flag != nullptr && covers(keyOfFlag(*flag, stamp.thread))));
}

VectorClock BlockOrdering::pastOf(uint32_t thread) {
  const Warp& warp = warps_[thread / kWarpSize];
  const uint32_t code = firstCode_ | thread;
  VectorClock past(code, ++now_);
  if (barrierTime_ != 0) past |= {keyOfBlock(block_), barrierTime_};
  if (warp.syncTime > barrierTime_) past |= {keyOfWarp(code), warp.syncTime};
  for (uint32_t lane = 0; lane < warp.heard.size(); ++lane) {
    if (const uint32_t time = warp.heard[thread % kWarpSize][lane]) past |= {code / kWarpSize * kWarpSize + lane, time};
  }
  return past |= knowledgeOf(thread).acquired;
}

bool BlockOrdering::hasFenced(uint32_t thread) const {
  return !knowledgeOf(thread).fencedForAll.empty() || !knowledgeOf(thread).fencedForBlock.empty();
}

void BlockOrdering::acquire(uint32_t thread, const Flag& flag) {
  hasFinerOrder_ = true;
  VectorClock& acquired = ownKnowledgeOf(thread).acquired;
  acquired |= flag.forAll;
  if (const auto nearby = flag.forBlock.find(block_); nearby != flag.forBlock.end()) acquired |= nearby->second;
}

void BlockOrdering::release(uint32_t thread, Flag& flag, bool itself) {
  // The write comes after its fence, and yet whoever sees it comes after the write.
  const VectorClock write(keyOfFlag(flag, firstCode_ | thread), ++now_);
  const Knowledge& own = knowledgeOf(thread);
  if (itself) flag.forAll |= pastOf(thread);
  if (itself || !own.fencedForAll.empty()) (flag.forAll |= own.fencedForAll) |= write;
  if (!own.fencedForBlock.empty()) (flag.forBlock[block_] |= own.fencedForBlock) |= write;
}

}  // namespace warpwalk::analysis
