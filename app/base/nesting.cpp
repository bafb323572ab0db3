#include "base/nesting.hpp"

#include <cstdint>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/error.hpp"

namespace warpwalk {
namespace {

void requireDepthAllowed(size_t depth) {
  if (depth > kDeepestNesting) fail("it is nested more than {} levels deep, which is the limit", kDeepestNesting);
}

/// The header that begins each item of a CBOR document (RFC 8949, section 3).
struct CborHead {
  enum class Type : uint8_t { Unsigned, Negative, Bytes, Text, List, Map, Tag, Simple };

  Type type;
  uint64_t argument;  ///< The item's value, its length in bytes, or the number of its entries.
};

/// Removes an item's header from the front of `rest`, which must not be empty.
CborHead takeCborHead(std::string_view& rest) {
  // The first byte has the type in its top three bits. The other five hold the argument, or say how long it is.
  constexpr uint8_t kOneByteFollows = 24;
  constexpr uint8_t kEightBytesFollow = 27;
  const auto initial = static_cast<uint8_t>(rest[0]);
  rest.remove_prefix(1);
  const auto type = static_cast<CborHead::Type>(initial >> 5);
  const uint8_t form = initial & 0x1f;
  if (form < kOneByteFollows) return {type, form};

  // The parser would recurse into items of indefinite length too, and warpwalk never writes them.
  if (form > kEightBytesFollow) fail("it has an item of no stated length");

  uint64_t argument = 0;
  for (int left = 1 << (form - kOneByteFollows); left > 0 && !rest.empty(); --left) {
    argument = argument << 8 | static_cast<uint8_t>(rest[0]);
    rest.remove_prefix(1);
  }
  return {type, argument};
}

}  // namespace

void requireShallowCbor(std::string_view document) {
  using Type = CborHead::Type;
  std::vector<uint64_t> itemsLeft;  // For each open list and map, the items that are still to come.
  while (!document.empty()) {
    while (!itemsLeft.empty() && itemsLeft.back() == 0) itemsLeft.pop_back();
    if (!itemsLeft.empty()) --itemsLeft.back();

    const auto [type, argument] = takeCborHead(document);
    const bool isString = type == Type::Bytes || type == Type::Text;
    const bool isContainer = type == Type::List || type == Type::Map;
    if (!isString && !isContainer) continue;

    if (argument > document.size()) fail("it has an item that is longer than the whole");
    if (isString) {
      document.remove_prefix(argument);
    } else {
      itemsLeft.push_back(type == Type::Map ? 2 * argument : argument);
      requireDepthAllowed(itemsLeft.size());
    }
  }
}

void requireShallowJson(std::string_view text) {
  const auto measure = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    requireDepthAllowed(depth);
    return true;
  };
  std::ignore = nlohmann::json::parse(text, measure, false);
}

}  // namespace warpwalk
