#include "analysis/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "trace/mnemonic.hpp"

namespace warpwalk::analysis {
namespace {

/// If its leading digits agree, a result may be off by this many times the largest deviation that was measured.
constexpr double kMargin = 4;
/// The error allowed to the maths library and the `.approx` instructions, in units of the last place.
constexpr double kLibraryUlps = 32;
/// The most values of RoundingPattern::opposedBit that are tried.
constexpr uint32_t kMostOpposedBits = 5;

bool mayRound(const Instruction& instruction, const Mnemonic& mnemonic) {
  if (instruction.op == Op::Atomic) return mnemonic.has("add");
  if (mnemonic.base() == "cvt") return mnemonic.has("rn");
  constexpr std::array<std::string_view, 8> kArithmetic{"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt"};
  return mnemonic.has("approx") || std::ranges::count(kArithmetic, mnemonic.base()) != 0;
}

/// Returns the floating-point type that an instruction rounds its result to, or nothing if it does not round.
std::optional<PtxType> roundedTypeOf(const Instruction& instruction, const Mnemonic& mnemonic) {
  if (mnemonic.types().empty() || !mnemonic.types()[0].isFloat() || !mayRound(instruction, mnemonic)) {
    return std::nullopt;
  }
  return mnemonic.types()[0].part();
}

/// Returns the largest relative error of one rounding to the nearest.
double unitRoundoffOf(PtxType type) {
  if (type.bytes == 8) return 0x1p-53;
  if (type.bytes == 4) return 0x1p-24;
  return type.brain ? 0x1p-9 : 0x1p-11;
}

/// Whether a rerun may make an instruction round up or down.
bool canBeDirected(const Instruction& instruction) {
  if (instruction.op != Op::Compute && instruction.op != Op::Atomic) return false;

  const Mnemonic mnemonic(instruction.mnemonic);
  const std::optional<PtxType> type = roundedTypeOf(instruction, mnemonic);
  const bool fixed = std::ranges::any_of(std::array{"approx", "full", "rz", "rm", "rp"},
                                         [&](const char* modifier) { return mnemonic.has(modifier); });
  if (!type || fixed) return false;

  // The maths library's algorithms count on rounding to the nearest, so library code is left as it is, with two
  // exceptions. Its sums, such as those of CUB's reductions, are as much part of the result as the user's own. And all
  // arithmetic in half precision is in the toolkit's headers.
  return !instruction.library || mnemonic.base() == "add" || instruction.op == Op::Atomic || type->bytes == 2;
}

/// Returns the relative error to allow for the instructions that round, but cannot be directed.
double unmeasuredErrorOf(const Program& program) {
  double error = 0;
  for (const Instruction& instruction : program.instructions) {
    if ((instruction.op != Op::Compute && instruction.op != Op::Atomic) || canBeDirected(instruction)) continue;
    const std::optional<PtxType> type = roundedTypeOf(instruction, Mnemonic(instruction.mnemonic));
    if (type) error = std::max(error, kLibraryUlps * unitRoundoffOf(*type));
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

    std::string& mnemonic = instruction.mnemonic;
    mnemonic = replaced(mnemonic, ".rn.", ".");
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
      unmeasuredError_ = std::max(unmeasuredError_, unmeasuredErrorOf(*program));
    }
    sides_.push_back({std::move(computation)});
    if (directed == 0) continue;

    // Plan the reruns: all down, all up, and then mixed by each bit that tells some instructions apart.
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

    Deviations& deviations = side.buffers[index];
    deviations.cells.resize(buffer.cellCount());
    for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
      const auto from = usual.cell(buffer, cell);
      const auto to = (*directed)[index].cell(buffer, cell);
      const double distance = from && to && isFloat(from->type) ? std::abs(to->number() - from->number()) : 0;
      if (!std::isfinite(distance)) continue;
      deviations.cells[cell] = std::max(deviations.cells[cell], distance);
      deviations.largest = std::max(deviations.largest, distance);
    }
  }
}

bool RoundingJudge::explains(uint32_t buffer, uint64_t cell, Value actual, Value expected, double scale,
                             Excuse excuse) {
  const double difference = std::abs(actual.number() - expected.number());
  if (!isFloat(expected.type) || !std::isfinite(difference)) return false;
  const bool close = agreeRoughly(actual, expected, scale);
  const double allowance = unmeasuredError_ * std::max({std::abs(actual.number()), std::abs(expected.number()), scale});

  while (true) {
    // Add up how far both sides have moved so far, in this cell and anywhere in its buffer.
    double own = 0;
    double largest = 0;
    for (const Side& side : sides_) {
      const auto deviations = side.buffers.find(buffer);
      if (deviations == side.buffers.end()) continue;
      own += deviations->second.cells[cell];
      if (excuse == Excuse::AnyCell) largest += deviations->second.largest;
    }

    // One cell's errors may cancel by chance. So if the leading digits agree, the buffer's largest deviation counts
    // too.
    if (difference <= own || (close && difference <= kMargin * largest + allowance)) return true;

    // The mixed patterns are worth their time only for values that are close.
    if (rerunsDone_ == reruns_.size() || (reruns_[rerunsDone_].pattern.opposedBit && !close)) return false;
    measure(reruns_[rerunsDone_]);
    ++rerunsDone_;
  }
}

}  // namespace warpwalk::analysis
