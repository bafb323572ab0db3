#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/basics.hpp"

namespace warpwalk {

/// A model of GPU, with the limits that occupancy depends on.
struct Card {
  std::string name;
  uint32_t capability = 0;           ///< The compute capability: 90 stands for 9.0.
  uint32_t multiprocessors = 0;      ///< The number of SMs.
  uint32_t threads = 0;              ///< The most resident threads of one SM.
  uint32_t sharedBytes = 0;          ///< The shared memory of one SM.
  uint32_t reservedSharedBytes = 0;  ///< The shared memory that the driver takes for each block.
  uint32_t registers = 65536;        ///< The 32-bit registers of one SM.

  // Programs can ask for these, and estimates of time need them. They are not stored.
  uint32_t megahertz = 0;
  uint32_t memoryMegahertz = 0;
  uint32_t memoryBusBits = 0;
  uint32_t cacheMiB = 0;  ///< The size of the L2 cache.

  /// The most shared memory that a block can have, once its kernel has opted in.
  [[nodiscard]] uint32_t mostSharedBytesPerBlock() const { return sharedBytes - reservedSharedBytes; }
};

/// The oldest compute capability that has asynchronous copies and barrier objects.
inline constexpr uint32_t kAsyncCopyCapability = 80;

/// The card name that stands for the GPU in this computer.
inline constexpr std::string_view kPresentCard = "this";

/// Returns the built-in cards, oldest first.
std::span<const Card> knownCards();
/// The card to use where there is no GPU and none is chosen.
const Card& usualCard();
/// Finds a built-in card, ignoring case and spacing. Throws an Error that lists the names if there is no such card.
const Card& cardNamed(std::string_view name);
/// Names the built-in cards that have something, as in "the A100 and the H100". Returns "" if none has.
std::string cardsWith(const std::function<bool(const Card&)>& has);

/// Formats a compute capability: "8.9" for 89.
std::string capabilityText(uint32_t capability);
/// Returns 75 for "compute_75", and 0 for a text that names no architecture.
uint32_t capabilityOfArch(std::string_view arch);
/// Returns the architecture to compile for: "compute_75" for 75.
std::string archOf(uint32_t capability);

/// The resources that NVIDIA's assembler, ptxas, gives one kernel.
struct KernelResources {
  uint32_t registers = 0;    ///< The registers of each thread.
  uint32_t stackBytes = 0;   ///< The stack frame of each thread.
  uint32_t sharedBytes = 0;  ///< The static shared memory of each block.
  uint32_t barriers = 0;     ///< The hardware barriers that each block uses.
  /// The smallest stack frame among the functions that the kernel calls, or 0 if none has one. It is not stored.
  uint32_t callFrameBytes = 0;
};

/// A card, and the resources of the optimised kernel when it is built for that card.
struct KernelOnCard {
  Card card;
  KernelResources resources;

  /// The largest block for which an SM has enough registers. It may be more than a block can have for other reasons.
  [[nodiscard]] uint32_t threadsWithRegisters() const;
};

/// Where and when a GPU ran one block.
struct BlockRun {
  uint32_t multiprocessor = kNone;  ///< The number of the SM.
  uint32_t firstEvent = 0;          ///< The index of the block's first event among all those of the launch.
  uint32_t lastEvent = 0;           ///< The index of the block's last event.
};

}  // namespace warpwalk
