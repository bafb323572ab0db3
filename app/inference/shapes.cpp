#include "inference/shapes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "inference/size_rules.hpp"

namespace warpwalk::inference {
namespace {

void addOnce(Factors& factors, const std::string& formula) {
  if (std::ranges::count(factors, formula) == 0) factors.push_back(formula);
}

std::string productText(const Factors& factors) {
  if (factors.size() == 1) return factors[0];
  Factors bracketed;
  std::ranges::transform(factors, std::back_inserter(bracketed), asFactor);
  return factors.empty() ? "1" : fmt::format("{}", fmt::join(bracketed, " * "));
}

/// A shape has at most three sides, so any further ones join the outermost.
Factors withinThreeSides(Factors sides) {
  if (sides.size() <= 3) return sides;
  return {productText(Factors(sides.begin(), sides.end() - 2)), sides[sides.size() - 2], sides.back()};
}

/// Puts a fit's constants into the last of these sides.
Factors withConstants(Factors sides, const Fit& fit) {
  if (sides.empty()) return {fmt::to_string(fit.constant)};
  if (fit.constant != 1) sides.back() = fmt::format("{} * {}", fit.constant, asFactor(sides.back()));
  if (fit.divisor != 1) sides.back() = Span{sides.back(), fmt::to_string(fit.divisor)}.blocks();
  return sides;
}

/// How many values an index such as `blockIdx.x` or `blockIdx.x / n` takes. It is empty for any other index.
std::string blocksAlong(const IndexFlow& flow, const Polynomial& index) {
  for (uint32_t axis = 0; axis < 3 && index.soleAtom(); ++axis) {
    const std::optional<Pace> pace = flow.paceOf(index, IndexFlow::atomOf(Builtin::BlockX, axis));
    if (pace && pace->step == Polynomial(1)) {
      return Span{fmt::format("gridDim.{}", "xyz"[axis]), flow.formulaOf(pace->per)}.blocks();
    }
  }
  return "";
}

/// Whether some guard stops short of a size, as that of a stencil does which leaves a border.
bool hasInnerLimit(const KernelTraits& traits) {
  return std::ranges::any_of(traits.guards, [](const Guard& guard) { return guard.limit.terms().size() > 1; });
}

/// Formulas for how many threads pass a guard such as `i + width <= n` or `i * chunk < n`. There are none for a guard
/// whose index has no parameter.
Factors threadCountsOf(const KernelTraits& traits, const Guard& guard) {
  const IndexFlow& flow = traits.flow;
  if (!traits.has(guard.index, Builtin::BlockX) || traits.sizesIn(guard.limit).empty()) return {};

  Polynomial shift;
  for (const auto& [product, coefficient] : guard.index.terms()) {
    Polynomial term;
    term.add(product, coefficient);
    if (flow.isUniform(term)) shift = shift + term;
  }
  if (!flow.parametersOf(shift).empty()) {
    return {flow.formulaOf(guard.limit - shift), flow.formulaOf(guard.limit - shift + Polynomial(1))};
  }

  const std::string chunk = traits.plainSize(guard.index.coefficientOf(IndexFlow::atomOf(Builtin::ThreadX, 0)));
  return chunk.empty() ? Factors() : Factors{Span{flow.formulaOf(guard.limit), chunk}.blocks()};
}

bool isConstant(const Fit& fit) { return fit.factors.empty(); }

/// Whether a fit is a product with no divisor. A divisor may be the block's size in disguise.
bool isProduct(const std::optional<Fit>& fit) { return fit && !isConstant(*fit) && fit->divisor == 1; }

}  // namespace

ShapeFitter::ShapeFitter(const KernelTraits& traits, const Geometry& geometry, const lesson::LaunchSpec& spec,
                         const std::vector<Trial>& samples)
    : traits_(traits), geometry_(geometry), spec_(spec), samples_(samples), parameters_(traits.sizes()) {
  constexpr int64_t kSmallestConstant = 8;
  for (const Integer& each : traits.integers) {
    if (each.modes.empty()) addOnce(parameters_, each.name);
  }

  Factors computed;
  for (const Subscript& subscript : traits.subscripts) {
    for (const Dimension& dimension : subscript.dimensions) {
      for (const uint32_t atom : dimension.length.atoms()) addOnce(computed, traits.flow.atoms[atom].formula);
      for (const Polynomial& limit : traits.limitsOf(dimension.index)) {
        if (limit.constant() >= kSmallestConstant) addOnce(parameters_, traits.flow.formulaOf(limit));
      }
    }
  }
  for (const auto& [index, limit] : traits.guards) {
    if (limit.constant() >= kSmallestConstant && traits.has(index, Builtin::BlockX)) {
      addOnce(parameters_, traits.flow.formulaOf(limit));
    }
  }

  for (const auto& [index, limit] : traits.guards) {
    // If every buffer ended at `n - 1`, that would hide a guard which stops one short.
    const std::vector<std::string> sizes = traits.sizesIn(limit);
    const auto constant = limit.terms().find({});
    const bool stopsShort =
        constant != limit.terms().end() && !traits.plainSize(limit - Polynomial(constant->second)).empty();
    if (!traits.flow.parametersOf(limit).empty() && (!stopsShort || isSomeLength(sizes[0]))) {
      addOnce(computed, traits.flow.formulaOf(limit));
    }
  }

  for (const Guard& guard : traits.guards) {
    for (const std::string& count : threadCountsOf(traits, guard)) addOnce(computed, count);
  }

  // Where rows lose a margin, as `width - 4` has, the other sides may lose the same.
  for (const Subscript& subscript : traits.subscripts) {
    const std::optional<uint32_t> row = subscript.dimensions[0].length.soleAtom();
    if (!row || traits.flow.atoms[*row].kind != Atom::Kind::Formula || !traits.flow.atoms[*row].right.isZero()) {
      continue;
    }
    const auto& terms = traits.flow.atoms[*row].left.terms();
    if (terms.size() != 2 || !terms.contains({}) || terms.at({}) >= 0) continue;
    for (const std::string& size : traits.sizes()) addOnce(computed, fmt::format("{} - {}", size, -terms.at({})));
  }
  extents_ = parameters_;
  for (const std::string& formula : computed) addOnce(extents_, formula);
}

const std::string& ShapeFitter::bufferOf(uint32_t pointer) const {
  return spec_.argumentFor(traits_.program.parameters[pointer].name);
}

SizeSamples ShapeFitter::samplesOf(uint32_t pointer, bool withBorder) const {
  // An input is as long as any buffer with the same indices, even where the data keeps a thread from reading it.
  const auto indicesOf = [&](uint32_t each) {
    std::set<Polynomial> indices;
    for (const Subscript& subscript : traits_.subscripts) {
      if (subscript.pointer == each) indices.insert(subscript.access->address.value);
    }
    return std::pair(indices, traits_.program.parameters[each].pointee.size);
  };
  const auto own = indicesOf(pointer);
  const bool isInput = std::ranges::none_of(traits_.subscripts, [&](const Subscript& each) {
    return each.pointer == pointer && each.access->kind != SiteKind::Load;
  });
  std::vector<uint32_t> alike{pointer};
  for (uint32_t other = 0; other < traits_.program.parameters.size() && isInput && !own.first.empty(); ++other) {
    if (indicesOf(other) == own) alike.push_back(other);
  }

  SizeSamples samples;
  for (const Trial& trial : samples_) {
    Reach reach;
    for (const uint32_t each : alike) {
      const auto found = trial.buffers.find(bufferOf(each));
      if (found != trial.buffers.end() && found->second.length > reach.length) reach = found->second;
    }
    if (reach.length != 0 || samples.empty()) {
      samples.push_back({trial.names, static_cast<int64_t>(reach.length + (withBorder ? reach.first : 0))});
    }
  }
  return samples;
}

bool ShapeFitter::isSomeLength(const std::string& size) const {
  std::set<uint32_t> pointers;
  for (const Subscript& subscript : traits_.subscripts) pointers.insert(subscript.pointer);
  return std::ranges::any_of(pointers, [&](uint32_t pointer) {
    const std::optional<Fit> fit = exactProduct(samplesOf(pointer, false), parameters_);
    return fit && std::ranges::count(fit->factors, size) != 0;
  });
}

Factors ShapeFitter::rowLengthsOf(uint32_t pointer) const {
  Factors longest;
  for (const Subscript& subscript : traits_.subscripts) {
    Factors lengths;
    for (auto dimension = subscript.dimensions.rbegin();
         subscript.pointer == pointer && dimension != subscript.dimensions.rend(); ++dimension) {
      for (const uint32_t atom :
           dimension->length.isZero() ? Polynomial::Product() : dimension->length.terms().begin()->first) {
        lengths.push_back(traits_.flow.atoms[atom].formula);
      }
    }
    if (lengths.size() > longest.size()) longest = lengths;
  }
  return longest;
}

Factors ShapeFitter::sidesOf(const Fit& fit, uint32_t pointer) const {
  // The lengths of rows go last, in the order of the address. Where that does not tell, their names do.
  Factors outer = fit.factors;
  Factors inner;
  for (const std::string& length : rowLengthsOf(pointer)) {
    const auto found = std::ranges::find(outer, length);
    if (found == outer.end()) continue;
    outer.erase(found);
    inner.push_back(length);
  }
  std::ranges::stable_partition(outer, [](const std::string& side) { return !soundsLike(Sound::Columns, side); });
  outer.insert(outer.end(), inner.begin(), inner.end());

  // A step such as `stride` is no side of its own.
  Factors sides;
  for (const std::string& side : outer) {
    const auto integer = std::ranges::find(traits_.integers, side, &Integer::name);
    const bool isStep = integer != traits_.integers.end() && integer->role == Role::Setting && integer->value == 1;
    if (isStep && !sides.empty()) {
      sides.back() = productText({sides.back(), side});
    } else {
      sides.push_back(side);
    }
  }
  return withinThreeSides(withConstants(sides, fit));
}

/// A buffer may have an element for each block or each thread.
std::optional<Factors> ShapeFitter::shapeByLaunch(const SizeSamples& samples) const {
  Factors wholeAxes;
  Factors blocks;
  Factors threads;
  for (uint32_t axis = traits_.rank; axis-- > 0;) {
    const std::string grid = fmt::format("gridDim.{}", "xyz"[axis]);
    const std::string block = fmt::format("blockDim.{}", "xyz"[axis]);
    if (traits_.axes[axis].blockIdx) blocks.push_back(grid);
    if (traits_.axes[axis].threadIdx) threads.push_back(block);
    if (traits_.axes[axis].blockIdx && traits_.axes[axis].threadIdx) wholeAxes.push_back(productText({grid, block}));
  }

  // In the trials a size equals the threads along its axis, so the size must be offered first.
  Factors offered;
  for (const Factors& more : {blocks, extents_, wholeAxes, threads}) {
    offered.insert(offered.end(), more.begin(), more.end());
  }

  const std::optional<Fit> fit = exactProduct(samples, offered);
  if (!fit) return std::nullopt;
  return withinThreeSides(withConstants(fit->factors, *fit));
}

/// The kernel may use only a part of each row, so it is the number of rows that is fitted.
Factors ShapeFitter::shapeByRows(uint32_t pointer, SizeSamples samples) const {
  const Factors rows = rowLengthsOf(pointer);
  if (rows.empty()) return {};
  for (SizeSample& sample : samples) {
    const int64_t rowLength = lesson::tryEvaluate(productText(rows), sample.names).value_or(0);
    if (rowLength <= 0) return {};
    sample.length = divideRoundingUp(sample.length, rowLength);
  }

  const std::optional<Fit> fit = exactProduct(samples, extents_);
  if (!fit || (isConstant(*fit) && samples.size() == 1)) return {};
  Factors sides = withConstants(fit->factors, *fit);
  sides.insert(sides.end(), rows.begin(), rows.end());
  return withinThreeSides(sides);
}

std::string ShapeFitter::tiledSizeAlong(const Polynomial& index) const {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const std::vector<Span>& spans = geometry_.spans[axis];
    if (!spans.empty() && traits_.flow.paceOf(index, IndexFlow::atomOf(Builtin::BlockX, axis))) return spans[0].limit;
  }
  for (const auto& [passes, limit] : traits_.guards) {
    const std::vector<std::string> sizes = traits_.sizesIn(limit);
    const std::vector<uint32_t> atoms = passes.atoms();
    const bool isOfLoop = atoms.size() == 1 && traits_.has(passes, Atom::Kind::Counter);
    if (isOfLoop && sizes.size() == 1 && !index.coefficientOf(atoms[0]).isZero()) return sizes[0];
  }
  return "";
}

