#include "inference/data_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpwalk::inference {
namespace {

using lesson::Fill;

bool holdsLetters(const Parameter& pointer) {
  const ElementType& element = pointer.pointee;
  if (pointer.type != Scalar::Pointer || !element.isScalar() || element.size != 1) return false;
  return element.name == "char" || (isInteger(element.fields[0].type) && soundsLike(Sound::Text, pointer.name));
}

class KindReader {
 public:
  KindReader(const KernelTraits& traits, Geometry& geometry)
      : traits_(traits), flow_(traits.flow), geometry_(geometry), kinds_(traits.program.parameters.size()) {}

  std::vector<DataKind> read() {
    for (uint32_t pointer = 0; pointer < kinds_.size(); ++pointer) {
      if (holdsOffsets(pointer)) {
        kinds_[pointer] = {.fill = Fill::Offsets, .limit = entryCount(), .shape = {rowCountOf(pointer) + " + 1"}};
      }
    }
    for (const Subscript& subscript : traits_.subscripts) readSubscript(subscript);
    for (const Access& access : flow_.accesses) readSharedSubscript(access);

    for (uint32_t pointer = 0; pointer < kinds_.size(); ++pointer) {
      if (!kinds_[pointer].fill && isSearched(pointer)) kinds_[pointer].fill = Fill::Sorted;
    }
    for (const DataTest& test : flow_.dataTests) readTest(test);

    for (uint32_t pointer = 0; pointer < kinds_.size(); ++pointer) {
      if (!kinds_[pointer].fill && holdsLetters(parameter(pointer))) {
        kinds_[pointer] = {.fill = Fill::Random, .range = {{'a', 'z'}}, .shape = kinds_[pointer].shape};
      }
    }
    return kinds_;
  }

 private:
  [[nodiscard]] const Parameter& parameter(uint32_t index) const { return traits_.program.parameters[index]; }

  [[nodiscard]] bool isAccessed(uint32_t pointer, SiteKind kind) const {
    return std::ranges::any_of(traits_.subscripts, [&](const Subscript& each) {
      return each.pointer == pointer && each.access->kind == kind;
    });
  }

  /// The buffer of integers that an atom is loaded from, or kNone.
  [[nodiscard]] uint32_t originOf(uint32_t atom) const {
    if (flow_.atoms[atom].kind != Atom::Kind::Loaded) return kNone;
    for (uint32_t pointer = 0; pointer < std::min(kinds_.size(), ParameterSet().size()); ++pointer) {
      const auto& fields = parameter(pointer).pointee.fields;
      const bool holdsIntegers = std::ranges::all_of(fields, [](const Field& field) { return isInteger(field.type); });
      if (flow_.atoms[atom].buffers[pointer] && holdsIntegers) return pointer;
    }
    return kNone;
  }

  /// Whether a loop runs from one element of the buffer to the next, or for their difference.
  [[nodiscard]] bool holdsOffsets(uint32_t pointer) const {
    return std::ranges::any_of(flow_.comparisons, [&](const Comparison& comparison) {
      const Polynomial distance = comparison.left.value - comparison.right.value;
      std::vector<uint32_t> ends = distance.atoms();
      std::erase_if(ends, [&](uint32_t atom) { return originOf(atom) != pointer; });
      if (ends.size() != 2 || !traits_.has(distance, Atom::Kind::Counter)) return false;
      const std::optional<int64_t> apart = (flow_.atoms[ends[0]].left - flow_.atoms[ends[1]].left).constant();
      return apart && std::abs(*apart) == parameter(pointer).pointee.size;
    });
  }

  [[nodiscard]] std::string rowCountOf(uint32_t offsets) const {
    for (const Subscript& subscript : traits_.subscripts) {
      const std::vector<Polynomial> limits = traits_.limitsOf(subscript.dimensions[0].index);
      if (subscript.pointer == offsets && !limits.empty()) return flow_.formulaOf(limits[0]);
    }
    return geometry_.mainLength;
  }

  /// Both sides of a test should be taken by some threads.
  void readTest(const DataTest& test) {
    for (uint32_t pointer = 0; pointer < std::min(kinds_.size(), test.buffers.size()); ++pointer) {
      DataKind& kind = kinds_[pointer];
      const ElementType& element = parameter(pointer).pointee;
      if (!test.buffers[pointer] || (kind.fill && kind.wanted.empty())) continue;
      if (!test.wanted && std::ranges::all_of(element.fields, isFloat, &Field::type)) {
        kind.fill = Fill::Random;
        kind.range = lesson::SliderRange{-9, 9};
      } else if (test.wanted && element.isScalar() && isInteger(element.fields[0].type)) {
        kind.fill = Fill::Values;
        const std::string formula = flow_.formulaOf(*test.wanted);
        if (std::ranges::count(kind.wanted, formula) == 0) kind.wanted.push_back(formula);
      }
    }
  }

