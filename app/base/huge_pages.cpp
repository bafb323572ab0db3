#include "base/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace warpwalk {

Bytes roomFor(uint64_t size) {
  Bytes bytes;
  bytes.reserve(size);
#ifndef __EMSCRIPTEN__
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  void* first = bytes.data();
  if (size_t rest = size; std::align(kHugePageBytes, kHugePageBytes, first, rest) != nullptr) {
    madvise(first, rest - rest % kHugePageBytes, MADV_HUGEPAGE);
  }
#endif
  return bytes;
}

}  // namespace warpwalk
