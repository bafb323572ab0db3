#pragma once

#include <string>

#include "trace/device/card.hpp"

namespace warpwalk::estimate {

inline constexpr double kNsPerMillisecond = 1e6;

/// The constants of the model of time. bench/card measures them, and assets/cards keeps them under these names. A rate
/// in GB/s is also in bytes a nanosecond. A *line* is 128 bytes, and a *lone* access touches one sector of its line.
struct CardSpeeds {
  std::string device;     ///< The driver's name for the card.
  bool measured = false;  ///< If not, they come from published figures and the H100's. It is not in the files.
  double cycleNs = 0;

  // Launches.
  double launchNs = 0;         ///< The least time from one launch to the next.
  double launchGapNs = 0;      ///< The time that the card is idle between two kernels.
  double blockStartNs = 0;     ///< The least time from one block's start to the next, on the whole card.
  double blockTurnoverNs = 0;  ///< From the end of a block until the next one runs in its place.
  double warpStartNs = 0;      ///< What each further warp of the block adds to that.

  // Copies between the host and the card.
  double copyStartNs = 0;
  double pinnedUploadGBs = 0;
  double pinnedDownloadGBs = 0;
  double pageableUploadGBs = 0;
  double pageableDownloadGBs = 0;

  // The card's memory.
  double memoryReadGBs = 0;
  double memoryCopyGBs = 0;  ///< It counts the bytes that are read and those that are written.
  double memoryLoneReadNs = 0;
  double memoryLoneWriteNs = 0;  ///< For a write to a part of a sector, which must be read first.
  double memoryLatencyNs = 0;
  double memorySpreadNs = 0;  ///< How much later the last of several lines comes, each time that their number doubles.

  // The L2 cache.
  double l2UsableMiB = 0;  ///< The data that a kernel finds half of again when it is next launched.
  double l2ReadGBs = 0;
  double l2WriteGBs = 0;
  double l2PartWriteNs = 0;  ///< For each sector that is written only in part.
  double l2LoneReadNs = 0;
  double l2LoneWriteNs = 0;
  double l2LatencyNs = 0;
  double l2SpreadNs = 0;

  // The link between the L2 cache and one multiprocessor.
  double linkReadGBs = 0;
  double linkWriteGBs = 0;
  double linkLoneReadNs = 0;
  double linkLoneWriteNs = 0;

  // How long one warp's instruction occupies its multiprocessor.
  double floatNs = 0;
  double integerNs = 0;
  double doubleNs = 0;
  double specialNs = 0;
  double barrierNs = 0;
  double wavefrontNs = 0;   ///< For one pass through shared memory or the L1 cache.
  double l1LineNs = 0;      ///< For looking up one line.
  double tensorGflops = 0;  ///< One multiprocessor's rate with halves.

  // How long it takes until an instruction's result can be used.
  double arithmeticLatencyNs = 0;
  double doubleLatencyNs = 0;
  double specialLatencyNs = 0;
  double tensorLatencyNs = 0;
  double branchLatencyNs = 0;
  double barrierLatencyNs = 0;
  double shuffleLatencyNs = 0;
  double sharedLatencyNs = 0;
  double l1LatencyNs = 0;

  // Atomics, for one lane's turn.
  double sameIntegerAtomicNs = 0;  ///< All turns are at one address in global memory.
  double sameFloatAtomicNs = 0;
  double spreadAtomicNs = 0;       ///< They are spread over many sectors.
  double sharedFloatAtomicNs = 0;  ///< They are at one address in shared memory, which has no instruction for floats.
};

/// Returns the measured speeds of a card, or else works some out. Throws an Error if a file of speeds is damaged.
CardSpeeds speedsOf(const Card& card);

}  // namespace warpwalk::estimate
