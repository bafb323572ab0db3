#include "inference/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inference/size_rules.hpp"

namespace warpwalk::inference {
namespace {

/// A constant limit below this is an edge or a count of neighbours, and not the size of the data.
constexpr int64_t kSmallestConstantSize = 8;

/// Reads a Geometry from the guards first, and from the addresses where there are none.
class GeometryReader {
 public:
  GeometryReader(const KernelTraits& traits, Geometry& geometry)
      : traits_(traits), flow_(traits.flow), geometry_(geometry) {}

  void read() {
    for (const std::string& size : traits_.sizes()) geometry_.rules[size];
    for (uint32_t axis = 0; axis < 3; ++axis) geometry_.plainGrid[axis] = traits_.axes[axis].blockIdx ? "2" : "1";

    for (const Guard& guard : traits_.guards) readLoops(guard);
    for (const Guard& guard : traits_.guards) readGridGuard(guard);
    readSizeRules(traits_, geometry_);

    findFreeSizes();
    readTileCounts();
    for (uint32_t axis = 0; axis < 3; ++axis) readUnguardedRows(axis);
    readLeadingAxes();
    readTies();
    readTreeWidths();
    findMainLength();
  }

 private:
  [[nodiscard]] Span spanOf(const Polynomial& limit, const Pace& pace) const {
    return {flow_.formulaOf(limit), flow_.formulaOf(pace.step), flow_.formulaOf(pace.per), traits_.sizesIn(limit)};
  }
  [[nodiscard]] std::optional<Pace> blockPace(const Polynomial& index, uint32_t axis) const {
    return flow_.paceOf(index, IndexFlow::atomOf(Builtin::BlockX, axis));
  }
  [[nodiscard]] std::optional<Pace> threadPace(const Polynomial& index, uint32_t axis) const {
    return flow_.paceOf(index, IndexFlow::atomOf(Builtin::ThreadX, axis));
  }
  [[nodiscard]] bool needsSpan(uint32_t axis) const {
    return traits_.axes[axis].blockIdx && geometry_.spans[axis].empty() && !fitsAnyGrid_[axis];
  }

  void notePace(const Span& span) {
    if (span.sizes.size() == 1) geometry_.rules[span.sizes[0]].paces.push_back(span.pace());
  }

  void addSpan(uint32_t axis, Span span) {
    const auto isSame = [&](const Span& other) { return other.blocks() == span.blocks(); };
    if (std::ranges::any_of(geometry_.spans[axis], isSame)) return;
    notePace(span);
    for (const std::string& size : span.sizes) std::erase(geometry_.freeSizes, size);
    geometry_.spans[axis].push_back(std::move(span));
  }

  /// With no guard, the blocks must cover the range exactly.
  void addUnguardedSpan(uint32_t axis, const Span& span) {
    if (!span.sizes.empty()) geometry_.rules[span.sizes.back()].multiples.push_back(span.pace());
    addSpan(axis, span);
  }

  // Guards.

  void readLoops(const Guard& guard) {
    for (const uint32_t atom : guard.index.atoms()) {
      const std::optional<Pace> pace = flow_.paceOf(guard.index, atom);
      if (flow_.atoms[atom].kind != Atom::Kind::Counter || !pace) continue;

      // A grid-stride loop works with any grid.
      for (uint32_t axis = 0; axis < 3; ++axis) {
        if (flow_.atomsWithin(pace->step).contains(IndexFlow::atomOf(Builtin::GridDimX, axis))) {
          fitsAnyGrid_[axis] = true;
        }
      }
      const Span span = spanOf(guard.limit, *pace);
      if (span.sizes.empty() || std::ranges::any_of(span.sizes, [&](const auto& size) {
            return flow_.parametersOf(pace->step).contains(size);
          })) {
        continue;
      }
      notePace(span);
      geometry_.loops.push_back(span);
    }
  }

  [[nodiscard]] bool isEndOfData(const Polynomial& limit, uint32_t axis) const {
    if (traits_.has(limit, Builtin::GridDimX)) return false;
    if (!traits_.sizesIn(limit).empty()) return true;
    if (const auto constant = limit.constant()) {
      const auto isBySize = [&](const Guard& other) {
        return blockPace(other.index, axis) && !traits_.sizesIn(other.limit).empty();
      };
      return *constant >= kSmallestConstantSize && std::ranges::none_of(traits_.guards, isBySize);
    }
    return std::ranges::any_of(traits_.integers, [&](const Integer& each) {
      return each.role == Role::Window && each.value > 1 && flow_.parametersOf(limit).contains(each.name);
    });
  }

