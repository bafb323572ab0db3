#include "inference/kernel_traits.hpp"

#include <algorithm>

namespace warpwalk::inference {
namespace {

using Product = Polynomial::Product;

/// Notes which builtins the kernel reads along each axis, and so its rank.
void noteBuiltins(KernelTraits& traits) {
  const Program& program = traits.program;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    // Toolkit code, such as a cooperative group's rank, reads all three axes and so says nothing about the shape.
    const auto userReads = [&](Builtin alongX) {
      return program.uses(static_cast<Builtin>(IndexFlow::atomOf(alongX, axis)), true);
    };
    traits.axes[axis] = {.threadIdx = userReads(Builtin::ThreadX),
                         .blockIdx = userReads(Builtin::BlockX),
                         .blockDim = userReads(Builtin::BlockDimX),
                         .gridDim = userReads(Builtin::GridDimX)};
    if (traits.axes[axis].threadIdx || traits.axes[axis].blockIdx) traits.rank = axis + 1;
  }

  // Along x, what toolkit code reads does count.
  const bool tellsThreadsApart = traits.flow.usesThreadIndex || traits.usesWarps;
  traits.axes[0].threadIdx = (program.uses(Builtin::ThreadX) && tellsThreadsApart) || program.uses(Builtin::Lane);
  traits.axes[0].blockIdx = program.uses(Builtin::BlockX);
  traits.axes[0].blockDim = program.uses(Builtin::BlockDimX);
}

void noteGuards(KernelTraits& traits) {
  const IndexFlow& flow = traits.flow;
  std::set<std::pair<Polynomial, Polynomial>> seen;
  for (const auto& [left, right] : flow.comparisons) {
    if (flow.isUniform(left.value) == flow.isUniform(right.value)) continue;
    Guard guard{left.value, right.value};
    if (flow.isUniform(guard.index)) std::swap(guard.index, guard.limit);

    // A test against 0 or 1 is for a lower edge.
    const bool isEdge = guard.limit.constant() && *guard.limit.constant() < 2;
    if (isEdge) continue;

    // `max(x, y) < n` guards both.
    for (std::vector<Polynomial> open{guard.index}; !open.empty();) {
      const Polynomial index = open.back();
      open.pop_back();
      if (!seen.emplace(index, guard.limit).second) continue;
      const std::optional<uint32_t> sole = index.soleAtom();
      if (sole && flow.atoms[*sole].kind == Atom::Kind::Maximum) {
        open.insert(open.end(), {flow.atoms[*sole].left, flow.atoms[*sole].right});
      } else {
        traits.guards.push_back({index, guard.limit});
      }
    }
  }
}

/// The ways in which the code uses one integer parameter.
struct Uses {
  bool limits = false;          ///< An index is compared with it.
  bool limitsGrid = false;      ///< It alone is the limit of an index that counts threads across blocks.
  bool isRival = true;          ///< Each index that is compared with it has another limit too.
  bool shortens = false;        ///< It is subtracted from another parameter in a limit, as in `n - k + 1`.
  bool scales = false;          ///< It multiplies or divides an index in an address.
  bool separatesRows = false;   ///< It multiplies an index, and another index is added to that.
  bool isOneOfStrides = false;  ///< It multiplies one index of an address, and another parameter the next.
  bool shifts = false;          ///< It is added to an address.
  bool steers = false;          ///< An address or a comparison depends on it in any way.
};

/// Whether a parameter is subtracted from another one.
bool isSubtracted(const IndexFlow& flow, const Polynomial& value, const std::string& name) {
  return flow.parametersOf(value).size() > 1 && std::ranges::any_of(value.terms(), [&](const auto& term) {
           return term.second < 0 && term.first.size() == 1 && flow.atoms[term.first[0]].formula == name;
         });
}

void noteUsesInGuards(const KernelTraits& traits, const std::string& name, Uses& uses) {
  const IndexFlow& flow = traits.flow;
  for (const auto& [index, limit] : traits.guards) {
    if (!flow.parametersOf(limit).contains(name)) continue;
    uses.limits = true;
    const bool isAlone = limit.soleAtom() && flow.atoms[*limit.soleAtom()].kind == Atom::Kind::Parameter;
    const auto isOther = [&](const Polynomial& other) {
      return !other.constant() && !flow.parametersOf(other).contains(name);
    };
    const bool hasRival = std::ranges::any_of(traits.limitsOf(index), isOther);
    uses.isRival = uses.isRival && hasRival;
    if (isAlone && !hasRival && traits.has(index, Builtin::BlockX) && traits.has(index, Builtin::ThreadX)) {
      uses.limitsGrid = true;
    }

    uses.shortens = uses.shortens || isSubtracted(flow, limit, name);
  }
  for (const Atom& atom : flow.atoms) {
    if (atom.kind == Atom::Kind::Formula && isSubtracted(flow, atom.left, name)) uses.shortens = true;
  }
}

void noteUsesInAddress(const IndexFlow& flow, const Polynomial& address, const std::string& name, Uses& uses) {
  const auto mentions = [&](uint32_t atom) { return flow.atoms[atom].parameters.contains(name); };
  const auto varies = [&](uint32_t atom) { return flow.atoms[atom].formula.empty(); };
  bool scales = false;
  bool hasPlainIndex = false;
  for (const auto& [product, coefficient] : address.terms()) {
    const bool isIndex = std::ranges::any_of(product, varies);
    if (std::ranges::any_of(product, mentions)) {
      (isIndex ? scales : uses.shifts) = true;
    } else if (isIndex) {
      hasPlainIndex = true;
    }
  }
  uses.scales = uses.scales || scales;
  const std::set<std::string> parameters = flow.parametersOf(address);
  const auto isPitch = [](const std::string& each) { return soundsLike(Sound::Pitch, each); };
  uses.isOneOfStrides = uses.isOneOfStrides || (scales && std::ranges::count_if(parameters, isPitch) > 1);
  uses.separatesRows = uses.separatesRows || (scales && hasPlainIndex);

  for (const uint32_t atom : flow.atomsWithin(address)) {
    if (varies(atom) && flow.parametersOf(flow.atoms[atom].right).contains(name)) uses.scales = true;
  }
}

Uses usesOf(const KernelTraits& traits, size_t parameter, const std::string& name) {
  Uses uses;
  noteUsesInGuards(traits, name, uses);
  for (const Access& access : traits.flow.accesses) {
    if (!access.address.sources.parameters[parameter]) continue;
    uses.steers = true;
    noteUsesInAddress(traits.flow, access.address.value, name, uses);
  }
  for (const auto& [left, right] : traits.flow.comparisons) {
    const bool isOnData = left.sources.buffers.any() || right.sources.buffers.any();
    if (!isOnData && (left.sources.parameters | right.sources.parameters)[parameter]) uses.steers = true;
  }
  return uses;
}

/// Whether a parameter is the limit of an index that neither data nor a lower edge explains.
bool limitsAnIndex(const KernelTraits& traits, const std::string& name) {
  return std::ranges::any_of(traits.guards, [&](const Guard& guard) {
    if (!traits.flow.parametersOf(guard.limit).contains(name)) return false;
    if (!traits.has(guard.index, Atom::Kind::Loaded) && !traits.has(guard.index, Atom::Kind::Unknown)) return true;
    const std::vector<uint32_t> atoms = guard.index.atoms();
    return std::ranges::any_of(traits.flow.accesses, [&](const Access& access) {
      return std::ranges::includes(access.address.value.atoms(), atoms);
    });
  });
}

/// Decides what an integer is for. How the code uses it counts for more than its name. `positions` counts the
/// parameters so far that pick one place in the data, such as a pivot.
Convention roleOf(const KernelTraits& traits, size_t parameter, const std::string& name, int64_t& positions) {
  const Uses uses = usesOf(traits, parameter, name);
  const std::optional<Convention> named = conventionFor(name);
  const bool hasWindow = std::ranges::any_of(traits.program.parameters, [](const Parameter& each) {
    return isInteger(each.type) && soundsLike(Sound::Width, each.name);
  });

  if (uses.shortens && !uses.limitsGrid && (!named || named->role == Role::Size)) return {Role::Window, 3};
  if (named && named->role != Role::Size) {
    const bool isPitch = soundsLike(Sound::Pitch, name) && (uses.separatesRows || uses.isOneOfStrides) && !hasWindow;
    const bool isExtent = uses.limitsGrid && named->value > 1;
    return isPitch || isExtent ? Convention{Role::Size} : *named;
  }
  if (named || !traits.flow.used[parameter] || uses.scales) return {Role::Size};
  if (limitsAnIndex(traits, name) && !(uses.isRival && uses.shifts)) return {Role::Size};
  return {Role::Setting, uses.steers ? ++positions : 3};
}

/// The values for a parameter that is only told apart from constants, as in a `switch`. There are none for any other.
std::vector<int64_t> modesOf(const KernelTraits& traits, size_t parameter, const std::string& name) {
  const auto cases = traits.flow.cases.find(name);
  if (cases == traits.flow.cases.end()) return {};
  const auto dependsOnIt = [&](const Access& access) {
    return traits.flow.parametersOf(access.address.value).contains(name);
  };
  const std::optional<Convention> named = conventionFor(name);
  if ((named && named->role != Role::Setting) || traits.isInAGuard(name) ||
      std::ranges::any_of(traits.flow.accesses, dependsOnIt) || !traits.flow.used[parameter]) {
    return {};
  }

  // A test against 0 alone is that of a switch which is on or off. Otherwise one more value takes the last `else`.
  std::vector<int64_t> modes(cases->second.begin(), cases->second.end());
  if (modes == std::vector<int64_t>{0}) return {1, 0};
  std::erase_if(modes, [](int64_t mode) { return mode < 0 || mode >= INT8_MAX; });
  if (!modes.empty()) modes.push_back(modes.back() + 1);
  return modes;
}

void noteIntegers(KernelTraits& traits, const lesson::LaunchSpec& spec) {
  const std::vector<Parameter>& parameters = traits.program.parameters;
  int64_t positions = 0;
  for (size_t i = 0; i < std::min(parameters.size(), ParameterSet().size()); ++i) {
    const std::string& name = parameters[i].name;
    if (!isInteger(parameters[i].type) || spec.arguments.contains(name) || name.find('[') != std::string::npos) {
      continue;
    }
    if (std::vector<int64_t> modes = modesOf(traits, i, name); !modes.empty()) {
      traits.integers.push_back({name, Role::Setting, modes[0], modes});
      continue;
    }

    // A size does not fit a byte.
    const auto [role, value] =
        sizeOf(parameters[i].type) == 1 ? Convention{Role::Setting, 3} : roleOf(traits, i, name, positions);
    traits.integers.push_back({name, role, value});
  }
}

/// Whether an atom is a length that rows may have, unlike the block's size or a step.
bool isStride(const KernelTraits& traits, uint32_t atom) {
  return std::ranges::any_of(traits.integers, [&](const Integer& each) {
    return each.role != Role::Setting && traits.flow.atoms[atom].parameters.contains(each.name);
  });
}

/// Writes `width` as `(width / heads) * heads` in an address that has the quotient too, so that its strides nest.
Polynomial withWholesSplit(const IndexFlow& flow, Polynomial address) {
  for (const uint32_t part : address.atoms()) {
    const Atom& quotient = flow.atoms[part];
    const std::optional<uint32_t> whole =
        quotient.kind == Atom::Kind::Formula ? quotient.left.soleAtom() : std::nullopt;
    if (!whole || flow.parametersOf(quotient.right).empty()) continue;
    const Polynomial split = Polynomial::ofAtom(part) * quotient.right;
    address = address + address.coefficientOf(*whole) * (split - quotient.left);
  }
  return address;
}

/// Splits an address by its strides. Each stride must be a multiple of the one before it, or there is one dimension.
std::vector<Dimension> dimensionsOf(const KernelTraits& traits, const Polynomial& address, int64_t elementBytes) {
  std::map<Product, Polynomial> byStride;
  Polynomial whole;
  for (const auto& [product, coefficient] : address.terms()) {
    Product stride;
    Product rest;
    for (const uint32_t atom : product) (isStride(traits, atom) ? stride : rest).push_back(atom);
    byStride[stride].add(rest, coefficient / elementBytes);
    whole.add(product, coefficient / elementBytes);
  }

  std::vector<std::pair<Product, Polynomial>> parts(byStride.begin(), byStride.end());
  std::erase_if(parts, [&](const auto& part) { return !part.first.empty() && traits.flow.isUniform(part.second); });
  std::ranges::stable_sort(parts, {}, [](const auto& part) { return part.first.size(); });
  if (parts.empty() || !parts[0].first.empty()) parts.emplace(parts.begin());

  std::vector<Dimension> dimensions;
  for (size_t i = 0; i < parts.size(); ++i) {
    Dimension& dimension = dimensions.emplace_back(parts[i].second);
    if (i + 1 == parts.size()) break;
    if (!std::ranges::includes(parts[i + 1].first, parts[i].first)) return {{whole}};
    Product ratio;
    std::ranges::set_difference(parts[i + 1].first, parts[i].first, std::back_inserter(ratio));
    dimension.length.add(ratio, 1);
  }
  return dimensions;
}

void noteSubscripts(KernelTraits& traits) {
  std::set<std::tuple<uint32_t, Polynomial, SiteKind>> seen;
  for (const Access& access : traits.flow.accesses) {
    for (uint32_t pointer = 0; pointer < access.pointers.size(); ++pointer) {
      if (!access.pointers[pointer] || !seen.emplace(pointer, access.address.value, access.kind).second) continue;
      const int64_t bytes = std::max(traits.program.parameters[pointer].pointee.size, 1U);
      traits.subscripts.push_back(
          {pointer, &access, dimensionsOf(traits, withWholesSplit(traits.flow, access.address.value), bytes)});
    }
  }
}

}  // namespace