  /// Whether a binary search reads the buffer, or a copy of it in shared memory.
  [[nodiscard]] bool isSearched(uint32_t pointer) const {
    if (parameter(pointer).type != Scalar::Pointer || pointer >= ParameterSet().size()) return false;
    if (isAccessed(pointer, SiteKind::Store)) return false;
    return soundsLike(Sound::Sorted, parameter(pointer).name) ||
           std::ranges::any_of(flow_.accesses, [&](const Access& access) {
             const ParameterSet& read = access.pointers.any() ? access.pointers : flow_.inShared;
             return access.kind == SiteKind::Load && access.address.sources.bisects && read[pointer];
           });
  }

  /// The number of a sparse matrix's entries: three for each row.
  std::string entryCount() {
    std::string usual = "3 * " + asFactor(geometry_.mainLength);
    for (auto& [size, rules] : geometry_.rules) {
      if (!soundsLike(Sound::Entries, size) || size == geometry_.mainLength ||
          usual.find("Dim.") != std::string::npos) {
        continue;
      }
      std::erase(geometry_.freeSizes, size);
      rules.follows = usual;
      return size;
    }
    return usual;
  }

  /// The number of values that an index can have, if the code itself limits it. Otherwise it is empty.
  [[nodiscard]] std::string extentOf(const Polynomial& index) const {
    for (const Polynomial& limit : traits_.limitsOf(index)) {
      const std::vector<std::string> sizes = traits_.sizesIn(limit);
      if (sizes.size() == 1) return sizes[0];
      if (limit.constant() || !sizes.empty()) return flow_.formulaOf(limit);
    }

    const std::optional<uint32_t> sole = index.soleAtom();
    if (!sole) return "";
    const Atom& atom = flow_.atoms[*sole];
    if (atom.kind == Atom::Kind::Remainder) return flow_.formulaOf(atom.right);
    if (atom.kind == Atom::Kind::Quotient) {
      const std::string whole = extentOf(atom.left);
      return whole.empty() ? "" : Span{whole, flow_.formulaOf(atom.right)}.blocks();
    }
    const uint32_t origin = originOf(*sole);
    const bool isByte = origin != kNone && sizeOf(parameter(origin).pointee.fields[0].type) == 1;
    return isByte && geometry_.freeSizes.empty() ? "256" : "";
  }

  /// The size up to which the kernel goes through an array by itself, as when it clears the bins of a histogram. It is
  /// empty if there is none. `isOfArray` picks the array's accesses.
  template <class IsOfArray>
  [[nodiscard]] std::string sweptLength(uint32_t elementBytes, IsOfArray isOfArray) const {
    for (const Access& access : flow_.accesses) {
      if (!isOfArray(access) || access.address.sources.buffers.any()) continue;
      for (const auto& [index, limit] : traits_.guards) {
        const bool isPlain = access.address.value == index * Polynomial(elementBytes);
        if (std::string size = traits_.plainSize(limit); isPlain && !size.empty()) return size;
      }
    }
    return "";
  }

  /// The length of a buffer that the code sets no limit to: a size that has no other part, or else the main one.
  /// `origin` is the buffer whose values pick from it, or kNone.
  std::string freeLength(uint32_t pointer, uint32_t origin) {
    const bool hasOwnIndex = std::ranges::any_of(traits_.subscripts, [&](const Subscript& each) {
      return each.pointer == pointer && each.access->address.sources.buffers.none();
    });
    if (hasOwnIndex) {
      const std::string swept =
          sweptLength(parameter(pointer).pointee.size, [&](const Access& access) { return access.pointers[pointer]; });
      if (!swept.empty()) return swept;
    }
    const std::vector<std::string>& free = geometry_.freeSizes;
    if (hasOwnIndex || free.empty()) return geometry_.mainLength;

    const bool picksRows = origin != kNone && soundsLike(Sound::Rows, parameter(origin).name);
    const auto named = std::ranges::find_if(
        free, [&](const std::string& size) { return soundsLike(picksRows ? Sound::Rows : Sound::Range, size); });
    const std::string& size = named != free.end() ? *named : free[0];
    // The usual data goes up to 9.
    if (size != geometry_.mainLength) geometry_.rules[size].exceeds = "9";
    return size;
  }

  /// Whether an index is what an atomic returns, as that of the next free place in a list is.
  [[nodiscard]] bool isCountedOff(const Polynomial& index) const {
    const std::optional<uint32_t> sole = index.soleAtom();
    return sole && flow_.atoms[*sole].kind == Atom::Kind::Unknown && flow_.atoms[*sole].buffers.any();
  }

  /// Each thread may add to a list once, or once in each pass of a loop. The result is empty if there is no loop.
  [[nodiscard]] std::string mostAppended() const {
    const bool hasGrid = !geometry_.spans[0].empty();
    if (geometry_.loops.empty() || !hasGrid) return "";
    return fmt::format("{} * {}", asFactor(geometry_.mainLength), asFactor(geometry_.loops[0].limit));
  }

