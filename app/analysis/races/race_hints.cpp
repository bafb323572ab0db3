#include "analysis/races/race_cures.hpp"

#include <fmt/format.h>

namespace warpwalk::analysis {
namespace {

using Distance = ThreadCodes::Distance;

/// For a kernel that seems to hand data over through a lock, a counter or a flag.
std::string fenceCure(const Program& program, const Conflict& conflict) {
  const auto any = [&](auto matches) { return std::ranges::any_of(program.sites, matches); };
  const Site& one = program.sites[conflict.first.site];
  const Site& other = program.sites[conflict.second.site];
  const auto signals = [&](const Site& site) {
    return site.synchronising && site.kind != SiteKind::Load && &site != &one && &site != &other;
  };
  if (!any(signals)) return "";
  const auto isFence = [](const Site& site) { return site.kind == SiteKind::Fence; };
  const auto isWideFence = [&](const Site& site) {
    return isFence(site) && site.text.find(".cta") == std::string::npos;
  };
  if (any(isFence) && !any(isWideFence) && conflict.distance == Distance::Grid) {
    return " __threadfence_block() reaches only the thread's own block: other blocks need __threadfence().";
  }
  return fmt::format(
      " If a lock, a counter or a flag is meant to order them, call __threadfence() after line {} and before the write "
      "that lets the others go on.",
      (other.kind == SiteKind::Load || one.kind == other.kind ? one : other).line.line);
}

std::string barrierCure(const Program& program, const Conflict& conflict) {
  const uint32_t first = conflict.first.site;
  const uint32_t second = conflict.second.site;
  const Site& one = program.sites[first];
  const Site& other = program.sites[second];
  uint32_t loop = one.loop;
  while (!program.loopHolds(loop, second)) loop = program.loops[loop].parent;
  bool between = false;
  bool inLoop = false;
  for (uint32_t site = 0; site < program.sites.size(); ++site) {
    if (program.sites[site].kind != SiteKind::Barrier) continue;
    between = between || (site > first && site < second);
    inLoop = inLoop || program.loopHolds(loop, site);
  }
  const bool loops = loop != kNone && !program.loops[loop].library;
  if (loops && (between || (!inLoop && one.kind == SiteKind::Load))) {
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
                     loops && !inLoop ? ", and another at the end of the loop's body" : "");
}

}  // namespace

std::string unusedIndexText(const Launch& launch) {
  const auto writes = [](const Site& site) { return site.isAccess() && site.kind != SiteKind::Load; };
  if (std::ranges::none_of(launch.program.sites, writes)) return "So far, no line of the kernel writes to any array.";
  for (const Builtin along : {Builtin::BlockX, Builtin::ThreadX}) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const auto builtin = static_cast<Builtin>(static_cast<uint32_t>(along) + axis);
      const bool blocks = along == Builtin::BlockX;
      const uint32_t size = (blocks ? launch.grid : launch.block)[axis];
      if (size == 1 || launch.program.uses(builtin)) continue;
      return fmt::format(
          "The kernel never uses {0}, so the {1} {2} along {3} all do the same work. A thread's own index "
          "is blockIdx.{3} * blockDim.{3} + threadIdx.{3}.",
          sourceNameOf(builtin), size, blocks ? "blocks" : "threads", "xyz"[axis]);
    }
  }
  return "";
}

std::string cureFor(const Launch& launch, const Array& array, const Conflict& conflict, bool updates) {
  const Program& program = launch.program;
  const Site& one = program.sites[conflict.first.site];
  const Site& other = program.sites[conflict.second.site];
  const bool acrossBlocks = conflict.distance == Distance::Grid;
  if (const std::string unused = unusedIndexText(launch); acrossBlocks && array.length() > 1 && !unused.empty()) {
    return unused + (updates ? " If they are all meant to add to the same element, use atomicAdd." : "");
  }
  if (updates) {
    return fmt::format(
               "Reading {} and writing it back are two steps, so threads overwrite each other's results. Make them one "
               "with atomicAdd, atomicMax or their kin, or give each thread an element of its own.",
               array.name) +
           fenceCure(program, conflict);
  }
  if (conflict.first.site == conflict.second.site) {
    return "Only one of the values stays. Give each thread an element of its own, let just one thread write, or "
           "combine the values with an atomic.";
  }
  if (acrossBlocks) {
    const bool inPlace = one.kind == SiteKind::Load && other.kind == SiteKind::Store;
    return (inPlace ? "Blocks run in any order, and __syncthreads() joins only the threads of one block. Write the "
                      "results to a second array, so that no block changes what another reads."
                    : "Blocks run in any order, and __syncthreads() joins only the threads of one block. Split the "
                      "kernel there into two launches: the second begins when every block of the first has ended.") +
           fenceCure(program, conflict);
  }
  const bool isVolatile = one.onlyVolatile || other.onlyVolatile;
  if (conflict.distance == Distance::Warp && (launch.warpsPerBlock() > 1 || isVolatile)) {
    return fmt::format(
        "The lanes of a warp need not move together{}. {}, or pass the values with a shuffle such as __shfl_down_sync.",
        isVolatile ? ", and volatile does not make them" : "",
        one.kind == SiteKind::Load && one.line == other.line
            ? "Read into a variable, call __syncwarp(), write, and call it again"
            : "Put __syncwarp() between the two accesses");
  }
  return barrierCure(program, conflict);
}

}  // namespace warpwalk::analysis
