#include "analysis/races/locks.hpp"

namespace warpwalk::analysis {

LockStep lockStepAt(const CodeFlow& flow, uint32_t site) {
  const Site& access = flow.program().sites[site];
  if (!access.synchronising || access.kind == SiteKind::Store) return LockStep::None;

  const uint32_t instruction = flow.instructionOf(site);
  const bool swaps = access.text == "cas" || access.text == "exch" || access.text == "or";
  if (swaps && flow.isResultUsed(instruction)) return LockStep::Claim;
  return flow.spinsOn(instruction) ? LockStep::Wait : LockStep::None;
}

FlagWrite HeldLocks::follow(uint32_t thread, const Site& site, LockStep step, const AccessRun& run, uint32_t index) {
  const uint32_t bytes = std::min<uint32_t>(site.bytes, sizeof(uint64_t));
  const uint64_t before = loadBits(run.valuesOf(index), bytes);
  const uint64_t after = loadBits(run.valuesOf(index, site.resultColumn()), bytes);
  const std::pair key(thread, run.address(index));

  if (step != LockStep::None) {
    if (step == LockStep::Wait) unlockingValues_[key] = lowBytes(before + 1, bytes);
    if (step == LockStep::Claim && after != before) unlockingValues_[key] = before;
    return FlagWrite::Attempt;
  }
  if (site.kind == SiteKind::Load || (site.kind == SiteKind::Atomic && after == before)) return FlagWrite::Attempt;

  // A lock that is one bit shares its word with others, which may have changed meanwhile.
  const auto held = unlockingValues_.extract(key);
  return held && (held.mapped() == after || site.text == "and") ? FlagWrite::Unlock : FlagWrite::Signal;
}

}  // namespace warpwalk::analysis
