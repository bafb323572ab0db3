#include <algorithm>

#include "base/error.hpp"
#include "ptx/lowering.hpp"

namespace warpwalk::ptx {
namespace {

/// Four times the stack that CUDA gives a thread by default, since a saved register takes eight bytes here.
constexpr uint32_t kStackBytes = 4096;
constexpr uint32_t kFrameAlignment = 16;
constexpr uint64_t kMostLocalBytes = 512 * 1024;
/// Code may keep an address within shared memory in 32 bits. In that short form, each array has a range of 2^24.
constexpr uint32_t kShortRangeBits = 24;
constexpr size_t kMostSharedArrays = 254;

}  // namespace

const std::vector<uint32_t>& Lowering::wordsOf(Instance& instance, uint32_t declaration) {
  std::vector<uint32_t>& words = instance.storage[declaration].words;
  const Declaration& declared = instance.plan.function.declarations[declaration];
  const uint32_t wordBytes = declared.alignment >= 8 ? 8 : 4;
  while (words.size() * wordBytes < std::max<uint64_t>(declared.bytes, 1)) {
    words.push_back(builder_.newRegister(wordBytes));
  }
  return words;
}

void Lowering::loadFromWords(uint32_t result, const std::vector<uint32_t>& words, int64_t offset, PtxType type,
                             bool once) {
  const uint32_t wordBytes = builder_.bytesOf(words[0]);
  if (type.bytes > wordBytes || static_cast<uint64_t>(offset) / wordBytes >= words.size()) {
    unsupported("a packed parameter");
  }
  Operand value = Operand::ofRegister(words[offset / wordBytes]);
  if (type.bytes < wordBytes) {
    value = builder_.compute(fmt::format("bfe.{}{}", type.isSigned() ? 's' : 'u', 8 * wordBytes), wordBytes,
                             {value, Operand::ofInteger(8 * (offset % wordBytes)), Operand::ofInteger(8 * type.bytes)});
  }
  builder_.copy(result, value, type.isSigned());
  trackValue(result, value, once && builder_.bytesOf(result) == wordBytes);
}

void Lowering::storeToWords(const std::vector<uint32_t>& words, int64_t offset, Operand value, PtxType type) {
  const uint32_t wordBytes = builder_.bytesOf(words[0]);
  if (type.bytes > wordBytes || static_cast<uint64_t>(offset) / wordBytes >= words.size()) {
    unsupported("a packed parameter");
  }
  const uint32_t word = words[offset / wordBytes];
  trackValue(word, value, type.bytes == wordBytes);
  if (type.bytes == wordBytes) return builder_.copy(word, value);
  const uint32_t widened = builder_.newRegister(wordBytes);
  builder_.copy(widened, value);
  builder_.computeInto(word, fmt::format("bfi.b{}", 8 * wordBytes),
                       {Operand::ofRegister(widened), Operand::ofRegister(word),
                        Operand::ofInteger(8 * (offset % wordBytes)), Operand::ofInteger(8 * type.bytes)});
}

void Lowering::copyWords(const std::vector<uint32_t>& to, const std::vector<uint32_t>& from, bool once) {
  if (to.size() != from.size() || builder_.bytesOf(to[0]) != builder_.bytesOf(from[0])) {
    unsupported("a call whose arguments do not match the function");
  }
  for (size_t i = 0; i < to.size(); ++i) {
    builder_.copy(to[i], Operand::ofRegister(from[i]));
    trackValue(to[i], Operand::ofRegister(from[i]), once);
  }
}

uint64_t Lowering::allocateLocal(Array array, uint32_t alignment) {
  Program& program = builder_.program();
  array.space = Space::Local;
  array.offset = alignUp(localTop_, alignment);
  if (array.offset + array.bytes > kMostLocalBytes) {
    unsupported("more than CUDA's 512 KiB of local memory for a thread");
  }
  localTop_ = static_cast<uint32_t>(array.offset + array.bytes);
  program.localBytes = std::max(program.localBytes, alignUp(localTop_, kFrameAlignment));
  return baseOf(Space::Local, append(program.localArrays, std::move(array)));
}

Operand Lowering::growStack(uint32_t bytes) {
  if (stackPointer_ == kNone) {
    stackPointer_ = builder_.newRegister(8);
    // Above every frame so far, and below all later ones.
    localTop_ = builder_.program().localBytes;
    stackAddress_ = allocateLocal({.name = "the call stack", .bytes = kStackBytes, .hidden = true}, kFrameAlignment);
  }
  const Operand used = Operand::ofRegister(stackPointer_);
  const Operand address = builder_.compute("add.s64", 8, {used, Operand::ofInteger(stackAddress_)});
  pointees_[address.index()] = stackAddress_;
  builder_.computeInto(stackPointer_, "add.s64", {used, Operand::ofInteger(bytes)});
  const ProgramBuilder::Label fits = builder_.newLabel();
  builder_.jumpIf(builder_.compute("setp.le.u64", 1, {used, Operand::ofInteger(kStackBytes)}), fits);
  builder_.stop(SiteKind::Stalled, "stack");
  builder_.place(fits);
  return address;
}

void Lowering::shrinkStack(uint32_t bytes) {
  if (bytes == 0) return;
  builder_.computeInto(stackPointer_, "sub.s64", {Operand::ofRegister(stackPointer_), Operand::ofInteger(bytes)});
}

void Lowering::allocateLocals(Instance& instance) {
  const FunctionPlan& plan = instance.plan;
  const Function& function = plan.function;
  Program& program = builder_.program();
  for (uint32_t index = 0; index < function.declarations.size(); ++index) {
    const Declaration& declaration = function.declarations[index];
    Instance::Storage& storage = instance.storage[index];
    const auto position = std::ranges::find(function.parameters, index);
    const bool parameter = position != function.parameters.end();
    if (parameter && function.entry) {
      storage.address =
          Operand::ofInteger(baseOf(Space::Parameter, 0) + parameterOffsets_[position - function.parameters.begin()]);
      continue;
    }
    if (declaration.space != StateSpace::Local && !(parameter && plan.addressTaken[index])) continue;

    const auto bytes =
        static_cast<uint32_t>(std::min(alignUp(declaration.bytes, kFrameAlignment), 2 * kMostLocalBytes));
    if (plan.recursive) {
      storage.address = growStack(bytes);
      instance.stackBytes += bytes;
    } else {
      storage.address = Operand::ofInteger(allocateLocal(
          {.name = "the variables of " + plainName(function.name), .bytes = bytes, .hidden = true}, kFrameAlignment));
    }
    // A parameter whose address is taken moves from its registers to memory.
    const ProgramBuilder::Origin origin = builder_.origin();
    builder_.setOrigin({origin.line, origin.scope, true});
    for (uint32_t word = 0; parameter && word < wordsOf(instance, index).size(); ++word) {
      const uint32_t wordBytes = builder_.bytesOf(storage.words[word]);
      emitAccess({.op = Op::Store,
                  .mnemonic = fmt::format("st.b{}", 8 * wordBytes),
                  .inputs = {*storage.address, Operand::ofRegister(storage.words[word])},
                  .offset = word * wordBytes},
                 wordBytes);
    }
    builder_.setOrigin(origin);

    // Each variable in a frame gets a range of its own, so that an index beyond it is caught and names it.
    for (size_t i = 0; i < instance.variables.size() && !plan.recursive; ++i) {
      const DebugVariable& source = plan.debug->variables[i];
      if (instance.variables[i] == kNone || source.places.empty() || source.places[0].symbol != declaration.name) {
        continue;
      }
      if (source.places[0].offset + source.type.bytes() > bytes) continue;
      const uint64_t offset =
          program.localArrays[arrayIndexOf(storage.address->value)].offset + source.places[0].offset;
      program.variables[instance.variables[i]].frameOffset = static_cast<uint32_t>(offset);
      program.localArrays.push_back(
          {source.name, Space::Local, source.type.element, source.type.shape, source.type.bytes(), offset});
    }
  }
}

uint64_t Lowering::narrowToVariable(uint64_t address) {
  const std::vector<Array>& arrays = builder_.program().localArrays;
  const uint64_t frame = arrayIndexOf(address);
  if (spaceOf(address) != Space::Local || frame >= arrays.size()) return address;
  const uint64_t offset = arrays[frame].offset + offsetOf(address);
  // A frame's variables follow it in the list.
  for (uint32_t i = static_cast<uint32_t>(frame) + 1; i < arrays.size() && !arrays[i].hidden; ++i) {
    if (offset - arrays[i].offset < arrays[i].bytes) return baseOf(Space::Local, i) + (offset - arrays[i].offset);
  }
  return address;
}

uint64_t Lowering::sharedAddress(const Declaration& declaration) {
  // All extern __shared__ arrays are the same memory.
  const auto [known, added] = sharedAddresses_.try_emplace(declaration.external ? "" : declaration.name);
  if (!added) return known->second;
  Program& program = builder_.program();
  Array array = arrayOf(module_, declaration);
  array.dynamic = declaration.external;
  if (!array.dynamic) {
    if (declaration.bytes > uint64_t{1} << 24) {
      unsupported(fmt::format("the {} bytes of the shared array {}", declaration.bytes, array.name));
    }
    array.offset = alignUp(program.staticSharedBytes, declaration.alignment);
    program.staticSharedBytes = static_cast<uint32_t>(array.offset + array.bytes);
  }
  if (program.sharedArrays.size() == kMostSharedArrays) {
    unsupported(fmt::format("more than {} shared arrays", kMostSharedArrays));
  }
  return known->second = uint64_t{append(program.sharedArrays, std::move(array)) + 1} << kShortRangeBits;
}

Operand Lowering::convertSharedAddress(Operand address, bool toGeneric) {
  // The two forms differ by a constant, and by another for each array before this one.
  constexpr uint64_t kPerArray = (kRangesPerIndex << kRangeBits) - (uint64_t{1} << kShortRangeBits);
  constexpr uint64_t kBeforeFirst = baseOf(Space::Shared, 0) - (kRangesPerIndex << kRangeBits);
  const uint64_t centring =
      toGeneric ? uint64_t{1} << (kShortRangeBits - 1) : (uint64_t{1} << (kRangeBits - 1)) - kBeforeFirst;
  const uint32_t shift = toGeneric ? kShortRangeBits : kRangeBits + std::countr_zero(kRangesPerIndex);
  const uint64_t sign = toGeneric ? 1 : ~uint64_t{0};
  if (const auto known = constantOf(address)) {
    return Operand::ofInteger(*known + sign * (((*known + centring) >> shift) * kPerArray + kBeforeFirst));
  }
  const Operand wide = Operand::ofRegister(builder_.newRegister(8));
  builder_.copy(wide.index(), address);
  const Operand centred = builder_.compute("add.s64", 8, {wide, Operand::ofInteger(centring)});
  const Operand number = builder_.compute("shr.u64", 8, {centred, Operand::ofInteger(shift)});
  const Operand moved = builder_.compute("mad.lo.s64", 8, {number, Operand::ofInteger(sign * kPerArray), wide});
  return builder_.compute("add.s64", 8, {moved, Operand::ofInteger(sign * kBeforeFirst)});
}

Operand Lowering::spaceOfPointer(Operand pointer) {
  const Operand centred =
      builder_.compute("add.s64", 8, {pointer, Operand::ofInteger(uint64_t{1} << (kRangeBits - 1))});
  const Operand range = builder_.compute("shr.u64", 8, {centred, Operand::ofInteger(kRangeBits)});
  const Operand space = builder_.compute("and.b64", 8, {range, Operand::ofInteger(kRangesPerIndex - 1)});
  // Managed and pinned memory is global, wherever the host has it.
  const Operand onHost = builder_.compute("setp.lt.u64", 1, {range, Operand::ofInteger(kFirstRange)});
  return builder_.compute("selp.b64", 8, {Operand::ofInteger(static_cast<uint64_t>(Space::Global)), space, onHost});
}

void Lowering::noteAccessType(Operand address, Scalar type) {
  const auto pointee = pointeeOf(address);
  if (pointee && spaceOf(*pointee) == Space::Shared) sharedAccessTypes_[arrayIndexOf(*pointee)].insert(type);
}

void Lowering::finishSharedArrays() {
  Program& program = builder_.program();
  for (uint32_t index = 0; index < program.sharedArrays.size(); ++index) {
    Array& array = program.sharedArrays[index];
    // Templates declare shared memory as bytes or ints and cast it. It is shown as the one type that it is used as.
    const std::set<Scalar>& used = sharedAccessTypes_[index];
    const Scalar declared = array.element.fields[0].type;
    if (used.size() == 1 && array.element.isScalar() && isInteger(declared) && array.shape.size() <= 1) {
      const Scalar type = likelyDeclaredAs(*used.begin());
      if ((isFloat(type) || sizeOf(type) > sizeOf(declared)) && array.bytes % sizeOf(type) == 0) {
        array.element = ElementType::of(type);
        array.shape = {array.length()};
      }
    }
    if (!array.dynamic) continue;
    program.staticSharedBytes = alignUp(program.staticSharedBytes, kFrameAlignment);
    array.offset = program.staticSharedBytes;
  }
}

std::optional<uint64_t> Lowering::constantOf(Operand operand) const {
  if (operand.kind == Operand::Kind::Integer) return operand.value;
  const auto known = operand.isRegister() ? constants_.find(operand.index()) : constants_.end();
  return known != constants_.end() ? std::optional(known->second) : std::nullopt;
}

std::optional<uint64_t> Lowering::pointeeOf(Operand operand) const {
  if (operand.kind == Operand::Kind::Integer && rangeOf(operand.value) < (uint64_t{1} << 20)) return operand.value;
  const auto known = operand.isRegister() ? pointees_.find(operand.index()) : pointees_.end();
  return known != pointees_.end() ? std::optional(known->second) : std::nullopt;
}

bool Lowering::pointsToOwnMemory(Operand operand) const {
  const auto pointee = pointeeOf(operand);
  return pointee && isPrivate(spaceOf(*pointee));
}

void Lowering::trackValue(uint32_t result, Operand source, bool constant) {
  if (const auto pointee = pointeeOf(source)) pointees_[result] = *pointee;
  const auto value = constant ? constantOf(source) : std::nullopt;
  if (value) {
    constants_[result] = *value;
  } else {
    constants_.erase(result);
  }
}

}  // namespace warpwalk::ptx
