#include "analysis/races/race_hints.hpp"

#include <fmt/format.h>

#include "analysis/checks/coverage.hpp"

namespace warpwalk::analysis {
namespace {

using Distance = ThreadCodes::Distance;

/// Returns a further sentence, with a space before it, if the kernel seems to hand data over through a lock, a counter
/// or a flag. Otherwise returns an empty string.
std::string fenceHint(const Program& program, const Conflict& conflict) {
  const auto any = [&](auto matches) { return std::ranges::any_of(program.sites, matches); };
  const Site& one = program.sites[conflict.first.site];
  const Site& other = program.sites[conflict.second.site];
  const auto signals = [&](const Site& site) {
    return site.synchronising && site.kind != SiteKind::Load && &site != &one && &site != &other;
  };
  if (!any(signals)) return "";

  const auto isFence = [](const Site& site) { return site.kind == SiteKind::Fence; };
  const auto isWideFence = [&](const Site& site) {
    return isFence(site) && site.operation.fenceScope != MemoryScope::Block;
  };
  if (any(isFence) && !any(isWideFence) && conflict.distance == Distance::Grid) {
    return " __threadfence_block() reaches only the thread's own block: other blocks need __threadfence().";
  }

  // The fence belongs after the access of the thread that produces the data.
  const Site& producer = other.kind == SiteKind::Load || one.kind == other.kind ? one : other;
  return fmt::format(
      " If a lock, a counter or a flag is meant to order them, call __threadfence() after line {} and before the write "
      "that lets the others go on.",
      producer.line.line);
}

/// Says where to put the `__syncthreads()` that would order two accesses of one block.
std::string barrierHint(const Program& program, const Conflict& conflict) {
  const uint32_t first = conflict.first.site;
  const uint32_t second = conflict.second.site;
  const Site& one = program.sites[first];
  const Site& other = program.sites[second];

  // Find the innermost loop around both accesses, and the barriers that are already there.
  uint32_t loop = one.loop;
  while (!program.loopHolds(loop, second)) loop = program.loops[loop].parent;
  const bool inUserLoop = loop != kNone && !program.loops[loop].library;
  bool barrierBetween = false;
  bool barrierInLoop = false;
  for (uint32_t site = 0; site < program.sites.size(); ++site) {
    if (program.sites[site].kind != SiteKind::Barrier) continue;
    barrierBetween = barrierBetween || (site > first && site < second);
    barrierInLoop = barrierInLoop || program.loopHolds(loop, site);
  }

  const bool racesWithNextPass = barrierBetween || (!barrierInLoop && one.kind == SiteKind::Load);
  if (inUserLoop && racesWithNextPass) {
    return "One thread can begin the loop's next pass while another is still in this one. Put __syncthreads() at the "
           "end of the loop's body, outside any if.";
  }
  if (one.line == other.line && one.library) {
    return "The library's scratch memory is still in use. Put __syncthreads() between two calls that share it.";
  }
  if (one.line == other.line) {
    return "Read into a variable, call __syncthreads(), and only then write. Every thread of the block must reach that "
           "call.";
  }
  return fmt::format("Put __syncthreads() between {} and {}, where every thread of the block reaches it{}.",
                     program.lineName(one.line, one.line), program.lineName(other.line, one.line),
                     inUserLoop && !barrierInLoop ? ", and another at the end of the loop's body" : "");
}

/// Says how to order two accesses by lanes of one warp.
std::string syncWarpHint(const Site& one, const Site& other) {
  const bool isVolatile = one.onlyVolatile || other.onlyVolatile;
  const bool inOneStatement = one.kind == SiteKind::Load && one.line == other.line;
  return fmt::format(
      "The lanes of a warp need not move together{}. {}, or pass the values with a shuffle such as __shfl_down_sync.",
      isVolatile ? ", and volatile does not make them" : "",
      inOneStatement ? "Read into a variable, call __syncwarp(), write, and call it again"
                     : "Put __syncwarp() between the two accesses");
}

/// Says how to order two accesses by threads of different blocks.
std::string acrossBlocksHint(const Site& one, const Site& other) {
  const bool worksInPlace = one.kind == SiteKind::Load && other.kind == SiteKind::Store;
  return fmt::format(
      "Blocks run in any order, and __syncthreads() waits only for the threads of one block. {}",
      worksInPlace ? "Write the results to a second array, so that no block changes what another reads."
                   : "Split the kernel there into two launches: the second begins when every block of the first has "
                     "ended.");
}

}  // namespace

std::string raceHint(const Launch& launch, const Array& array, const Conflict& conflict, RacePattern pattern) {
  const Program& program = launch.program;
  const Site& one = program.sites[conflict.first.site];
  const Site& other = program.sites[conflict.second.site];
  const bool acrossBlocks = conflict.distance == Distance::Grid;
  const bool losesUpdates = pattern == RacePattern::LostUpdate;

  // First the races that no barrier would fix, since several threads are after the same element.
  if (const std::string unused = unusedIndexHint(launch); acrossBlocks && array.length() > 1 && !unused.empty()) {
    return unused + (losesUpdates ? " If they are all meant to add to the same element, use atomicAdd." : "");
  }
  if (losesUpdates) {
    return fmt::format(
               "Reading {} and writing it back are two steps, so threads overwrite each other's results. Make them one "
               "with an atomic such as atomicAdd or atomicMax, or give each thread an element of its own.",
               array.name) +
           fenceHint(program, conflict);
  }
  if (conflict.first.site == conflict.second.site) {
    return "Only one of the values stays. Give each thread an element of its own, let just one thread write, or "
           "combine the values with an atomic.";
  }

  // The others need synchronisation that reaches as far as the threads are apart. In a block of one warp, that can be
  // __syncthreads(), unless volatile shows that the code is meant to be warp-synchronous.
  if (acrossBlocks) return acrossBlocksHint(one, other) + fenceHint(program, conflict);
  const bool isVolatile = one.onlyVolatile || other.onlyVolatile;
  if (conflict.distance == Distance::Warp && (launch.warpsPerBlock() > 1 || isVolatile)) {
    return syncWarpHint(one, other);
  }
  return barrierHint(program, conflict);
}

}  // namespace warpwalk::analysis