/// The shape that the guards alone give, for a buffer that no trial reached the end of.
Factors ShapeFitter::shapeByGuards(uint32_t pointer) const {
  for (const Subscript& subscript : traits_.subscripts) {
    const std::vector<Polynomial> limits = traits_.limitsOf(subscript.dimensions.back().index);
    const std::optional<int64_t> element = subscript.dimensions[0].index.constant();
    if (subscript.pointer == pointer && subscript.dimensions.size() == 1 && element == 0) return {"1"};
    std::string rows = limits.empty() ? blocksAlong(traits_.flow, subscript.dimensions.back().index)
                                      : traits_.flow.formulaOf(limits[0]);
    if (rows.empty() && subscript.dimensions.size() > 1) rows = tiledSizeAlong(subscript.dimensions.back().index);
    if (subscript.pointer != pointer || rows.empty()) continue;
    Factors sides = rowLengthsOf(pointer);
    sides.insert(sides.begin(), rows);
    return withinThreeSides(sides);
  }
  return {};
}

std::string ShapeFitter::intervalsIn(uint32_t pointer) const {
  for (const Subscript& subscript : traits_.subscripts) {
    const Polynomial& index = subscript.dimensions[0].index;
    const auto isNext = [&](const Subscript& other) {
      return other.pointer == pointer && other.dimensions[0].index == index + Polynomial(1);
    };
    if (subscript.pointer != pointer || traits_.has(index, Builtin::ThreadX) || traits_.has(index, Builtin::BlockX) ||
        std::ranges::none_of(traits_.subscripts, isNext)) {
      continue;
    }

    // Where the threads cover that size as well, it is the data's length, and `a[i + 1]` is a mistake.
    for (const Polynomial& limit : traits_.limitsOf(index)) {
      const auto limitsThreads = [&](const Guard& guard) {
        return guard.limit == limit && traits_.has(guard.index, Builtin::ThreadX);
      };
      if (traits_.sizes().size() > 1 && std::ranges::none_of(traits_.guards, limitsThreads)) {
        return traits_.plainSize(limit);
      }
    }
  }
  return "";
}

