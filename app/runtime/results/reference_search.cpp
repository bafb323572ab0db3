#include "runtime/results/reference_search.hpp"

#include <xxhash.h>

#include <bit>

namespace warpwalk::runtime {
namespace {

constexpr size_t kMostInputProbes = 64;
constexpr size_t kMostLookalikes = 4;
/// A lookalike may have changed between the pieces of its probe. A small one is read again at every look, and a large
/// one only a few times.
constexpr uint64_t kAlwaysReadBytes = 1 << 20;
constexpr uint32_t kMostSecondReads = 4;
/// An array is read whole if at least one cell in this many of its probe agrees.
constexpr uint64_t kRarestAgreement = 50;

uint64_t hashOfBytes(const Bytes& bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

/// Turns doubles into floats if `widening` says that they are doubles.
Bytes narrowed(Bytes bytes, uint64_t widening) {
  if (widening == 1) return bytes;
  for (size_t index = 0; index < bytes.size() / sizeof(double); ++index) {
    const auto number =
        static_cast<float>(std::bit_cast<double>(loadBits(&bytes[index * sizeof(double)], sizeof(double))));
    std::memcpy(&bytes[index * sizeof(float)], &number, sizeof(float));
  }
  bytes.resize(bytes.size() / widening);
  return bytes;
}

bool isAllZero(const Bytes& bytes) {
  return bytes.empty() || (bytes[0] == 0 && std::memcmp(bytes.data(), &bytes[1], bytes.size() - 1) == 0);
}

bool probesResemble(const FetchedResult& result, const Probe& probe, const Bytes& probed) {
  const Array array{.element = result.array.element, .bytes = probed.size()};
  const Contents ours = Contents::holding(probe.of(result.values.bytes));
  const Contents theirs = Contents::holding(probed);
  const auto isRounding = analysis::roundingSeenIn(array, ours, theirs, {result.precision, true});
  const uint64_t agreeing = array.cellCount() - analysis::compareContents(array, ours, theirs, isRounding).wrong.size();
  return agreeing * kRarestAgreement >= array.cellCount();
}

/// Fills in how well a lookalike's values agree with the result.
void measureLikeness(FetchedResult& result, Bytes values, Lookalike& lookalike) {
  const Array array = result.packedArray();
  if (values == result.values.bytes) {
    lookalike.agreeing = array.cellCount();
    return;
  }

  const Contents& ours = result.values;
  Contents theirs = Contents::holding(std::move(values));
  const analysis::Differences differences =
      analysis::compareContents(array, ours, theirs, analysis::roundingSeenIn(array, ours, theirs, {result.precision}));
  lookalike.wrong = differences.wrong.size();
  lookalike.rounded = differences.rounded;

  auto nextWrong = differences.wrong.begin();
  uint64_t run = 0;
  uint64_t previous = 0;
  for (uint64_t cell = 0; cell < array.cellCount() && (lookalike.wrong != 0 || lookalike.agreeing == 0); ++cell) {
    if (nextWrong != differences.wrong.end() && *nextWrong == cell) {
      ++nextWrong;
      run = 0;
    } else if (const auto value = ours.cell(array, cell); value && value->bits != 0) {
      ++lookalike.agreeing;
      if (std::exchange(previous, value->bits) != value->bits) {
        lookalike.longestRun = std::max(lookalike.longestRun, ++run);
      }
    }
  }

  // With no wrong cell, the count has stopped at the first that is not zero.
  if (lookalike.wrong == 0 && lookalike.agreeing != 0) lookalike.agreeing = array.cellCount();
  if (lookalike.wrong != 0) lookalike.values = std::move(theirs);
}

/// Keeps the closer of two states of one array, since the program may not have finished it yet, or have reused it.
void keepCloser(std::vector<Lookalike>& lookalikes, Lookalike next) {
  const auto known = std::ranges::find(lookalikes, next.address, &Lookalike::address);
  if (known == lookalikes.end()) {
    lookalikes.push_back(std::move(next));
  } else if (next.wrong <= known->wrong) {
    if (next.name.empty()) next.name = known->name;
    next.cameFirst = known->cameFirst && next.wrong == known->wrong;
    *known = std::move(next);
  }

  std::ranges::stable_sort(lookalikes, {}, &Lookalike::wrong);
  if (lookalikes.size() > kMostLookalikes) lookalikes.pop_back();
}

}  // namespace

void ReferenceSearch::noteInput(const Bytes& input, uint64_t elementBytes) {
  inputs_.insert(hashOfBytes(input));
  inputProbes_.push_back({input.size(), Probe(input.size(), elementBytes).of(input)});
  if (inputProbes_.size() > kMostInputProbes) inputProbes_.pop_front();
}

void ReferenceSearch::noteEarlierStage(const Bytes& result) { earlierStages_.insert(hashOfBytes(result)); }

std::vector<uint64_t> ReferenceSearch::wideningsOf(const FetchedResult& result) {
  const ElementType& element = result.array.element;
  if (element.isScalar() && element.fields[0].type == Scalar::F32) return {1, sizeof(double) / sizeof(float)};
  return {1};
}

void ReferenceSearch::look(FetchedResult& result, Moment moment, const stand_in::Call& call) {
  for (const uint64_t widening : wideningsOf(result)) {
    for (const uint64_t address : arrays_.ofSize(result.rows.bytes() * widening, call)) {
      lookAt(result, address, widening, moment, call);
    }
  }
}

bool ReferenceSearch::isNearInput(const FetchedResult& result, const Bytes& probed) const {
  const uint64_t size = result.array.element.size;
  const auto distanceTo = [&](const Bytes& other) {
    uint64_t differing = 0;
    for (uint64_t at = 0; at < probed.size(); at += size) {
      differing += std::memcmp(&probed[at], &other[at], size) != 0 ? 1 : 0;
    }
    return differing;
  };

  const uint64_t toResult = distanceTo(Probe(result.rows.bytes(), size).of(result.values.bytes));
  return std::ranges::any_of(inputProbes_, [&](const InputProbe& input) {
    if (input.arrayBytes != result.rows.bytes() || input.pieces.size() != probed.size()) return false;
    const uint64_t toInput = distanceTo(input.pieces);
    return toInput <= toResult && 2 * toInput * size < probed.size();
  });
}

void ReferenceSearch::lookAt(FetchedResult& result, uint64_t address, uint64_t widening, Moment moment,
                             const stand_in::Call& call) {
  // The probe says whether the array is worth reading whole.
  const uint64_t bytes = result.rows.bytes();
  const Probe probe(bytes, result.array.element.size);
  const Bytes probed = narrowed(arrays_.read(address, probe, widening), widening);
  const bool hasChanged = std::exchange(result.probes[address], probed) != probed;
  const auto known = std::ranges::find(result.lookalikes, address, &Lookalike::address);
  const bool isKnown = known != result.lookalikes.end();
  if (isKnown && known->wrong == 0) return;

  // A sparse reference can be computed without a change in its probe.
  const bool mayHideChange = (isKnown || isAllZero(probed)) && probe.pieces > 1;
  if (!hasChanged && !mayHideChange) return;
  if (!hasChanged && bytes > kAlwaysReadBytes && moment != Moment::Last && ++result.secondReads > kMostSecondReads) {
    return;
  }

  const bool resembles = probesResemble(result, probe, probed);
  if (!resembles && isAllZero(probed)) return;
  const std::string name = arrays_.nameOf(address, call);
  if (!resembles && !soundsLikeReference(name)) return;

  Bytes values = narrowed(arrays_.read(address, bytes * widening), widening);
  if (isAllZero(values) || (isKnown && values == known->values.bytes)) return;
  const uint64_t hash = hashOfBytes(values);
  if (inputs_.contains(hash) || (earlierStages_.contains(hash) && values != result.values.bytes)) return;

  Lookalike lookalike{address, name, moment == Moment::Arrival, isNearInput(result, probed)};
  measureLikeness(result, std::move(values), lookalike);
  if (lookalike.wrong != 0 || lookalike.agreeing != 0) keepCloser(result.lookalikes, std::move(lookalike));
}

}  // namespace warpwalk::runtime
