#include "inference/size_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "source/tokens.hpp"

namespace warpwalk::inference {
namespace {

class SizeRuleReader {
 public:
  SizeRuleReader(const KernelTraits& traits, Geometry& geometry)
      : traits_(traits), flow_(traits.flow), geometry_(geometry) {}

  void read() {
    for (const Guard& guard : traits_.guards) readChecks(guard);
    for (const Guard& guard : traits_.guards) readSharedBound(guard);
    for (const Guard& guard : traits_.guards) readSection(guard);
    readDivisors();
    readOutputSides();
    readInnerSides();
    readSidesOfProduct();
    readVectorCounts();
    for (const Subscript& subscript : traits_.subscripts) readStrides(subscript);
    for (const Subscript& subscript : traits_.subscripts) readPitch(subscript);
    for (const Subscript& subscript : traits_.subscripts) readAlignment(subscript);
    for (const Subscript& subscript : traits_.subscripts) {
      if (subscript.dimensions.size() == 1) readPartsOfRows(subscript.dimensions[0].index);
    }
  }

 private:
  /// Notes how finely a guard tests for the end of a size.
  void readChecks(const Guard& guard) {
    const std::vector<std::string> sizes = traits_.sizesIn(guard.limit);
    const std::optional<uint32_t> sole = guard.limit.soleAtom();
    const bool isQuotient = sole && !flow_.atoms[*sole].right.isZero();
    std::vector<std::string> divided = isQuotient ? traits_.sizesIn(flow_.atoms[*sole].left) : sizes;
    if (divided.empty()) return;

    // Of a product of sizes, it is enough that one is a multiple.
    const size_t anyValue = guard.limit.terms().size() == 1 && !isQuotient ? divided.size() - 1 : divided.size();
    if (divided.size() > 1) {
      for (size_t i = 0; i < anyValue; ++i) geometry_.rules[divided[i]].checkedEvery.emplace_back("1");
      if (anyValue == divided.size()) return;
      divided = {divided.back()};
    }

    SizeRules& rules = geometry_.rules[divided[0]];
    const Polynomial scale = isQuotient ? flow_.atoms[*sole].right : Polynomial(1);
    for (const auto& [product, coefficient] : guard.index.terms()) {
      // `4 * i + 3 < n` tests for a whole vector.
      if (product.empty() && hasVectors_) continue;
      Polynomial::Product uniform = product;
      std::erase_if(uniform, [&](uint32_t atom) { return flow_.atoms[atom].formula.empty(); });
      Polynomial step;
      step.add(uniform, coefficient);
      rules.checkedEvery.push_back(flow_.formulaOf(step * scale));
    }

    // A count of elements that is split into rows, as by `i / cols`, holds whole rows.
    for (const Atom& atom : flow_.atoms) {
      const bool splitsIndex = atom.formula.empty() && !atom.right.isZero() && atom.left == guard.index;
      if (!splitsIndex || traits_.plainSize(guard.limit).empty() || traits_.limitsOf(guard.index).size() > 1) continue;
      const std::set<std::string> parameters = flow_.parametersOf(atom.right);
      if (!parameters.empty() && !parameters.contains(divided[0])) {
        rules.multiples.push_back(flow_.formulaOf(atom.right));
      }
    }
  }

  /// A loop up to a size may go through a shared array, as one does that clears the bins of a histogram.
  void readSharedBound(const Guard& guard) {
    const std::string size = traits_.plainSize(guard.limit);
    if (size.empty() || !traits_.has(guard.index, Atom::Kind::Counter)) return;
    for (const Access& access : flow_.accesses) {
      if (access.address.sources.sharedArray == kNone) continue;
      const Array& array = traits_.program.sharedArrays[access.address.sources.sharedArray];
      if (!array.dynamic && access.address.value == guard.index * Polynomial(array.element.size)) {
        geometry_.rules[size].isBounded = true;
      }
    }
  }

  /// In `blockIdx.x * section + pass * blockDim.x + threadIdx.x`, whole passes fill a section that has no guard.
  void readSection(const Guard& guard) {
    const auto coefficientOf = [&](Builtin builtin) {
      return guard.index.coefficientOf(IndexFlow::atomOf(builtin, 0));
    };
    const std::string section = traits_.plainSize(coefficientOf(Builtin::BlockX));
    if (section.empty() || traits_.isInAGuard(section) || coefficientOf(Builtin::ThreadX) != Polynomial(1)) return;
    if (traits_.has(coefficientOf(Builtin::BlockDimX), Atom::Kind::Counter)) {
      geometry_.rules[section].multiples.emplace_back("blockDim.x");
    }
  }

