#include "trace/device/card.hpp"

#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"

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
  // The H100 is the SXM model.
  static const std::vector<Card> kCards{{"T4", 75, 40, 1024, 64 * kKiB, 0},
                                        {"A100", 80, 108, 2048, 164 * kKiB, kKiB},
                                        {"RTX 4090", 89, 128, 1536, 100 * kKiB, kKiB},
                                        {"H100", 90, 132, 2048, 228 * kKiB, kKiB}};
  return kCards;
}

const Card& cardNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const Card& card : knownCards()) {
    if (normalisedCardName(card.name) == normalisedCardName(name)) return card;
    names.push_back(card.name);
  }
  fail("there is no card '{}'; there are {}, and '{}' for the GPU that is present", name, listed(names), kPresentCard);
}

}  // namespace warpwalk