KernelTraits::KernelTraits(const Program& kernel, const lesson::LaunchSpec& spec)
    : program(kernel),
      flow(kernel, spec),
      usesWarps(std::ranges::count(kernel.instructions, Op::Collective, &Instruction::op) != 0) {
  noteBuiltins(*this);
  noteGuards(*this);
  noteIntegers(*this, spec);
  noteSubscripts(*this);
}

bool KernelTraits::isSize(const std::string& name) const {
  const auto found = std::ranges::find(integers, name, &Integer::name);
  return found != integers.end() && found->role == Role::Size;
}

bool KernelTraits::isInAGuard(const std::string& name) const {
  return std::ranges::any_of(guards, [&](const Guard& guard) { return flow.parametersOf(guard.limit).contains(name); });
}

std::vector<std::string> KernelTraits::sizes() const {
  std::vector<std::string> names;
  for (const Integer& each : integers) {
    if (each.role == Role::Size) names.push_back(each.name);
  }
  return names;
}

std::vector<std::string> KernelTraits::sizesIn(const Polynomial& value) const {
  const std::set<std::string> mentioned = flow.parametersOf(value);
  std::vector<std::string> names = sizes();
  std::erase_if(names, [&](const std::string& name) { return !mentioned.contains(name); });
  return names;
}

std::string KernelTraits::plainSize(const Polynomial& value) const {
  const std::optional<uint32_t> atom = value.soleAtom();
  return atom && isSize(flow.atoms[*atom].formula) ? flow.atoms[*atom].formula : "";
}

uint32_t KernelTraits::vectorWidthOf(const Subscript& subscript) const {
  return subscript.access->bytes / std::max(program.parameters[subscript.pointer].pointee.size, 1U);
}

std::vector<Polynomial> KernelTraits::limitsOf(const Polynomial& index) const {
  std::vector<Polynomial> limits;
  for (const Guard& guard : guards) {
    if (guard.index == index) limits.push_back(guard.limit);
  }
  return limits;
}

bool KernelTraits::has(const Polynomial& value, Atom::Kind kind) const {
  return std::ranges::any_of(flow.atomsWithin(value), [&](uint32_t atom) { return flow.atoms[atom].kind == kind; });
}

bool KernelTraits::has(const Polynomial& value, Builtin alongX) const {
  const uint32_t first = IndexFlow::atomOf(alongX, 0);
  return std::ranges::any_of(flow.atomsWithin(value), [&](uint32_t atom) { return atom >= first && atom < first + 3; });
}

}  // namespace warpwalk::inference
