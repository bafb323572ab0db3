#include "base/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace warpwalk {

void preferHugePages([[maybe_unused]] void* first, [[maybe_unused]] size_t bytes) {
#ifndef __EMSCRIPTEN__
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  if (std::align(kHugePageBytes, kHugePageBytes, first, bytes) != nullptr) {
    madvise(first, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace warpwalk
