#include "runtime/results/fetched_result.hpp"

#include "runtime/results/host_arrays.hpp"

namespace warpwalk::runtime {

Bytes CopiedRows::packed(const Bytes& buffer) const {
  Bytes taken;
  taken.reserve(bytes());
  for (uint64_t row = 0; row < rows; ++row) {
    const uint8_t* first = &buffer[offset + row * pitch];
    taken.insert(taken.end(), first, first + rowBytes);
  }
  return taken;
}

Contents CopiedRows::spread(const Contents& packedRows, uint64_t bufferBytes) const {
  Contents whole = Contents::unset(bufferBytes);
  for (uint64_t row = 0; row < rows; ++row) {
    std::memcpy(&whole.bytes[offset + row * pitch], &packedRows.bytes[row * rowBytes], rowBytes);
    std::memcpy(&whole.defined[offset + row * pitch], &packedRows.defined[row * rowBytes], rowBytes);
  }
  return whole;
}

bool Lookalike::seemsIndependent() const { return cameFirst || soundsLikeReference(name); }

Array FetchedResult::packedArray() const {
  return {.name = array.name,
          .element = array.element,
          .shape = {rows.bytes() / array.element.size},
          .bytes = rows.bytes()};
}

const Contents& FetchedResult::wholeValues() {
  values.defined.resize(values.bytes.size(), 1);
  return values;
}

}  // namespace warpwalk::runtime