  void readGridGuard(const Guard& guard) {
    // Of the axes in a flat index such as `y * width + x`, the guard limits only the slowest.
    std::optional<uint32_t> slowest;
    size_t mostSizes = 0;
    std::vector<uint32_t> folded;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const std::optional<Pace> pace = blockPace(guard.index, axis);
      if (!pace || fitsAnyGrid_[axis] || !traits_.axes[axis].blockIdx) continue;
      if (traits_.has(pace->step, Builtin::GridDimX)) {
        folded.push_back(axis);
      } else if (!slowest || traits_.sizesIn(pace->step).size() >= mostSizes) {
        slowest = axis;
        mostSizes = traits_.sizesIn(pace->step).size();
      }
    }
    if (!slowest || !isEndOfData(guard.limit, *slowest)) return;
    Span span = spanOf(guard.limit, *blockPace(guard.index, *slowest));
    span.byThread = guard.index.coefficientOf(IndexFlow::atomOf(Builtin::ThreadX, *slowest)) == Polynomial(1);
    addSpan(*slowest, std::move(span));

    // A kernel that numbers the blocks of a 2D grid in one row needs only that row.
    for (const uint32_t axis : folded) {
      geometry_.plainGrid[axis] = "1";
      fitsAnyGrid_[axis] = true;
    }
  }

  // Addresses.

  /// The number of rows of another matrix whose rows are as long as this one's, as keys have for queries.
  [[nodiscard]] std::string rowsOfSibling(const Subscript& subscript) const {
    const std::vector<Dimension>& own = subscript.dimensions;
    for (const Subscript& other : traits_.subscripts) {
      if (own.size() < 2 || other.dimensions.size() != own.size()) continue;
      if (!std::ranges::equal(own, other.dimensions, {}, &Dimension::length, &Dimension::length)) continue;
      for (const Polynomial& limit : traits_.limitsOf(other.dimensions.back().index)) {
        if (std::string size = traits_.plainSize(limit); !size.empty()) return size;
      }
    }
    return "";
  }

  void findFreeSizes() {
    std::set<std::string> taken;
    for (const Guard& guard : traits_.guards) taken.merge(flow_.parametersOf(guard.limit));
    for (const Subscript& subscript : traits_.subscripts) {
      for (const Dimension& dimension : subscript.dimensions) taken.merge(flow_.parametersOf(dimension.length));
    }
    for (const std::string& size : traits_.sizes()) {
      if (!taken.contains(size) && geometry_.rules[size].follows.empty()) geometry_.freeSizes.push_back(size);
    }
  }

  /// The constant length of a row, as in `a[y * 1024 + x]`, if `axis` runs along such rows.
  [[nodiscard]] Polynomial constantRowLength(const Polynomial& index, uint32_t axis) const {
    const std::optional<Pace> own = threadPace(index, axis);
    const std::optional<Pace> across = blockPace(index, axis);
    if (!own || !across || own->step != Polynomial(1)) return {};

    for (uint32_t other = 0; other < 3; ++other) {
      const std::optional<Pace> pace =
          other != axis && blockPace(index, other) ? threadPace(index, other) : std::nullopt;
      const int64_t length = pace ? pace->step.constant().value_or(0) : 0;
      if (length >= kSmallestConstantSize && length > across->step.constant().value_or(0)) return Polynomial(length);
    }
    return {};
  }

  /// An axis whose index is followed by a stride runs along rows of that length.
  void readUnguardedRows(uint32_t axis) {
    for (const Subscript& subscript : traits_.subscripts) {
      for (const auto& [index, length] : subscript.dimensions) {
        const std::optional<Pace> pace = needsSpan(axis) ? blockPace(index, axis) : std::nullopt;
        if (!pace || traits_.has(index, Builtin::GridDimX)) continue;
        const Polynomial limit = length.isZero() ? constantRowLength(index, axis) : length;
        if (!limit.isZero() && !traits_.has(limit, Builtin::GridDimX)) addUnguardedSpan(axis, spanOf(limit, *pace));
      }
    }
  }

  /// Takes the free size that best suits the outermost dimension of an array with this many.
  std::string takeFreeSize(size_t dimensions) {
    std::vector<std::string>& free = geometry_.freeSizes;
    const auto rankOf = [&](const std::string& size) {
      if (soundsLike(Sound::Range, size) || soundsLike(Sound::Entries, size) || soundsLike(Sound::Pitch, size)) {
        return 3;
      }
      if (soundsLike(dimensions > 2 ? Sound::Batch : Sound::Rows, size)) return 0;
      return soundsLike(Sound::Batch, size) ? 1 : 2;
    };
    const auto best = std::ranges::min_element(free, {}, rankOf);
    if (best == free.end()) return "";
    std::string size = *best;
    free.erase(best);
    return size;
  }

