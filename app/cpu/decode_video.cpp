// The instructions behind CUDA's SIMD intrinsics, which work on the bytes or the halves of a word.
#include <algorithm>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

enum class VideoOperation : uint8_t { Add, Subtract, Average, Distance, Min, Max };
enum class VideoResult : uint8_t { Wrapped, Saturated, Summed };

/// These instructions are rare, so one handler serves them all, and learns which from an input.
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
    case VideoOperation::Distance: return std::abs(a - b);
    case VideoOperation::Min: return std::min(a, b);
    default: return std::max(a, b);
  }
}

uint32_t applyToParts(uint32_t a, uint32_t b, uint32_t sum, VideoForm form) {
  const uint32_t bits = 8U * form.partBytes;
  const int64_t lowest = form.isSigned ? -(int64_t{1} << (bits - 1)) : 0;
  const auto part = [&](uint32_t word) {
    return form.isSigned ? signExtend(word, form.partBytes) : static_cast<int64_t>(lowBytes(word, form.partBytes));
  };
  uint32_t merged = 0;
  for (uint32_t shift = 0; shift < 32; shift += bits) {
    int64_t value = combineParts(form.operation, part(a >> shift), part(b >> shift));
    if (form.result == VideoResult::Saturated) value = std::clamp(value, lowest, lowest + (int64_t{1} << bits) - 1);
    merged |= static_cast<uint32_t>(lowBytes(value, form.partBytes)) << shift;
    sum += static_cast<uint32_t>(value);
  }
  return form.result == VideoResult::Summed ? sum : merged;
}

/// `dp4a` multiplies bytes by bytes, and `dp2a` halves by two of the bytes.
void expandDot(Expansion& x, bool halves) {
  const auto signOf = [&](size_t type) { return x.constant(x.mnemonic.types()[type].isSigned() ? 1 : 0); };
  const uint32_t second =
      halves && x.mnemonic.takeOneOf({"lo", "hi"}) == "hi" ? x.step(highHalfHandler(), {x.inputs[1]}) : x.inputs[1];
  const auto make = []<uint32_t kBytes>() {
    return lanewise([](uint32_t a, uint32_t b, uint32_t sum, bool signedA, bool signedB) {
      for (uint32_t i = 0; i < 4; i += kBytes, a >>= 8 * kBytes, b >>= 8) {
        sum += static_cast<uint32_t>((signedA ? signExtend(a, kBytes) : lowBytes(a, kBytes)) *
                                     (signedB ? signExtend(b, 1) : b & 0xff));
      }
      return sum;
    });
  };
  x.add(halves ? make.operator()<2>() : make.operator()<1>(), x.results[0],
        {x.inputs[0], second, x.inputs[2], signOf(0), signOf(1)});
}

}  // namespace

void decodeVideo(Expansion& x) {
  const std::vector<PtxType>& types = x.mnemonic.types();
  if ((x.is("dp4a", 3) || x.is("dp2a", 3)) && types.size() == 2) return expandDot(x, x.is("dp2a", 3));
  if (types.size() != 3 || x.inputs.size() != 3 || types[0].kind != types[1].kind || types[1].kind != types[2].kind) {
    return;
  }
  if ((x.is("vshl", 3) || x.is("vshr", 3)) && !types[0].isSigned() && x.mnemonic.take("clamp") &&
      x.mnemonic.take("add")) {
    return x.direct(x.is("vshl", 3)
                        ? lanewise([](uint32_t a, uint32_t n, uint32_t c) { return (n < 32 ? a << n : 0) + c; })
                        : lanewise([](uint32_t a, uint32_t n, uint32_t c) { return (n < 32 ? a >> n : 0) + c; }));
  }
  constexpr std::array<std::string_view, 6> kNames{"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"};
  const std::string_view base = x.mnemonic.base();
  const auto* name = std::ranges::find(kNames, base.substr(0, base.size() - 1));
  if (name == kNames.end() || (base.back() != '2' && base.back() != '4')) return;
  const std::string_view result = x.mnemonic.takeOneOf({"sat", "add"});
  const VideoForm form{static_cast<VideoOperation>(name - kNames.begin()),
                       result == "sat"   ? VideoResult::Saturated
                       : result == "add" ? VideoResult::Summed
                                         : VideoResult::Wrapped,
                       static_cast<uint8_t>(base.back() == '2' ? 2 : 1), types[0].isSigned()};
  x.add(lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t which) {
          return applyToParts(a, b, c, std::bit_cast<VideoForm>(which));
        }),
        x.results[0], {x.inputs[0], x.inputs[1], x.inputs[2], x.constant(std::bit_cast<uint32_t>(form))});
}

}  // namespace warpwalk::cpu
