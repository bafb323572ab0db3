#pragma once

#include "base/basics.hpp"

namespace warpwalk {

/// Asks the system to back this memory with huge pages, which it provides several times as fast as the usual ones.
void preferHugePages(void* first, size_t bytes);

/// Returns an empty vector with room for `size` items, in huge pages if that is much.
template <class Item = uint8_t>
std::vector<Item> roomFor(uint64_t size) {
  std::vector<Item> items;
  items.reserve(size);
  preferHugePages(items.data(), size * sizeof(Item));
  return items;
}

}  // namespace warpwalk
