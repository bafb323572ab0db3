#include "trace/device/card.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk {

namespace {

/// Keeps only the letters and digits, in upper case.
std::string normalisedCardName(std::string_view name) {
  std::string normalised;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) normalised += static_cast<char>(std::toupper(c));
  }
  return normalised;
}

}  // namespace

std::span<const Card> knownCards() {
  constexpr uint32_t kKiB = 1024;
  constexpr uint32_t kRegisters = 64 * 1024;
  // The H100 and the H200 are the SXM models, and the A100 the one with 40 GB.
  static const std::vector<Card> kCards{{"T4", 75, 40, 1024, 64 * kKiB, 0, kRegisters, 1590, 5001, 256, 4},
                                        {"A100", 80, 108, 2048, 164 * kKiB, kKiB, kRegisters, 1410, 1215, 5120, 40},
                                        {"RTX 4090", 89, 128, 1536, 100 * kKiB, kKiB, kRegisters, 2520, 10501, 384, 72},
                                        {"H100", 90, 132, 2048, 228 * kKiB, kKiB, kRegisters, 1980, 2619, 5120, 50},
                                        {"H200", 90, 132, 2048, 228 * kKiB, kKiB, kRegisters, 1980, 3201, 6016, 60}};
  return kCards;
}

const Card& usualCard() {
  static const Card& usual = cardNamed("H100");
  return usual;
}

const Card& cardNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const Card& card : knownCards()) {
    if (normalisedCardName(card.name) == normalisedCardName(name)) return card;
    names.push_back(card.name);
  }
  fail("there is no card '{}'; there are {}, and '{}' for the GPU that is present", name, listed(names), kPresentCard);
}

std::string cardsWith(const std::function<bool(const Card&)>& has) {
  constexpr size_t kMostExamples = 3;
  std::vector<std::string> names;
  for (const Card& card : knownCards()) {
    if (has(card) && names.size() < kMostExamples) names.push_back("the " + card.name);
  }
  return names.empty() ? "" : listed(names);
}

std::string capabilityText(uint32_t capability) { return fmt::format("{}.{}", capability / 10, capability % 10); }

uint32_t capabilityOfArch(std::string_view arch) {
  const std::string_view digits = arch.substr(arch.find('_') + 1);
  uint32_t capability = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), capability);
  return capability;
}

std::string archOf(uint32_t capability) {
  // A card that is newer than the toolkit runs PTX for an older one.
  constexpr uint32_t kNewestCapability = 121;
  return fmt::format("compute_{}", std::min(capability, kNewestCapability));
}

uint32_t KernelOnCard::threadsWithRegisters() const {
  // An SM has four register files, and a warp takes its registers from one of them, in units of 256.
  constexpr uint32_t kRegisterFiles = 4;
  constexpr uint32_t kAllocationUnit = 256;
  const uint32_t perWarp = alignUp(std::max(resources.registers, 1U) * kWarpSize, kAllocationUnit);
  return card.registers / kRegisterFiles / perWarp * kRegisterFiles * kWarpSize;
}

}  // namespace warpwalk
