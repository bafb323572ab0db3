#pragma once

#include <functional>

#include "cpu/decode/directed_rounding.hpp"

// What the decoders of arithmetic instructions share. Only this folder includes it.
namespace warpwalk::cpu {

/// One instruction on its way to becoming operations. A decoder takes the modifiers that it understands and emits
/// operations. The instruction is refused if no operation is emitted or a modifier is left over.
class Expansion {
 public:
  Expansion(std::string_view text, std::function<uint32_t()> allocateTemporary,
            std::function<uint32_t(uint64_t)> findConstant, uint32_t carry)
      : mnemonic(text),
        carryRow(carry),
        constantRow(std::move(findConstant)),
        newTemporary(std::move(allocateTemporary)) {}

  Mnemonic mnemonic;
  std::vector<uint32_t> results;                  ///< The rows that the instruction writes.
  std::vector<uint32_t> inputs;                   ///< The rows that the instruction reads.
  uint32_t carryRow;                              ///< The row of the carry flag, which `add.cc` sets and `addc` reads.
  std::function<uint32_t(uint64_t)> constantRow;  ///< Returns a row that holds these bits in every lane.
  std::function<uint32_t()> newTemporary;         ///< Returns a row that is free until the instruction ends.
  std::vector<Operation> operations;              ///< What has been emitted so far.

  [[nodiscard]] bool is(std::string_view base, size_t inputCount) const {
    return mnemonic.base() == base && inputs.size() == inputCount;
  }
  /// The last type in the mnemonic. Where there are two, as in `cvt`, that is the source's type.
  [[nodiscard]] PtxType type() const { return mnemonic.types().back(); }

  /// Emits an operation that computes the row `result` from the rows `from`. A null handler makes the whole
  /// instruction unsupported.
  void emit(Handler handler, uint32_t result, const std::vector<uint32_t>& from, Rounding rounding = Rounding::Nearest);
  /// Emits an operation that computes a new temporary row, and returns that row.
  uint32_t emitTemporary(Handler handler, const std::vector<uint32_t>& from, Rounding rounding = Rounding::Nearest) {
    const uint32_t row = newTemporary();
    emit(handler, row, from, rounding);
    return row;
  }
  /// Emits the whole instruction as one operation, from its inputs to its first result.
  void emitWhole(Handler handler) { emit(handler, results[0], inputs); }
};

// Each decoder handles one family of instructions, and emits nothing for the others.
void decodeInteger(Expansion& inst);
void decodeBits(Expansion& inst);
void decodeFloat(Expansion& inst);
void decodeCompare(Expansion& inst);
void decodeConvert(Expansion& inst);
void decodeVideo(Expansion& inst);

/// Takes `.rn`, `.rz`, `.rm` or `.rp`. With none of them, an instruction rounds to nearest.
Rounding takeRounding(Mnemonic& mnemonic);

/// Implements `.ftz` for an input: a subnormal number becomes a zero of the same sign.
Handler flushHandler(PtxType type);
/// Implements `.ftz` for a rounded result. The second input is the same result, computed at twice the magnitude. It
/// reveals a number that reached the smallest normal one only through the coarser rounding of subnormal numbers, and
/// such a number is flushed too.
Handler flushResultHandler(PtxType type);
/// Multiplies by two, to prepare the second input of flushResultHandler().
Handler doublingHandler(PtxType type);
/// Implements `.sat`: clamps to [0, 1], and turns NaN into 0.
Handler saturateHandler(PtxType type);
/// Implements `.relu`: a negative number becomes zero.
Handler reluHandler(PtxType type);

Handler copyHandler(uint32_t bytes);
/// Makes a 32-bit word from its low and its high half.
Handler joinHalvesHandler();
/// Extracts the high 16 bits of a 32-bit word.
Handler highHalfHandler();

/// Calls `make.operator()<T>()`, where T is the unsigned integer as wide as `type`. Returns null unless the type has
/// 16, 32 or 64 bits.
template <class Make>
Handler forUnsigned(PtxType type, Make make) {
  switch (type.bytes) {
    case 2: return make.template operator()<uint16_t>();
    case 4: return make.template operator()<uint32_t>();
    case 8: return make.template operator()<uint64_t>();
    default: return nullptr;
  }
}

/// Works as forUnsigned() does, but T is signed if `type` is.
template <class Make>
Handler forInteger(PtxType type, Make make) {
  if (!type.isSigned()) return forUnsigned(type, make);
  return forUnsigned(type, [&]<class T>() { return make.template operator()<std::make_signed_t<T>>(); });
}

/// Calls `make.operator()<T>()`, where T is the C++ type of a PTX floating-point type. Returns null for other types.
template <class Make>
Handler forFloat(PtxType type, Make make) {
  if (!type.isFloat()) return nullptr;
  switch (type.bytes) {
    case 2: return type.brain ? make.template operator()<BFloat16>() : make.template operator()<Half>();
    case 4: return make.template operator()<float>();
    case 8: return make.template operator()<double>();
    default: return nullptr;
  }
}

}  // namespace warpwalk::cpu
