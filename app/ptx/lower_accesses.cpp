// Loads, stores and atomics.
#include "base/error.hpp"
#include "ptx/lowering.hpp"

namespace warpwalk::ptx {
namespace {

/// Drops the state space from a mnemonic. Once an access is lowered, its address says which space it goes to.
void takeStateSpace(Mnemonic& mnemonic) {
  mnemonic.takeOneOf({"global", "shared", "shared::cta", "local", "const", "param"});
}

/// Takes the modifiers for memory order and scope, and returns a site that says how the access orders memory.
Site takeOrdering(Mnemonic& mnemonic) {
  mnemonic.take("weak");
  MemoryScope scope = MemoryScope::Device;
  if (mnemonic.take("cta")) {
    scope = MemoryScope::Block;
  } else if (mnemonic.takeOneOf({"gpu", "sys"}) == "sys") {
    scope = MemoryScope::System;
  }

  const std::string_view ordering = mnemonic.takeOneOf({"volatile", "relaxed", "acquire", "release", "acq_rel"});
  return {.synchronising = !ordering.empty(),
          .onlyVolatile = ordering == "volatile",
          .releases = ordering == "release" || ordering == "acq_rel",
          .acquires = ordering == "acquire" || ordering == "acq_rel",
          .atomicScope = scope};
}

/// Drops the cache operators and hints, which do not change what an access does.
void takeCacheHints(Mnemonic& mnemonic) {
  mnemonic.take("nc");
  mnemonic.takeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  mnemonic.takeOneOf(
      {"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  mnemonic.takeOneOf({"L2::64B", "L2::128B", "L2::256B"});
}

/// Takes `.v2` or `.v4`, and returns how many values the access moves.
uint32_t takeVectorLength(Mnemonic& mnemonic) {
  if (mnemonic.take("v2")) return 2;
  return mnemonic.take("v4") ? 4 : 1;
}

}  // namespace

Operand Lowering::addressOf(Instance& instance, const Statement& statement, size_t argument) {
  if (argument >= statement.arguments.size() || !statement.arguments[argument].address) unsupported(statement);
  const Operand address = operandOf(instance, statement.arguments[argument].terms[0]);
  if (statement.namesSharedSpace()) return convertSharedAddress(address, AddressForm::Generic);
  if (address.isRegister() && builder_.bytesOf(address.index()) != 8) {
    unsupported(fmt::format("a 32-bit address in the PTX instruction {}", statement.mnemonic));
  }
  return address;
}

void Lowering::lowerAccess(Instance& instance, const Statement& statement) {
  // Take every modifier that is understood, and refuse the instruction if another is left.
  Mnemonic mnemonic(statement.mnemonic);
  const bool readOnly = mnemonic.has("nc") || mnemonic.has("const");
  takeStateSpace(mnemonic);
  takeCacheHints(mnemonic);
  Site ordering = takeOrdering(mnemonic);
  const uint32_t count = takeVectorLength(mnemonic);
  if (!mnemonic.allTaken() || mnemonic.types().size() != 1 || statement.arguments.size() != 2) unsupported(statement);
  const PtxType type = mnemonic.types()[0];

  // The lowered mnemonic keeps only the vector length and the type.
  const bool stores = statement.is("st");
  Instruction access = stores ? translate(instance, statement, Op::Store, FirstOperand::Input)
                              : translate(instance, statement, Op::Load, FirstOperand::Result);
  if ((stores ? access.inputs.size() : access.results.size()) != count) unsupported(statement);
  const std::string vector = count == 1 ? "" : fmt::format(".v{}", count);
  access.mnemonic = fmt::format("{}{}.{}", stores ? "st" : "ld", vector, type.name());
  access.readOnly = readOnly;
  const size_t addressArgument = stores ? 0 : 1;
  access.offset = statement.arguments[addressArgument].offset;

  // An access to a parameter that is kept in registers becomes a move for each value.
  const Term& base = statement.arguments[addressArgument].terms.at(0);
  if (base.kind == Term::Kind::Declared && !instance.storage[base.index()].address) {
    const std::vector<uint32_t>& words = wordsOf(instance, base.index());
    for (uint32_t i = 0; i < count; ++i) {
      const int64_t offset = access.offset + int64_t{i} * type.bytes;
      if (stores) {
        storeToWords(words, offset, access.inputs[i], type);
      } else {
        loadFromWords(access.results[i], words, offset, type, howOftenWritten(instance, statement, i));
      }
    }
    return;
  }

  access.inputs.insert(access.inputs.begin(), addressOf(instance, statement, addressArgument));
  attributeToSubscript(instance, access);
  emitAccess(std::move(access), type.bytes * count, std::move(ordering));
}

bool Lowering::tryMakeUnchecked(Instruction& access, uint32_t bytes) {
  const auto base = constantOf(access.inputs[0]);
  if (!base) return false;
  const uint64_t address = *base + access.offset;

  // The address is in a local array or in the kernel's arguments. An empty placement allows no access.
  const Program& program = builder_.program();
  const bool local = spaceOf(address) == Space::Local;
  Placement placement;
  if (!local) {
    placement.size = program.parameterBytes;
  } else if (arrayIndexOf(address) < program.localArrays.size()) {
    const Array& array = program.localArrays[arrayIndexOf(address)];
    placement = {array.offset, array.bytes};
  }
  const bool stores = access.op == Op::Store;
  if (!isAllowed(address, bytes, stores ? AccessKind::Write : AccessKind::Read, placement)) return false;

  // The whole address goes into the offset.
  access.offset = static_cast<int64_t>(placement.offset) + offsetOf(address);
  access.op = local ? Op::LoadFrame : Op::LoadParameter;
  if (stores) access.op = Op::StoreFrame;
  if (local) {
    access.inputs[0] = Operand::ofInteger(0);
  } else {
    access.inputs.clear();
  }
  return true;
}

void Lowering::emitAccess(Instruction access, uint32_t bytes, Site site) {
  // The thread's own memory holds its variables, so a store there by the user's code is an assignment.
  const bool stores = access.op == Op::Store;
  const bool ownMemory = pointsToOwnMemory(access.inputs[0]);
  if (ownMemory && stores && !builder_.origin().library) access.completesSite = builder_.noteAssignment();
  if (ownMemory && tryMakeUnchecked(access, bytes)) return builder_.emit(std::move(access));

  // Each lane logs its address, and then its bytes in words of 64 bits.
  site.kind = stores ? SiteKind::Store : SiteKind::Load;
  site.columns = kValueColumn + divideRoundingUp(bytes, 8);
  site.bytes = bytes;
  site.type = Mnemonic(access.mnemonic).types().back().scalar();
  noteAccessType(access.inputs[0], site.type);
  if (ownMemory) {
    builder_.emitQuiet(std::move(access), std::move(site));
  } else {
    builder_.emit(std::move(access), std::move(site));
  }
}

void Lowering::lowerAtomic(Instance& instance, const Statement& statement) {
  // Take every modifier that is understood, and refuse the instruction if another is left.
  Mnemonic mnemonic(statement.mnemonic);
  takeStateSpace(mnemonic);
  const Site ordering = takeOrdering(mnemonic);
  const bool keepsSubnormals = mnemonic.take("noftz");
  const std::string_view operation =
      mnemonic.takeOneOf({"add", "and", "or", "xor", "cas", "exch", "inc", "dec", "min", "max"});
  if (operation.empty() || !mnemonic.allTaken() || mnemonic.types().size() != 1) unsupported(statement);
  const PtxType type = mnemonic.types()[0];

  // A `red` is an `atom` without a result. It gets one here, because the old value is logged.
  const bool hasResult = statement.is("atom");
  Instruction atomic =
      translate(instance, statement, Op::Atomic, hasResult ? FirstOperand::Result : FirstOperand::Input);
  if (atomic.inputs.size() != (operation == "cas" ? 2U : 1U)) unsupported(statement);
  atomic.mnemonic = fmt::format("atom.{}{}.{}", operation, keepsSubnormals ? ".noftz" : "", type.name());
  if (!hasResult) atomic.results = {builder_.newRegister(type.bytes)};

  const size_t addressArgument = hasResult ? 1 : 0;
  atomic.inputs.insert(atomic.inputs.begin(), addressOf(instance, statement, addressArgument));
  atomic.offset = statement.arguments[addressArgument].offset;
  builder_.emit(std::move(atomic), {.kind = SiteKind::Atomic,
                                    .columns = kAtomicResultColumn + 1,
                                    .bytes = type.bytes,
                                    .type = type.scalar(),
                                    .synchronising = true,
                                    .releases = ordering.releases,
                                    .acquires = ordering.acquires,
                                    .atomicScope = ordering.atomicScope,
                                    .text = std::string(operation)});
}

}  // namespace warpwalk::ptx