  /// Whether the code works out what a division of this size leaves over.
  [[nodiscard]] bool hasRemainder(const std::string& size) const {
    return std::ranges::any_of(flow_.atoms, [&](const Atom& atom) { return atom.formula.starts_with(size + " % "); });
  }

  /// Whether a quotient is the distance between the parts of an array, as in `a[i + n / 2]`.
  [[nodiscard]] bool isDistanceOfParts(const Atom& quotient) const {
    const auto atom = static_cast<uint32_t>(&quotient - flow_.atoms.data());
    return std::ranges::any_of(traits_.subscripts, [&](const Subscript& each) {
      const int64_t bytes = traits_.program.parameters[each.pointer].pointee.size;
      return each.access->address.value.coefficientOf(atom) == Polynomial(bytes);
    });
  }

  /// Makes a size follow a formula, unless it follows another already or would then follow itself.
  void makeFollow(const std::string& size, const std::string& formula) {
    const auto leadsBack = [&](std::string_view token) {
      const auto other = geometry_.rules.find(std::string(token));
      return token == size ||
             (other != geometry_.rules.end() && source::has(source::tokenise(other->second.follows), size));
    };
    std::string& follows = geometry_.rules[size].follows;
    if (follows.empty() && std::ranges::none_of(source::tokenise(formula), leadsBack)) follows = formula;
  }

  /// A size that is divided with no rounding up, as in `hidden / heads`, is meant to be a multiple of the divisor.
  void readDivisors() {
    for (const Atom& atom : flow_.atoms) {
      const std::string size = atom.kind == Atom::Kind::Formula ? traits_.plainSize(atom.left) : "";
      if (size.empty() || atom.right.isZero()) continue;
      SizeRules& rules = geometry_.rules[size];
      rules.paces.push_back(flow_.formulaOf(atom.right));
      const bool isShare = traits_.has(atom.right, Builtin::BlockDimX) || traits_.has(atom.right, Builtin::GridDimX);
      const bool isExact = rules.checkedEvery.empty() || !traits_.sizesIn(atom.right).empty() ||
                           ((isShare || isDistanceOfParts(atom)) && !hasRemainder(size));
      if (isExact) rules.multiples.push_back(rules.paces.back());
    }
  }

  /// The parameter with this part in a convolution, along the same side as `output` if there are several.
  [[nodiscard]] std::string windowParameter(Sound sound, const std::string& output,
                                            const std::string& otherwise) const {
    std::string found = otherwise;
    for (const Integer& each : traits_.integers) {
      if (each.role == Role::Size || !soundsLike(sound, each.name)) continue;
      const bool isSameSide = soundsLike(Sound::Columns, each.name) == soundsLike(Sound::Columns, output);
      if (found == otherwise || isSameSide) found = each.name;
    }
    return found;
  }

  void readOutputSides() {
    for (const std::string& output : traits_.sizes()) {
      for (const std::string& input : traits_.sizes()) {
        const std::string width = windowParameter(Sound::Width, output, "");
        if (width.empty() || !areOutputAndInputSides(output, input)) continue;
        const std::string step = windowParameter(Sound::Step, output, "1");
        const std::string padding = windowParameter(Sound::Padding, output, "0");
        geometry_.rules[input].follows = fmt::format("({} - 1) * {} + {} - 2 * {}", output, step, width, padding);
        geometry_.outputSides[output] = fmt::format("({} + 2 * {} - {}) / {} + 1", input, padding, width, step);
      }
    }
  }

  /// One loop that runs along the columns of one matrix and the rows of another needs as many of each.
  void readInnerSides() {
    const auto isCounter = [&](uint32_t atom) { return flow_.atoms[atom].kind == Atom::Kind::Counter; };
    for (const Guard& across : traits_.guards) {
      const std::string columns = traits_.plainSize(across.limit);
      const std::vector<uint32_t> atoms = across.index.atoms();
      const auto counter = std::ranges::find_if(atoms, isCounter);
      if (counter == atoms.end() || !soundsLike(Sound::Columns, columns)) continue;

      for (const Guard& down : traits_.guards) {
        const std::string rows = traits_.plainSize(down.limit);
        const bool isSameLoop = std::ranges::count(down.index.atoms(), *counter) != 0;
        if (isSameLoop && areSidesOfTwoMatrices(columns, rows) && geometry_.rules[rows].follows.empty()) {
          geometry_.rules[rows].follows = columns;
        }
      }
    }
  }