  /// Gives a buffer of indices its values. They must not hide a race, so they repeat if the kernel updates the target.
  void fillWithIndices(uint32_t origin, uint32_t target, const std::string& length) {
    DataKind& kind = kinds_[origin];
    const bool stores = std::ranges::any_of(traits_.subscripts, [&](const Subscript& each) {
      const Access& access = *each.access;
      return each.pointer == target && access.kind == SiteKind::Store && access.address.sources.buffers.any();
    });
    const bool scatters = stores && !isAccessed(target, SiteKind::Load);
    if (kind.fill == Fill::Random && scatters && kind.limit == length) kind.fill.reset();
    if (kind.fill) return;
    kind.fill = scatters ? Fill::Permutation : Fill::Random;
    kind.limit = stores && !scatters ? fmt::format("min({}, 4)", length) : length;
    if (scatters && length != geometry_.mainLength && geometry_.rules.contains(length)) {
      geometry_.rules[length].exceeds = geometry_.mainLength;
    }
  }

  void readSubscript(const Subscript& subscript) {
    const Sources& sources = subscript.access->address.sources;
    DataKind& target = kinds_[subscript.pointer];
    target.placedByData = target.placedByData || sources.buffers.any() || sources.bisects;
    if (sources.buffers.none() || sources.bisects) return;

    for (const auto& [index, rowLength] : subscript.dimensions) {
      const std::vector<uint32_t> atoms = index.atoms();
      const auto direct = std::ranges::find_if(atoms, [&](uint32_t atom) { return originOf(atom) != kNone; });
      const uint32_t origin = direct != atoms.end() ? originOf(*direct) : kNone;
      if (origin == kNone && !traits_.has(index, Atom::Kind::Loaded) && !traits_.has(index, Atom::Kind::Unknown) &&
          !traits_.has(index, Atom::Kind::Maximum)) {
        continue;
      }

      // Find how many things the data picks from.
      std::string length = origin != kNone ? kinds_[origin].limit : "";
      if (length.starts_with("min(")) length.clear();
      if (length.empty()) length = extentOf(index);
      if (length.empty() && origin != kNone) length = extentOf(Polynomial::ofAtom(*direct));
      if (length.empty() && isCountedOff(index)) length = mostAppended();
      if (length.empty()) {
        length = rowLength.isZero() ? freeLength(subscript.pointer, origin) : flow_.formulaOf(rowLength);
      }
      if (origin != kNone && !isShifted(index, *direct)) fillWithIndices(origin, subscript.pointer, length);
      if (!rowLength.isZero() || !target.shape.empty()) continue;

      // The data picks whole rows, or groups of a constant number of elements.
      const int64_t group = origin != kNone ? index.coefficientOf(*direct).constant().value_or(1) : 1;
      target.pickedBy = origin;
      target.shape = {length};
      for (size_t inner = subscript.dimensions.size() - 1; inner-- > 0;) {
        target.shape.push_back(flow_.formulaOf(subscript.dimensions[inner].length));
      }
      if (group > 1) target.shape.back() = fmt::format("{} * {}", group, asFactor(target.shape.back()));
    }
  }

  /// Indices into a shared array, such as a block's own histogram, stay within it.
  void readSharedSubscript(const Access& access) {
    if (access.address.sources.sharedArray == kNone) return;
    const Array& array = traits_.program.sharedArrays[access.address.sources.sharedArray];
    for (const uint32_t atom : access.address.value.atoms()) {
      const uint32_t origin = originOf(atom);
      const bool isPlain = access.address.value == Polynomial::ofAtom(atom) * Polynomial(array.element.size);
      if (origin == kNone || !isPlain || kinds_[origin].fill) continue;
      const auto isOfArray = [&](const Access& other) {
        return other.address.sources.sharedArray == access.address.sources.sharedArray;
      };
      std::string length = sweptLength(array.element.size, isOfArray);
      if (length.empty()) length = array.dynamic ? extentOf(Polynomial::ofAtom(atom)) : fmt::to_string(array.length());
      kinds_[origin].fill = Fill::Random;
      kinds_[origin].limit = length.empty() ? freeLength(kNone, origin) : length;
    }
  }

  /// Whether an index is a letter's place in the alphabet, as `c - 'a'` is.
  [[nodiscard]] static bool isShifted(const Polynomial& index, uint32_t atom) {
    return (index - Polynomial::ofAtom(atom)).constant().value_or(0) <= -'0';
  }

  const KernelTraits& traits_;
  const IndexFlow& flow_;
  Geometry& geometry_;
  std::vector<DataKind> kinds_;
};

}  // namespace

void applyKind(const DataKind& kind, Scalar type, const lesson::Names& names, lesson::BufferSpec& spec) {
  spec.fill = kind.fill;
  spec.range = kind.range;
  if (kind.wanted.empty()) return;

  // Of every five values, three are wanted ones.
  spec.values.entries.clear();
  size_t next = 0;
  for (const int64_t usual : {0, 4, 0, 0, 7, 0, 2, 0, 0, 5}) {
    const int64_t value =
        usual != 0 ? usual : lesson::tryEvaluate(kind.wanted[next++ % kind.wanted.size()], names).value_or(0);
    spec.values.entries.push_back({Value{type, lowBytes(value, sizeOf(type))}.text()});
  }
}

std::vector<DataKind> dataKindsOf(const KernelTraits& traits, Geometry& geometry) {
  return KindReader(traits, geometry).read();
}

}  // namespace warpwalk::inference