  /// The subscript in whose outermost dimension an axis moves, preferring one in which its threads do too.
  [[nodiscard]] const Subscript* leadingSubscript(uint32_t axis) const {
    const Subscript* best = nullptr;
    std::tuple<bool, size_t, int64_t> bestRank;
    for (const Subscript& subscript : traits_.subscripts) {
      const Polynomial& index = subscript.dimensions.back().index;
      const std::optional<Pace> pace = blockPace(index, axis);
      if (!pace || traits_.has(index, Builtin::GridDimX)) continue;
      const std::tuple rank(pace->step != Polynomial(1), subscript.dimensions.size(),
                            pace->step.terms().begin()->second);
      if (best != nullptr && rank <= bestRank) continue;
      best = &subscript;
      bestRank = rank;
    }
    return best;
  }

  /// If the threads along an axis are split into rows of this size, as by `i / n`, returns the pace of that index.
  [[nodiscard]] std::optional<Pace> paceAlongRowsOf(const std::string& size, uint32_t axis) const {
    for (const Atom& atom : flow_.atoms) {
      if (atom.kind != Atom::Kind::Quotient || traits_.plainSize(atom.right) != size) continue;
      if (std::optional<Pace> pace = blockPace(atom.left, axis)) return pace;
    }
    return std::nullopt;
  }

  /// An axis in an outermost dimension runs along a size that nothing else uses, or else the data is square.
  void readLeadingAxes() {
    std::vector<std::pair<uint32_t, const Subscript*>> open;
    for (uint32_t axis = 3; axis-- > 0;) {
      if (const Subscript* subscript = needsSpan(axis) ? leadingSubscript(axis) : nullptr) {
        open.emplace_back(axis, subscript);
      }
    }
    std::ranges::stable_sort(open, std::greater(), [](const auto& each) { return each.second->dimensions.size(); });

    for (const auto& [axis, subscript] : open) {
      const std::vector<Dimension>& dimensions = subscript->dimensions;
      const Pace pace = *blockPace(dimensions.back().index, axis);
      const bool hasTiles = pace.step != Polynomial(1);
      Span span = spanOf({}, pace);

      std::string size = takeFreeSize(dimensions.size());
      if (size.empty() && !hasTiles) size = rowsOfSibling(*subscript);
      if (!size.empty()) {
        // A step that is made of sizes is a stride, so each block has one row.
        if (!traits_.sizesIn(pace.step).empty()) span.step = "1";
        span.limit = size;
        if (const std::optional<Pace> alongRows = paceAlongRowsOf(size, axis)) {
          // The size is that of one row, and there should be several.
          span = spanOf({}, *alongRows);
          span.limit = "3 * " + size;
        }
        span.sizes = {size};
      } else if (hasTiles && dimensions.size() > 1) {
        span = spanOf(dimensions[dimensions.size() - 2].length, pace);
      } else if (const Polynomial length = constantRowLength(dimensions[0].index, axis == 0 ? 1 : 0);
                 axis < 2 && !length.isZero()) {
        span = spanOf(length * length, pace);
      } else if (hasTiles && traits_.sizes().size() == 1 && geometry_.loops.empty()) {
        span.sizes = traits_.sizes();
        span.limit = span.sizes[0];
      } else {
        continue;
      }
      if (span.limit.find("gridDim") == std::string::npos) addUnguardedSpan(axis, span);
    }
  }

  // A single block's threads.

  /// How many elements each thread takes, if an index is made of nothing but one axis of threadIdx.
  [[nodiscard]] std::optional<int64_t> perThreadOf(const Polynomial& index, uint32_t axis) const {
    const auto varies = [&](uint32_t atom) { return flow_.atoms[atom].formula.empty(); };
    const std::optional<Pace> pace = threadPace(index, axis);
    if (!pace || pace->per != Polynomial(1) || std::ranges::count_if(index.atoms(), varies) != 1) return std::nullopt;
    return pace->step.constant();
  }

  void addTie(const Tie& tie) {
    const auto spansIt = [&](const std::vector<Span>& spans) {
      return std::ranges::any_of(spans,
                                 [&](const Span& span) { return std::ranges::count(span.sizes, tie.size) != 0; });
    };
    const auto isSame = [&](const Tie& other) { return other.size == tie.size && other.axis == tie.axis; };
    if (tie.size.empty() || std::ranges::any_of(geometry_.ties, isSame) ||
        std::ranges::any_of(geometry_.spans, spansIt)) {
      return;
    }
    if (geometry_.rules[tie.size].follows.empty()) geometry_.ties.push_back(tie);
  }