FittedShape ShapeFitter::shapeOf(uint32_t pointer, const DataKind& kind) const {
  if (!kind.shape.empty()) return {withinThreeSides(kind.shape)};
  const SizeSamples samples = samplesOf(pointer, false);
  if (samples[0].length == 0 || !samples_[0].showsReach()) {
    return {shapeByGuards(pointer)};
  }
  const Reach& reach = samples_[0].buffers.at(bufferOf(pointer));

  // Where the data may keep threads from their accesses, the guards know better than the trials.
  const auto isForValue = [](const DataTest& test) { return test.wanted.has_value(); };
  const Factors byGuards = shapeByGuards(pointer);
  const auto covers = [&](const SizeSample& sample) {
    return lesson::tryEvaluate(productText(byGuards), sample.names) >= sample.length;
  };
  const bool guardsKnowBetter = !byGuards.empty() && std::ranges::any_of(traits_.flow.dataTests, isForValue) &&
                                std::ranges::all_of(samples, covers);
  if (guardsKnowBetter && (reach.first == 0 || !hasInnerLimit(traits_))) return {byGuards};

  if (reach.first != 0) {
    const std::optional<Fit> fit = exactProduct(samplesOf(pointer, true), parameters_);
    if (isProduct(fit)) return {sidesOf(*fit, pointer), true};
  }

  // The parameters themselves explain most buffers.
  const std::optional<Fit> plain = exactProduct(samples, parameters_);
  if (isProduct(plain) || (plain && isConstant(*plain) && plain->constant == 1)) return {sidesOf(*plain, pointer)};
  if (const auto fit = exactProduct(samples, extents_); isProduct(fit)) return {sidesOf(*fit, pointer)};

  // A wrong length of a row, or an index that goes one too far, must not become the shape.
  for (const Subscript& subscript : traits_.subscripts) {
    if (Factors sides = shapeDespiteRowLength(traits_, subscript); subscript.pointer == pointer && !sides.empty()) {
      return {sides};
    }
  }
  if (const std::string count = intervalsIn(pointer); !count.empty() && !reach.changed()) {
    const auto isExplained = [&](const SizeSample& sample) { return sample.names.at(count) + 1 == sample.length; };
    if (std::ranges::all_of(samples, isExplained)) return {{count + " + 1"}};
  }
  if (plain) {
    SizeSamples shorter = samples;
    for (SizeSample& sample : shorter) --sample.length;
    const std::optional<Fit> fit = exactProduct(shorter, parameters_);
    if (isProduct(fit) && fit->constant == 1) return {sidesOf(*fit, pointer)};
  }
  if (const auto sides = shapeByLaunch(samples)) return {*sides};
  if (Factors sides = shapeByRows(pointer, samples); !sides.empty()) return {sides};

  // An input may be padded at its end. An output may have one element more, if the kernel fills it.
  const bool isWrittenAhead = std::ranges::any_of(traits_.subscripts, [&](const Subscript& each) {
    return each.pointer == pointer && each.access->kind == SiteKind::Store &&
           each.dimensions[0].index.terms().contains({});
  });
  const bool isFilled = isWrittenAhead && !reach.read && reach.writtenCount == reach.length;
  const Margin margin = reach.stored ? Margin{1, isFilled ? 1 : 0} : Margin{2};
  Factors withLaunch = extents_;
  withLaunch.insert(withLaunch.end(), {"gridDim.x * blockDim.x", "gridDim.x", "blockDim.x"});
  for (const Factors& terms : {extents_, withLaunch}) {
    if (const auto sum = reach.underruns ? std::nullopt : exactSum(samples, terms, margin)) return {{*sum}};
    if (const auto fit = closestProduct(samples, terms)) return {sidesOf(*fit, pointer)};
  }

  const std::optional<Fit> fit =
      closestProduct(samples, {"gridDim.y * blockDim.y", "gridDim.x * blockDim.x", "gridDim.y", "gridDim.x"});
  return {fit ? withinThreeSides(withConstants(fit->factors, *fit)) : Factors()};
}

std::optional<std::string> ShapeFitter::sharedLength(size_t array) const {
  SizeSamples samples;
  for (const Trial& trial : samples_) {
    samples.push_back({trial.names, static_cast<int64_t>(trial.shared[array].length)});
  }
  if (samples[0].length == 0) return "1";

  Factors offered{"blockDim.x", "blockDim.y", "blockDim.z"};
  if (traits_.usesWarps) offered.emplace_back("(blockDim.x + 31) / 32");
  offered.insert(offered.end(), extents_.begin(), extents_.end());
  const std::optional<Fit> fit = exactProduct(samples, offered);
  const int64_t threads = samples[0].names.at("blockDim.x");
  if (fit && isConstant(*fit) && traits_.rank == 1 && fit->constant >= threads) {
    return fmt::format("{} * blockDim.x + {}", fit->constant / threads, fit->constant % threads);
  }
  if (fit) return productText(withConstants(fit->factors, *fit));
  return exactSum(samples, offered, Margin{});
}

}  // namespace warpwalk::inference
