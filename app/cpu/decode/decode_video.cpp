// PTX's video instructions and dot products, which implement CUDA's SIMD intrinsics on the bytes or halves of a word.
#include <algorithm>

#include "cpu/decode/decode.hpp"

namespace warpwalk::cpu {
namespace {

enum class VideoOperation : uint8_t { Add, Subtract, Average, AbsoluteDifference, Min, Max };

/// What an instruction does with the results of its parts: it packs them, with or without saturation, or adds them all
/// to its third input.
enum class VideoResult : uint8_t { Wrapped, Saturated, Summed };

/// Describes a SIMD video instruction in 32 bits. They are rare, so one handler serves them all and takes this
/// description as an extra input.
struct VideoForm {
  VideoOperation operation;
  VideoResult result;
  uint8_t partBytes;
  bool isSigned;
};

int64_t combineParts(VideoOperation operation, int64_t a, int64_t b) {
  switch (operation) {
    case VideoOperation::Add: return a + b;
    case VideoOperation::Subtract: return a - b;
    case VideoOperation::Average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case VideoOperation::AbsoluteDifference: return std::abs(a - b);
    case VideoOperation::Min: return std::min(a, b);
    default: return std::max(a, b);
  }
}

/// Applies an instruction to each byte or each half of `a` and `b`. `sum` is its third input.
uint32_t applyToParts(uint32_t a, uint32_t b, uint32_t sum, VideoForm form) {
  const uint32_t bits = 8U * form.partBytes;
  const int64_t lowest = form.isSigned ? -(int64_t{1} << (bits - 1)) : 0;
  const int64_t highest = lowest + (int64_t{1} << bits) - 1;
  const auto part = [&](uint32_t word) {
    return form.isSigned ? signExtend(word, form.partBytes) : static_cast<int64_t>(lowBytes(word, form.partBytes));
  };

  uint32_t packed = 0;
  for (uint32_t shift = 0; shift < 32; shift += bits) {
    int64_t value = combineParts(form.operation, part(a >> shift), part(b >> shift));
    if (form.result == VideoResult::Saturated) value = std::clamp(value, lowest, highest);
    packed |= static_cast<uint32_t>(lowBytes(value, form.partBytes)) << shift;
    sum += static_cast<uint32_t>(value);
  }
  return form.result == VideoResult::Summed ? sum : packed;
}

/// Returns the handler of a dot product of the parts of `a`, which have kBytes each, with the lowest bytes of `b`.
template <uint32_t kBytes>
Handler dotProductHandler() {
  return lanewise([](uint32_t a, uint32_t b, uint32_t sum, bool signedA, bool signedB) {
    for (uint32_t i = 0; i < 4; i += kBytes, a >>= 8 * kBytes, b >>= 8) {
      const uint64_t partOfA = signedA ? signExtend(a, kBytes) : lowBytes(a, kBytes);
      const uint64_t byteOfB = signedB ? signExtend(b, 1) : lowBytes(b, 1);
      sum += static_cast<uint32_t>(partOfA * byteOfB);
    }
    return sum;
  });
}

/// Expands `dp4a`, which multiplies four bytes by four bytes, and `dp2a`, which multiplies two halves by the two low or
/// the two high bytes of its second input.
void expandDotProduct(Expansion& inst) {
  const bool halves = inst.is("dp2a", 3);
  uint32_t second = inst.inputs[1];
  if (halves && inst.mnemonic.takeOneOf({"lo", "hi"}) == "hi") second = inst.emitTemporary(highHalfHandler(), {second});

  const uint32_t firstIsSigned = inst.constantRow(uint64_t{inst.mnemonic.types()[0].isSigned()});
  const uint32_t secondIsSigned = inst.constantRow(uint64_t{inst.mnemonic.types()[1].isSigned()});
  inst.emit(halves ? dotProductHandler<2>() : dotProductHandler<1>(), inst.results[0],
            {inst.inputs[0], second, inst.inputs[2], firstIsSigned, secondIsSigned});
}

/// Expands `vshl` and `vshr`, of which only the unsigned form with `.clamp.add` is supported.
void expandShiftAndAdd(Expansion& inst) {
  if (inst.type().isSigned() || !inst.mnemonic.take("clamp") || !inst.mnemonic.take("add")) return;
  inst.emitWhole(inst.is("vshl", 3)
                     ? lanewise([](uint32_t a, uint32_t n, uint32_t c) { return (n < 32 ? a << n : 0) + c; })
                     : lanewise([](uint32_t a, uint32_t n, uint32_t c) { return (n < 32 ? a >> n : 0) + c; }));
}

std::optional<VideoOperation> videoOperationNamed(std::string_view name) {
  if (name == "vadd") return VideoOperation::Add;
  if (name == "vsub") return VideoOperation::Subtract;
  if (name == "vavrg") return VideoOperation::Average;
  if (name == "vabsdiff") return VideoOperation::AbsoluteDifference;
  if (name == "vmin") return VideoOperation::Min;
  if (name == "vmax") return VideoOperation::Max;
  return std::nullopt;
}

VideoResult takeVideoResult(Mnemonic& mnemonic) {
  if (mnemonic.take("sat")) return VideoResult::Saturated;
  return mnemonic.take("add") ? VideoResult::Summed : VideoResult::Wrapped;
}

/// Expands an instruction such as `vadd2` or `vmax4`, whose last digit is the number of parts in a word.
void expandSimd(Expansion& inst) {
  const std::string_view base = inst.mnemonic.base();
  const auto operation = videoOperationNamed(base.substr(0, base.size() - 1));
  if (!operation || (base.back() != '2' && base.back() != '4')) return;

  const VideoForm form{.operation = *operation,
                       .result = takeVideoResult(inst.mnemonic),
                       .partBytes = static_cast<uint8_t>(base.back() == '2' ? 2 : 1),
                       .isSigned = inst.type().isSigned()};
  const uint32_t formRow = inst.constantRow(std::bit_cast<uint32_t>(form));
  const Handler handler = lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t formBits) {
    return applyToParts(a, b, c, std::bit_cast<VideoForm>(formBits));
  });
  inst.emit(handler, inst.results[0], {inst.inputs[0], inst.inputs[1], inst.inputs[2], formRow});
}

}  // namespace

void decodeVideo(Expansion& inst) {
  const std::vector<PtxType>& types = inst.mnemonic.types();
  if ((inst.is("dp4a", 3) || inst.is("dp2a", 3)) && types.size() == 2) return expandDotProduct(inst);

  // The other instructions name three types. Forms that mix signed and unsigned ones are not supported.
  if (types.size() != 3 || inst.inputs.size() != 3) return;
  if (types[0].kind != types[1].kind || types[1].kind != types[2].kind) return;
  if (inst.is("vshl", 3) || inst.is("vshr", 3)) return expandShiftAndAdd(inst);
  expandSimd(inst);
}

}  // namespace warpwalk::cpu