  /// The size of a tile, if an address has the form `(pass * tile + threadIdx.x) * stride`.
  [[nodiscard]] std::string tileOf(const Polynomial& address, uint32_t counter) const {
    const Polynomial perPass = address.coefficientOf(counter);
    const Polynomial perThread = address.coefficientOf(IndexFlow::atomOf(Builtin::ThreadX, 0));
    if (traits_.sizesIn(perThread).empty() || traits_.has(address, Builtin::BlockDimX)) return "";
    for (const uint32_t atom : perPass.atoms()) {
      const Polynomial tile = Polynomial::ofAtom(atom);
      if (perPass == perThread * tile && !traits_.plainSize(tile).empty()) return traits_.plainSize(tile);
    }
    return "";
  }

  /// The size of a tile, if an address has the form `pass * tile + threadIdx.x`.
  [[nodiscard]] std::string tileOfVector(const Polynomial& address, uint32_t counter) const {
    const Polynomial perPass = address.coefficientOf(counter);
    const Polynomial bytes = address.coefficientOf(IndexFlow::atomOf(Builtin::ThreadX, 0));
    const std::vector<uint32_t> atoms = perPass.atoms();
    if (!bytes.constant() || atoms.size() != 1 || perPass != bytes * Polynomial::ofAtom(atoms[0])) return "";
    return traits_.plainSize(Polynomial::ofAtom(atoms[0]));
  }

  /// A kernel may be passed a length, the size of a tile, and the number of tiles as well, which then must agree.
  void readTileCounts() {
    std::map<std::string, std::string> tileByCount;
    std::set<std::string> taken;
    std::set<std::string> inAddresses;
    std::set<std::string> tilesOfVectors;
    for (const auto& [index, limit] : traits_.guards) {
      const std::string count = traits_.plainSize(limit);
      if (!index.soleAtom() || !traits_.has(index, Atom::Kind::Counter) || count.empty()) continue;
      for (const Subscript& subscript : traits_.subscripts) {
        const Polynomial& address = subscript.access->address.value;
        if (auto own = tileOfVector(address, *index.soleAtom()); !own.empty()) tilesOfVectors.insert(own);
        const std::string tile = tileOf(address, *index.soleAtom());
        if (tile.empty() || flow_.parametersOf(address).contains(count)) continue;
        tileByCount[count] = tile;
        taken.insert(count);
        inAddresses.merge(flow_.parametersOf(address));
        taken.merge(flow_.parametersOf(address.coefficientOf(*index.soleAtom())));
      }
    }

    const std::vector<std::string> sizes = traits_.sizes();
    const auto length = std::ranges::find_if(sizes, [&](const std::string& size) {
      const auto guardsTiles = [&](const Guard& guard) {
        return traits_.plainSize(guard.limit) == size && traits_.has(guard.index, Atom::Kind::Counter) &&
               traits_.has(guard.index, Builtin::ThreadX);
      };
      const bool isLength = inAddresses.contains(size) || std::ranges::any_of(traits_.guards, guardsTiles);
      return isLength && !taken.contains(size) && !tilesOfVectors.contains(size) && !soundsLike(Sound::Batch, size) &&
             !soundsLike(Sound::Heads, size);
    });
    if (tileByCount.empty() || length == sizes.end()) return;

    const std::string& tile = tileByCount.begin()->second;
    for (const std::string& other : tilesOfVectors) {
      if (other != tile && other != *length && !tileByCount.contains(other)) geometry_.rules[other].follows = tile;
    }
    for (const auto& [count, own] : tileByCount) {
      geometry_.rules[count].follows = Span{*length, tile}.blocks();
      if (own != tile) geometry_.rules[own].follows = tile;
      std::erase(geometry_.freeSizes, own);
    }
    std::erase(geometry_.freeSizes, *length);
    geometry_.rules[*length].paces.push_back(tile);
    if (!traits_.isInAGuard(*length)) geometry_.rules[*length].multiples.push_back(tile);
    addTie({tile});
  }

