#include "estimate/card_speeds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpwalk::estimate {
namespace {

#define WARPWALK_SPEED(name) std::pair(#name, &CardSpeeds::name)
constexpr std::array kSpeedMembers{WARPWALK_SPEED(cycleNs),
                                   WARPWALK_SPEED(launchNs),
                                   WARPWALK_SPEED(launchGapNs),
                                   WARPWALK_SPEED(blockStartNs),
                                   WARPWALK_SPEED(blockTurnoverNs),
                                   WARPWALK_SPEED(warpStartNs),
                                   WARPWALK_SPEED(copyStartNs),
                                   WARPWALK_SPEED(pinnedUploadGBs),
                                   WARPWALK_SPEED(pinnedDownloadGBs),
                                   WARPWALK_SPEED(pageableUploadGBs),
                                   WARPWALK_SPEED(pageableDownloadGBs),
                                   WARPWALK_SPEED(memoryReadGBs),
                                   WARPWALK_SPEED(memoryCopyGBs),
                                   WARPWALK_SPEED(memoryLoneReadNs),
                                   WARPWALK_SPEED(memoryLoneWriteNs),
                                   WARPWALK_SPEED(memoryLatencyNs),
                                   WARPWALK_SPEED(memorySpreadNs),
                                   WARPWALK_SPEED(l2UsableMiB),
                                   WARPWALK_SPEED(l2ReadGBs),
                                   WARPWALK_SPEED(l2WriteGBs),
                                   WARPWALK_SPEED(l2PartWriteNs),
                                   WARPWALK_SPEED(l2LoneReadNs),
                                   WARPWALK_SPEED(l2LoneWriteNs),
                                   WARPWALK_SPEED(l2LatencyNs),
                                   WARPWALK_SPEED(l2SpreadNs),
                                   WARPWALK_SPEED(linkReadGBs),
                                   WARPWALK_SPEED(linkWriteGBs),
                                   WARPWALK_SPEED(linkLoneReadNs),
                                   WARPWALK_SPEED(linkLoneWriteNs),
                                   WARPWALK_SPEED(floatNs),
                                   WARPWALK_SPEED(integerNs),
                                   WARPWALK_SPEED(doubleNs),
                                   WARPWALK_SPEED(specialNs),
                                   WARPWALK_SPEED(barrierNs),
                                   WARPWALK_SPEED(wavefrontNs),
                                   WARPWALK_SPEED(l1LineNs),
                                   WARPWALK_SPEED(tensorGflops),
                                   WARPWALK_SPEED(arithmeticLatencyNs),
                                   WARPWALK_SPEED(doubleLatencyNs),
                                   WARPWALK_SPEED(specialLatencyNs),
                                   WARPWALK_SPEED(tensorLatencyNs),
                                   WARPWALK_SPEED(branchLatencyNs),
                                   WARPWALK_SPEED(barrierLatencyNs),
                                   WARPWALK_SPEED(shuffleLatencyNs),
                                   WARPWALK_SPEED(sharedLatencyNs),
                                   WARPWALK_SPEED(l1LatencyNs),
                                   WARPWALK_SPEED(sameIntegerAtomicNs),
                                   WARPWALK_SPEED(sameFloatAtomicNs),
                                   WARPWALK_SPEED(spreadAtomicNs),
                                   WARPWALK_SPEED(sharedFloatAtomicNs)};
#undef WARPWALK_SPEED

CardSpeeds readSpeeds(const std::filesystem::path& file) {
  try {
    const nlohmann::json json = nlohmann::json::parse(readFile(file));
    CardSpeeds speeds{.device = json.at("device"), .measured = true};
    for (const auto& [name, member] : kSpeedMembers) {
      speeds.*member = json.at(name);
      if (speeds.*member <= 0) fail("{} is damaged: its {} is not positive", file.string(), name);
    }
    return speeds;
  } catch (const nlohmann::json::exception& problem) {
    fail("{} is damaged: {}", file.string(), problem.what());
  }
}

/// What NVIDIA publishes for a generation of cards. The first four count one multiprocessor's work in a cycle.
struct Generation {
  uint32_t capability;
  double floatResults;
  double doubleResults;
  double tensorFlops;  ///< With halves, and sums of floats.
  double sharedBytes;
  double pciGeneration;
};

const Generation& generationOf(const Card& card) {
  static constexpr std::array<Generation, 6> kGenerations{{{75, 64, 2, 1024, 64, 3},
                                                           {80, 64, 32, 2048, 128, 4},
                                                           {86, 128, 2, 512, 128, 4},
                                                           {90, 128, 64, 4096, 128, 5},
                                                           {110, 128, 2, 512, 128, 5},
                                                           {UINT32_MAX}}};
  const auto next = std::ranges::upper_bound(kGenerations, std::max(card.capability, 75U), {}, &Generation::capability);
  return *(next - 1);
}

/// Scales the usual card's speeds by the published figures of another. Times in cycles are taken to be the same.
CardSpeeds scaledTo(const Card& card, CardSpeeds speeds) {
  using S = CardSpeeds;
  const Card& usual = usualCard();
  const auto speedUp = [&](double factor, std::initializer_list<double S::*> times,
                           std::initializer_list<double S::*> rates = {}) {
    for (double S::* const time : times) speeds.*time /= factor;
    for (double S::* const rate : rates) speeds.*rate *= factor;
  };

  const double clock = shareOf(card.megahertz, usual.megahertz);
  speedUp(clock,
          {&S::cycleNs,
           &S::blockStartNs,
           &S::blockTurnoverNs,
           &S::warpStartNs,
           &S::l2LatencyNs,
           &S::l2SpreadNs,
           &S::linkLoneReadNs,
           &S::linkLoneWriteNs,
           &S::floatNs,
           &S::integerNs,
           &S::doubleNs,
           &S::specialNs,
           &S::barrierNs,
           &S::wavefrontNs,
           &S::l1LineNs,
           &S::arithmeticLatencyNs,
           &S::doubleLatencyNs,
           &S::specialLatencyNs,
           &S::tensorLatencyNs,
           &S::branchLatencyNs,
           &S::barrierLatencyNs,
           &S::shuffleLatencyNs,
           &S::sharedLatencyNs,
           &S::l1LatencyNs,
           &S::sameIntegerAtomicNs,
           &S::sameFloatAtomicNs,
           &S::sharedFloatAtomicNs},
          {&S::linkReadGBs, &S::linkWriteGBs, &S::tensorGflops});
  speedUp(clock * shareOf(card.multiprocessors, usual.multiprocessors),
          {&S::l2PartWriteNs, &S::l2LoneReadNs, &S::l2LoneWriteNs, &S::spreadAtomicNs},
          {&S::l2ReadGBs, &S::l2WriteGBs});
  speedUp(shareOf(card.memoryMegahertz, usual.memoryMegahertz) * shareOf(card.memoryBusBits, usual.memoryBusBits),
          {&S::memoryLoneReadNs, &S::memoryLoneWriteNs}, {&S::memoryReadGBs, &S::memoryCopyGBs});
  speeds.l2UsableMiB *= shareOf(std::max(card.cacheMiB, 1U), usual.cacheMiB);

  const Generation& own = generationOf(card);
  const Generation& known = generationOf(usual);
  speedUp(own.floatResults / known.floatResults, {&S::floatNs});
  speedUp(own.doubleResults / known.doubleResults, {&S::doubleNs});
  speedUp(own.sharedBytes / known.sharedBytes, {&S::wavefrontNs});
  speedUp(std::exp2(own.pciGeneration - known.pciGeneration), {}, {&S::pinnedUploadGBs, &S::pinnedDownloadGBs});
  speeds.pageableUploadGBs = std::min(speeds.pageableUploadGBs, speeds.pinnedUploadGBs);
  speeds.pageableDownloadGBs = std::min(speeds.pageableDownloadGBs, speeds.pinnedDownloadGBs);
  // Only Hopper's own instructions reach its published rate, so the measured rate is no guide to other generations.
  if (&own != &known) speeds.tensorGflops = own.tensorFlops / speeds.cycleNs;

  speeds.device = card.name;
  speeds.measured = false;
  return speeds;
}

}  // namespace

CardSpeeds speedsOf(const Card& card) {
  // A built-in card goes by the name of its file, and a real one by the driver's name for it.
  const std::filesystem::path folder = dataFolder() / "assets" / "cards";
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() != ".json") continue;
    CardSpeeds speeds = readSpeeds(file);
    if (file.stem() == card.name || speeds.device == card.name) return speeds;
  }
  return scaledTo(card, readSpeeds(folder / (usualCard().name + ".json")));
}

}  // namespace warpwalk::estimate
