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

/// What begins each item of CBOR.
struct CborHead {
  enum class Type : uint8_t { Unsigned, Negative, Bytes, Text, List, Map, Tag, Simple };

  Type type;
  uint64_t argument;  ///< A value, a length or a count.
};

CborHead takeCborHead(std::string_view& rest) {
  constexpr uint8_t kOneByteFollows = 24;
  constexpr uint8_t kEightBytesFollow = 27;
  const auto initial = static_cast<uint8_t>(rest[0]);
  rest.remove_prefix(1);

  const uint8_t form = initial & 0x1f;
  // The library would recurse into these too, and warpwalk never writes them.
  if (form > kEightBytesFollow) fail("it has an item of no stated length");
  CborHead head{static_cast<CborHead::Type>(initial >> 5), form < kOneByteFollows ? form : 0U};
  for (int left = form < kOneByteFollows ? 0 : 1 << (form - kOneByteFollows); left > 0 && !rest.empty(); --left) {
    head.argument = head.argument << 8 | static_cast<uint8_t>(rest[0]);
    rest.remove_prefix(1);
  }
  return head;
}

}  // namespace

void requireShallowCbor(std::string_view document) {
  using Type = CborHead::Type;
  std::vector<uint64_t> itemsLeft;  // Of each open list and map.
  while (!document.empty()) {
    while (!itemsLeft.empty() && itemsLeft.back() == 0) itemsLeft.pop_back();
    if (!itemsLeft.empty()) --itemsLeft.back();

    const auto [type, argument] = takeCborHead(document);
    if (type < Type::Bytes || type > Type::Map) continue;
    if (argument > document.size()) fail("it has an item that is longer than the whole");
    if (type == Type::Bytes || type == Type::Text) {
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
