#include "analysis/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "trace/mnemonic.hpp"

namespace warpwalk::analysis {
namespace {

/// How much further than was measured a result may be off, while its leading digits agree.
constexpr double kMargin = 4;
/// What the maths library and the `.approx` instructions may lose, in units of the last place.
constexpr double kLibraryUnits = 32;
constexpr uint32_t kMostOpposedBits = 5;

/// The floating-point type that an instruction may round its result to.
std::optional<PtxType> roundedTypeOf(const Instruction& instruction, const Mnemonic& mnemonic) {
  if (mnemonic.types().empty() || !mnemonic.types()[0].isFloat()) return std::nullopt;
  constexpr std::array<std::string_view, 8> kArithmetic{"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt"};
  const bool rounds = instruction.op == Op::Atomic ? mnemonic.has("add")
                      : mnemonic.base() == "cvt"
                          ? mnemonic.has("rn")
                          : mnemonic.has("approx") || std::ranges::count(kArithmetic, mnemonic.base()) != 0;
  return rounds ? std::optional(mnemonic.types()[0].part()) : std::nullopt;
}

/// The maths library's algorithms count on rounding to the nearest, so they are left as they are.
bool canBeDirected(const Instruction& instruction) {
  if (instruction.op != Op::Compute && instruction.op != Op::Atomic) return false;
  const Mnemonic mnemonic(instruction.mnemonic);
  const std::optional<PtxType> type = roundedTypeOf(instruction, mnemonic);
  const bool fixed = std::ranges::any_of(std::array{"approx", "full", "rz", "rm", "rp"},
                                         [&](const char* modifier) { return mnemonic.has(modifier); });
  if (!type || fixed) return false;
  // A library's sums, such as those of CUB's reductions, are as much part of the result as the user's own, and all
  // arithmetic in half precision is in the toolkit's headers.
  return !instruction.library || mnemonic.base() == "add" || instruction.op == Op::Atomic || type->bytes == 2;
}

double unmeasuredErrorOf(const Program& program) {
  double error = 0;
  for (const Instruction& instruction : program.instructions) {
    if ((instruction.op != Op::Compute && instruction.op != Op::Atomic) || canBeDirected(instruction)) continue;
    const std::optional<PtxType> type = roundedTypeOf(instruction, Mnemonic(instruction.mnemonic));
    if (!type) continue;
    const double lastPlace = type->bytes == 8 ? 0x1p-53 : type->bytes == 4 ? 0x1p-24 : type->brain ? 0x1p-9 : 0x1p-11;
    error = std::max(error, kLibraryUnits * lastPlace);
  }
  return error;
}

}  // namespace

Program roundedAs(Program program, RoundingPattern pattern) {
  uint32_t number = 0;
  for (Instruction& instruction : program.instructions) {
    if (!canBeDirected(instruction)) continue;
    const bool opposed = pattern.opposedBit && (number >> *pattern.opposedBit & 1) != 0;
    ++number;

    std::string& mnemonic = instruction.mnemonic = replaced(instruction.mnemonic, ".rn.", ".");
    mnemonic.insert(mnemonic.find('.'), pattern.upward != opposed ? ".rp" : ".rm");
  }
  return program;
}

RoundingJudge::RoundingJudge(std::vector<Array> buffers, std::vector<Computation> computations)
    : buffers_(std::move(buffers)) {
  for (Computation& computation : computations) {
    const size_t side = sides_.size();
    uint32_t directed = 0;
    for (const Program* program : computation.programs) {
      directed = std::max(directed, static_cast<uint32_t>(std::ranges::count_if(program->instructions, canBeDirected)));
      unmeasured_ = std::max(unmeasured_, unmeasuredErrorOf(*program));
    }
    sides_.push_back({std::move(computation)});
    if (directed == 0) continue;

    for (const bool upward : {false, true}) {
      reruns_.push_back({side, {upward}});
      for (uint32_t bit = 0; bit < kMostOpposedBits && 1U << bit < directed; ++bit) {
        reruns_.push_back({side, {upward, bit}});
      }
    }
  }
  std::ranges::stable_sort(reruns_, {}, [](const Rerun& rerun) { return rerun.pattern.opposedBit; });
}

void RoundingJudge::measure(const Rerun& rerun) {
  Side& side = sides_[rerun.side];
  if (!side.usual) side.usual = side.computation.rerun(std::nullopt);
  const std::optional<MemoryImage> directed = side.usual ? side.computation.rerun(rerun.pattern) : std::nullopt;
  if (!directed) return;

  for (uint32_t index = 0; index < buffers_.size(); ++index) {
    const Array& buffer = buffers_[index];
    const Contents& usual = (*side.usual)[index];
    if (usual.bytes == (*directed)[index].bytes) continue;

    Movements& movements = side.buffers[index];
    movements.cells.resize(buffer.cellCount());
    for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
      const auto from = usual.cell(buffer, cell);
      const auto to = (*directed)[index].cell(buffer, cell);
      const double distance = from && to && isFloat(from->type) ? std::abs(to->number() - from->number()) : 0;
      if (!std::isfinite(distance)) continue;
      movements.cells[cell] = std::max(movements.cells[cell], distance);
      movements.largest = std::max(movements.largest, distance);
    }
  }
}

bool RoundingJudge::explains(uint32_t buffer, uint64_t cell, Value actual, Value expected, double scale) {
  const double difference = std::abs(actual.number() - expected.number());
  if (!isFloat(expected.type) || !std::isfinite(difference)) return false;
  const bool close = agreeRoughly(actual, expected, scale);
  const double allowance = unmeasured_ * std::max({std::abs(actual.number()), std::abs(expected.number()), scale});

  while (true) {
    double own = 0;
    double largest = 0;
    for (const Side& side : sides_) {
      const auto movements = side.buffers.find(buffer);
      if (movements == side.buffers.end()) continue;
      own += movements->second.cells[cell];
      largest += movements->second.largest;
    }

    // One cell's errors may cancel by chance, so where the leading digits agree, its neighbours speak for it.
    if (difference <= own || (close && difference <= kMargin * largest + allowance)) return true;
    if (done_ == reruns_.size() || (reruns_[done_].pattern.opposedBit && !close)) return false;
    measure(reruns_[done_++]);
  }
}

}  // namespace warpwalk::analysis