  /// Whether the kernel has rows and columns for each of two matrices, and these are one of each kind.
  [[nodiscard]] bool areSidesOfTwoMatrices(const std::string& columns, const std::string& rows) const {
    const auto countOf = [&](Sound sound) {
      return std::ranges::count_if(traits_.sizes(), [&](const std::string& size) { return soundsLike(sound, size); });
    };
    return rows != columns && soundsLike(Sound::Rows, rows) && countOf(Sound::Rows) > 1 && countOf(Sound::Columns) > 1;
  }

  /// A product may be given the rows and columns of each of its matrices, though three of those settle the others.
  void readSidesOfProduct() {
    std::vector<std::string> rows;
    std::vector<std::string> columns;
    for (const std::string& size : traits_.sizes()) {
      if (soundsLike(Sound::Columns, size)) {
        columns.push_back(size);
      } else if (soundsLike(Sound::Rows, size)) {
        rows.push_back(size);
      }
    }
    if (rows.size() != columns.size() || rows.size() < 2 || rows.size() > 3) return;

    const auto limits = [&](const std::string& size, auto part) {
      return std::ranges::any_of(traits_.guards, [&](const Guard& guard) {
        return traits_.plainSize(guard.limit) == size && traits_.has(guard.index, part);
      });
    };
    const auto isOuter = [&](const std::vector<std::string>& sides, size_t factor) {
      return limits(sides[factor], Builtin::BlockX) || (sides.size() == 3 && limits(sides[2], Builtin::BlockX));
    };
    const bool isInner = limits(columns[0], Atom::Kind::Counter) && !limits(columns[0], Builtin::BlockX);
    if (!isInner || !isOuter(rows, 0) || !isOuter(columns, 1) || limits(rows[1], Builtin::BlockX)) return;

    makeFollow(rows[1], columns[0]);
    if (rows.size() < 3) return;

    // The sizes that the grid covers lead.
    for (const auto& [ofFactor, ofResult] : {std::pair(rows[0], rows[2]), std::pair(columns[1], columns[2])}) {
      if (limits(ofFactor, Builtin::BlockX)) {
        makeFollow(ofResult, ofFactor);
      } else {
        makeFollow(ofFactor, ofResult);
      }
    }
  }

  /// The size that limits the index of a plain subscript, where that index counts whole accesses. It is empty if there
  /// is none.
  [[nodiscard]] std::string countOfAccesses(const Subscript& subscript) const {
    for (const auto& [index, limit] : traits_.guards) {
      if (subscript.access->address.value == index * Polynomial(subscript.access->bytes)) {
        if (std::string size = traits_.plainSize(limit); !size.empty()) return size;
      }
    }
    return "";
  }

  /// A buffer's length may be passed twice: in vectors for the main loop, and in elements for the rest.
  void readVectorCounts() {
    for (const Subscript& wide : traits_.subscripts) {
      const uint32_t width = traits_.vectorWidthOf(wide);
      const std::string vectors = width > 1 ? countOfAccesses(wide) : "";
      for (const Subscript& narrow : traits_.subscripts) {
        if (vectors.empty() || narrow.pointer != wide.pointer || traits_.vectorWidthOf(narrow) != 1) continue;
        const std::string elements = countOfAccesses(narrow);
        if (elements.empty() || elements == vectors || !geometry_.rules[vectors].follows.empty()) continue;

        makeFollow(vectors, fmt::format("{} / {}", elements, width));
        for (const std::string& pace : geometry_.rules[vectors].paces) {
          geometry_.rules[elements].paces.push_back(fmt::format("{} * {}", width, asFactor(pace)));
        }
      }
    }
  }

  /// In `a[i * stride0 + j * stride1]`, the strides are those of a dense array. As a tensor lists them, the last is the
  /// shortest.
  void readStrides(const Subscript& subscript) {
    if (subscript.dimensions.size() != 1) return;
    const Polynomial& whole = subscript.dimensions[0].index;
    std::vector<std::pair<std::string, Polynomial>> strides;
    Polynomial rest = whole;
    for (const std::string& size : traits_.sizesIn(whole)) {
      const std::vector<uint32_t> atoms = whole.atoms();
      const auto atom = std::ranges::find(atoms, size, [&](uint32_t each) { return flow_.atoms[each].formula; });
      if (atom == atoms.end() || traits_.isInAGuard(size)) return;
      const Polynomial index = whole.coefficientOf(*atom);
      if (flow_.isUniform(index) || !traits_.sizesIn(index).empty()) return;
      strides.emplace_back(size, index);
      rest = rest - index * Polynomial::ofAtom(*atom);
    }
    if (strides.size() < 2) return;

    const auto extentOf = [&](const Polynomial& index) -> std::string {
      const std::vector<Polynomial> limits = traits_.limitsOf(index);
      if (!limits.empty()) return asFactor(flow_.formulaOf(limits[0]));
      return index.soleAtom() && traits_.has(index, Builtin::BlockX) ? "2" : "";
    };
    std::string length = flow_.isUniform(rest) ? "1" : extentOf(rest);
    for (const auto& [size, index] : strides | std::views::reverse) {
      if (length.empty()) return;
      makeFollow(size, length);
      const std::string extent = extentOf(index);
      length = extent.empty() || length == "1" ? extent : fmt::format("{} * {}", extent, length);
    }
  }

