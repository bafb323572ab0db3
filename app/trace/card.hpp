#pragma once

#include <span>
#include <string>

#include "base/basics.hpp"

namespace warpwalk {

/// A model of GPU, as far as occupancy depends on it.
struct Card {
  std::string name;
  uint32_t capability = 0;  ///< 90 for 9.0.
  uint32_t multiprocessors = 0;
  // Of each multiprocessor.
  uint32_t threads = 0;
  uint32_t sharedBytes = 0;
  uint32_t reservedSharedBytes = 0;  ///< That the driver takes for each block.
  uint32_t registers = 65536;
};

/// In place of a card's name: the GPU that is present.
inline constexpr std::string_view kPresentCard = "this";

/// The last stands in where there is no GPU and none is chosen.
std::span<const Card> knownCards();
/// Whatever its case and spacing. Throws an Error that lists the names.
const Card& cardNamed(std::string_view name);

/// What NVIDIA's assembler gives one kernel.
struct KernelResources {
  uint32_t registers = 0;  ///< For each thread.
  uint32_t stackBytes = 0;
  uint32_t sharedBytes = 0;  ///< Static.
  uint32_t barriers = 0;
};

/// The optimised kernel, as it would be built for a card.
struct KernelOnCard {
  Card card;
  KernelResources resources;
};

/// Where a GPU ran a block, and from which of the launch's events to which.
struct BlockRun {
  uint32_t multiprocessor = kNone;
  uint32_t firstEvent = 0;
  uint32_t lastEvent = 0;
};

}  // namespace warpwalk