  void readTies() {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      for (const auto& [index, limit] : traits_.guards) {
        const std::optional<int64_t> perThread = perThreadOf(index, axis);
        const std::vector<std::string> sizes = traits_.sizesIn(limit);
        if (!perThread || sizes.size() != 1) continue;
        const std::optional<uint32_t> sole = limit.soleAtom();
        const int64_t divisor = sole ? flow_.atoms[*sole].right.constant().value_or(1) : 1;
        addTie({sizes[0], axis, *perThread * std::max<int64_t>(divisor, 1), true});
      }

      const Subscript* leading = nullptr;
      for (const Subscript& subscript : traits_.subscripts) {
        for (const auto& [index, length] : subscript.dimensions) {
          const std::optional<int64_t> perThread = perThreadOf(index, axis);
          if (perThread && traits_.limitsOf(index).empty()) addTie({traits_.plainSize(length), axis, *perThread});
          if (perThread && length.isZero() && traits_.limitsOf(index).empty() && leading == nullptr) {
            leading = &subscript;
          }
        }
      }
      if (leading == nullptr || std::ranges::count(geometry_.ties, axis, &Tie::axis) != 0) continue;
      if (traits_.axes[axis].blockIdx && leading->dimensions.size() == 1) continue;

      std::string size = takeFreeSize(leading->dimensions.size());
      if (size.empty()) size = rowsOfSibling(*leading);
      if (size.empty() && traits_.sizes().size() == 1 && !traits_.axes[axis].blockIdx) size = traits_.sizes()[0];
      addTie({size, axis, *perThreadOf(leading->dimensions.back().index, axis)});
    }
  }

  /// A block that takes a guarded size may be told the width of its tree too: that size, padded to a power of two.
  void readTreeWidths() {
    const auto guarded = std::ranges::find(geometry_.ties, true, &Tie::guarded);
    if (guarded == geometry_.ties.end() || guarded->axis != 0) return;
    for (const std::string& size : traits_.sizes()) {
      const auto limitsOther = [&](const Guard& guard) {
        return flow_.parametersOf(guard.limit).contains(size) && !traits_.has(guard.index, Atom::Kind::Carried);
      };
      const auto isInAddress = [&](const Subscript& each) {
        return flow_.parametersOf(each.access->address.value).contains(size);
      };
      if (traits_.isInAGuard(size) && std::ranges::none_of(traits_.guards, limitsOther) &&
          std::ranges::none_of(traits_.subscripts, isInAddress) && geometry_.rules[size].follows.empty() &&
          geometry_.tieOf(size) == nullptr) {
        geometry_.rules[size].follows = fmt::format("{} * blockDim.x", guarded->perThread);
      }
    }
  }

  void findMainLength() {
    std::vector<std::string> lengths;
    const auto add = [&](const Span& span) { lengths.push_back(span.sizes.size() == 1 ? span.sizes[0] : span.limit); };
    for (const std::vector<Span>& spans : geometry_.spans) std::ranges::for_each(spans, add);
    std::ranges::for_each(geometry_.loops, add);
    for (const Tie& tie : geometry_.ties) lengths.push_back(tie.size);
    std::ranges::copy(traits_.sizes(), std::back_inserter(lengths));
    geometry_.mainLength = lengths.empty() ? "gridDim.x * blockDim.x" : lengths[0];
  }

  const KernelTraits& traits_;
  const IndexFlow& flow_;
  Geometry& geometry_;
  std::array<bool, 3> fitsAnyGrid_{};
};

}  // namespace

std::string Span::blocks() const {
  std::string total = per == "1" ? limit : fmt::format("{} * {}", asFactor(limit), asFactor(per));
  if (step == "1") return total;
  if (const auto constant = Value::parse(Scalar::I64, step)) {
    return fmt::format("({} + {}) / {}", total, constant->integer() - 1, step);
  }
  return fmt::format("({} + {} - 1) / {}", total, step, asOperand(step));
}

std::string Span::pace() const {
  return per == "1" ? step : fmt::format("max({} / {}, 1)", asFactor(step), asOperand(per));
}

Geometry::Geometry(const KernelTraits& traits) { GeometryReader(traits, *this).read(); }

void Geometry::makeLean() {
  isLean = true;
  for (const Span& loop : loops) {
    if (loop.sizes.size() == 1) std::erase(rules.at(loop.sizes[0]).paces, loop.pace());
  }
  loops.clear();
}

std::string Geometry::widestGrid(uint32_t axis) const {
  std::string formula;
  for (const Span& span : spans[axis]) {
    formula = formula.empty() ? span.blocks() : fmt::format("max({}, {})", formula, span.blocks());
  }
  return formula.empty() ? plainGrid[axis] : formula;
}

const Tie* Geometry::tieOf(const std::string& size) const {
  const auto tie = std::ranges::find(ties, size, &Tie::size);
  return tie != ties.end() ? &*tie : nullptr;
}

}  // namespace warpwalk::inference