  /// A size that only separates rows is as long as a row.
  void readPitch(const Subscript& subscript) {
    if (const auto shape = shapeDespiteRowLength(traits_, subscript); !shape.empty()) {
      geometry_.rules[traits_.plainSize(subscript.dimensions[0].length)].exceeds = shape[1];
    }

    const auto follow = [&](const std::string& size, const Polynomial& index, int64_t scale) {
      if (size.empty() || traits_.isInAGuard(size) || !geometry_.rules[size].follows.empty()) return;
      for (const Polynomial& limit : traits_.limitsOf(index)) {
        const std::vector<std::string> sizes = traits_.sizesIn(limit);
        const auto follows = [&](const std::string& other) { return !geometry_.rules[other].follows.empty(); };
        if (!sizes.empty() && std::ranges::none_of(sizes, follows)) {
          geometry_.rules[size].follows = flow_.formulaOf(limit * Polynomial(scale));
        }
      }
    };
    for (const Dimension& dimension : subscript.dimensions) {
      follow(traits_.plainSize(dimension.length), dimension.index, 1);
    }

    // The pitch from cudaMallocPitch counts bytes.
    const int64_t bytes = traits_.program.parameters[subscript.pointer].pointee.size;
    for (const auto& [product, coefficient] : subscript.access->address.value.terms()) {
      for (const uint32_t atom : product) {
        if (coefficient < bytes && coefficient > 0) {
          follow(traits_.plainSize(Polynomial::ofAtom(atom)), subscript.dimensions[0].index, bytes);
        }
      }
    }
  }

  /// In `row * width + blockIdx.z * part + k`, a row holds one part for each block, as it does for attention heads.
  void readPartsOfRows(const Polynomial& index) {
    const std::vector<std::string> sizes = traits_.sizes();
    const auto heads =
        std::ranges::find_if(sizes, [](const std::string& size) { return soundsLike(Sound::Heads, size); });
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const std::string part = traits_.plainSize(index.coefficientOf(IndexFlow::atomOf(Builtin::BlockX, axis)));
      for (const uint32_t atom : part.empty() ? std::vector<uint32_t>() : index.atoms()) {
        const std::string width = traits_.plainSize(Polynomial::ofAtom(atom));
        const bool isCount = heads != sizes.end() && width == *heads;
        if (width.empty() || width == part || isCount || traits_.isInAGuard(width) || !traits_.isInAGuard(part)) {
          continue;
        }
        if (flow_.isUniform(index.coefficientOf(atom)) || !geometry_.rules[width].follows.empty()) continue;
        geometry_.rules[width].follows = fmt::format("{} * {}", heads != sizes.end() ? *heads : "2", part);
      }
    }
  }

  /// Rows that are read as `float4` must each begin at such a vector.
  void readAlignment(const Subscript& subscript) {
    const uint32_t width = traits_.vectorWidthOf(subscript);
    const std::string size = traits_.plainSize(subscript.dimensions[0].length);
    if (width > 1 && !size.empty()) geometry_.rules[size].multiples.push_back(fmt::to_string(width));
  }

  const KernelTraits& traits_;
  const IndexFlow& flow_;
  Geometry& geometry_;
  bool hasVectors_ =
      std::ranges::any_of(traits_.subscripts, [&](const Subscript& each) { return traits_.vectorWidthOf(each) > 1; });
};

}  // namespace

void readSizeRules(const KernelTraits& traits, Geometry& geometry) { SizeRuleReader(traits, geometry).read(); }

std::vector<std::string> shapeDespiteRowLength(const KernelTraits& traits, const Subscript& subscript) {
  if (subscript.dimensions.size() != 2) return {};
  const std::string stride = traits.plainSize(subscript.dimensions[0].length);
  if (stride.empty() || !traits.isInAGuard(stride)) return {};

  std::vector<std::string> shape;
  for (const size_t dimension : {1, 0}) {
    const std::vector<Polynomial> limits = traits.limitsOf(subscript.dimensions[dimension].index);
    if (limits.size() != 1 || traits.plainSize(limits[0]).empty()) return {};
    shape.push_back(traits.plainSize(limits[0]));
  }
  return shape[1] == stride ? std::vector<std::string>() : shape;
}

}  // namespace warpwalk::inference
