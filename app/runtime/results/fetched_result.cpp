#include "runtime/results/fetched_result.hpp"

#include "runtime/results/host_arrays.hpp"

namespace warpwalk::runtime {

Contents CopiedRows::packed(const Contents& buffer) const {
  Contents taken{roomFor(bytes()), DefinedBytes(bytes(), false)};
  for (uint64_t row = 0; row < rows; ++row) {
    const uint8_t* first = &buffer.bytes[offset + row * pitch];
    taken.bytes.insert(taken.bytes.end(), first, first + rowBytes);
    taken.defined.copy(row * rowBytes, buffer.defined, offset + row * pitch, rowBytes);
  }
  return taken;
}

Contents CopiedRows::spread(const Contents& packedRows, uint64_t bufferBytes) const {
  Contents whole = Contents::unset(bufferBytes);
  for (uint64_t row = 0; row < rows; ++row) {
    std::memcpy(&whole.bytes[offset + row * pitch], &packedRows.bytes[row * rowBytes], rowBytes);
    whole.defined.copy(offset + row * pitch, packedRows.defined, row * rowBytes, rowBytes);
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

}  // namespace warpwalk::runtime
