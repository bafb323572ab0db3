#include <algorithm>

#include "base/error.hpp"
#include "ptx/lowering.hpp"
#include "trace/features.hpp"

namespace warpwalk::ptx {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Once lowered, the state space is in the address.
void takeStateSpace(Mnemonic& mnemonic) {
  mnemonic.takeOneOf({"global", "shared", "shared::cta", "local", "const", "param"});
}

bool isShared(const Statement& statement) { return statement.mnemonic.find(".shared") != std::string::npos; }

/// Returns a site that says how the access orders memory.
Site takeOrdering(Mnemonic& mnemonic) {
  mnemonic.take("weak");
  mnemonic.takeOneOf({"cta", "gpu", "sys"});
  const std::string_view ordering = mnemonic.takeOneOf({"volatile", "relaxed", "acquire", "release", "acq_rel"});
  return {.synchronising = !ordering.empty(),
          .onlyVolatile = ordering == "volatile",
          .releases = ordering == "release" || ordering == "acq_rel"};
}

void takeCacheHints(Mnemonic& mnemonic) {
  mnemonic.take("nc");
  mnemonic.takeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  mnemonic.takeOneOf(
      {"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  mnemonic.takeOneOf({"L2::64B", "L2::128B", "L2::256B"});
}

bool isWrittenOnce(const Instance& instance, const Statement& statement, size_t result) {
  const Term& written = statement.arguments[0].terms[result];
  return written.kind == Term::Kind::Register && instance.plan.soleDefinition(written.index()) != nullptr &&
         !statement.guard;
}

/// The compiler inlines `grid.sync()`, and also into the `sync()` of a group that may be any. What tells it is the trap
/// for a launch that is not cooperative, just before the code from sync.h.
bool guardsGridSync(const Module& module, const Function& function, const Statement& trap) {
  if (!trap.is("call") || CallParts(trap).callee.name != "__trap") return false;
  const auto isIn = [&](const Statement& statement, std::string_view header) {
    const auto file = module.syntax().files.find(statement.location.file);
    return file != module.syntax().files.end() && file->second == header;
  };
  const Statement* end = &trap + std::min<ptrdiff_t>(40, std::to_address(function.body.end()) - &trap);
  return isIn(trap, "<toolkit>/cooperative_groups.h") &&
         std::any_of(&trap, end, [&](const Statement& next) { return isIn(next, "<toolkit>/sync.h"); });
}

bool isMachineRegister(std::string_view name) {
  return isOneOf(name, {"%clock", "%clock64", "%globaltimer", "%smid", "%nsmid", "%warpid", "%nwarpid"});
}

}  // namespace

uint32_t Lowering::registerOf(Instance& instance, uint32_t sourceRegister) {
  uint32_t& index = instance.registers[sourceRegister];
  if (index == kNone) index = builder_.newRegister(instance.plan.function.registers[sourceRegister].bytes);
  return index;
}

Operand Lowering::operandOf(Instance& instance, const Term& term) {
  switch (term.kind) {
    case Term::Kind::Register: {
      const Operand operand = Operand::ofRegister(registerOf(instance, term.index()));
      return term.negated ? builder_.compute("not.pred", 1, {operand}) : operand;
    }
    case Term::Kind::Integer: return Operand::ofInteger(term.value);
    case Term::Kind::Float32: return {Operand::Kind::Float32, term.value};
    case Term::Kind::Float64: return {Operand::Kind::Float64, term.value};
    case Term::Kind::Declared:
      if (const auto address = instance.storage[term.index()].address) return *address;
      unsupported("taking the address of a call's parameter");
    default: break;
  }
  for (uint32_t builtin = 0; builtin < kBuiltinCount; ++builtin) {
    if (term.name == ptxNameOf(static_cast<Builtin>(builtin))) return {Operand::Kind::Builtin, builtin};
  }
  if (term.name == "WARP_SZ") return Operand::ofInteger(kWarpSize);
  // The driver sets these for a cooperative launch, which warpwalk never makes.
  if (term.name.starts_with("%envreg")) return Operand::ofInteger(0);
  if (const auto address = module_.addressOf(term.name)) return Operand::ofInteger(*address);
  for (const Declaration& declaration : module_.syntax().variables) {
    if (declaration.name == term.name) return Operand::ofInteger(sharedAddress(declaration));
  }
  unsupported(fmt::format("the PTX operand {}", term.name));
}

Operand Lowering::addressOf(Instance& instance, const Statement& statement, size_t argument) {
  if (argument >= statement.arguments.size() || !statement.arguments[argument].address) unsupported(statement);
  const Operand address = operandOf(instance, statement.arguments[argument].terms[0]);
  if (isShared(statement)) return convertSharedAddress(address, true);
  if (address.isRegister() && builder_.bytesOf(address.index()) != 8) {
    unsupported(fmt::format("a 32-bit address in the PTX instruction {}", statement.mnemonic));
  }
  return address;
}

Instruction Lowering::translate(Instance& instance, const Statement& statement, Op op, bool hasResults) {
  Instruction instruction{.op = op, .mnemonic = statement.mnemonic};
  const std::vector<PtxType> types = Mnemonic(statement.mnemonic).types();
  const PtxType type = types.empty() ? PtxType{} : types.back();
  for (const Argument& argument : statement.arguments) {
    if (argument.address) continue;
    const bool isResult = hasResults && &argument == statement.arguments.data();
    for (const Term& term : argument.terms) {
      if (isResult) {
        const uint32_t parts = statement.is("mov") ? size32(argument.terms) : 1;
        const uint32_t sinkBytes = statement.is("setp") ? 1 : std::max(type.bytes / parts, 2U);
        if (term.kind != Term::Kind::Register && term.kind != Term::Kind::Sink) unsupported(statement);
        instruction.results.push_back(term.kind == Term::Kind::Sink ? builder_.newRegister(sinkBytes)
                                                                    : registerOf(instance, term.index()));
        continue;
      }
      Operand input = operandOf(instance, term);
      if (input.kind == Operand::Kind::Integer) {
        // A vote's mask and a barrier's number are numbers, whatever the instruction's type.
        const bool predicate = type.kind == PtxType::Kind::Predicate && op == Op::Compute;
        input.value = predicate ? uint64_t{input.value != 0} : input.value + argument.offset;
      } else if (input.kind == Operand::Kind::Float64 && type.scalar() == Scalar::F32) {
        input = {Operand::Kind::Float32, Value::of(Scalar::F32, std::bit_cast<double>(input.value)).bits};
      }
      instruction.inputs.push_back(input);
    }
  }
  return instruction;
}

void Lowering::lowerInstruction(Instance& instance, const Statement& statement) {
  const Mnemonic mnemonic(statement.mnemonic);
  const std::string& base = mnemonic.base();
  if (!missingFeatureOf(statement.mnemonic).empty()) unsupported(statement);
  if (base == "vote" && !mnemonic.has("sync")) {
    unsupported("votes without a mask, which CUDA has replaced by __all_sync, __any_sync and __ballot_sync");
  }
  if (isOneOf(base, {"ld", "ldu", "st"})) return lowerAccess(instance, statement);
  if (isOneOf(base, {"atom", "red"})) return lowerAtomic(instance, statement);
  if (isOneOf(base, {"bar", "barrier"}) && !mnemonic.has("warp")) return lowerBarrier(instance, statement);
  if (guardsGridSync(module_, instance.plan.function, statement)) {
    return builder_.refuse(unsupportedText("", "grid_group::sync"));
  }
  if (base == "call") return lowerCall(instance, statement);
  if (base == "exit") return builder_.stop(SiteKind::Exit);
  if (base == "trap") return builder_.stop(SiteKind::Trap);
  // The ISA defines these as hints: a prefetch has no visible effect, and a sleep may last no time at all.
  if (isOneOf(base, {"prefetch", "prefetchu", "nanosleep"})) return;
  if (isOneOf(base, {"membar", "fence"})) {
    Mnemonic rest = mnemonic;
    rest.takeOneOf({"sc", "acq_rel"});
    if (rest.takeOneOf({"cta", "gl", "gpu", "sys"}).empty() || !rest.allTaken()) unsupported(statement);
    return builder_.emit({.op = Op::Fence, .mnemonic = statement.mnemonic},
                         {.kind = SiteKind::Fence, .text = statement.mnemonic});
  }
  if (isOneOf(base, {"bar", "shfl", "vote", "match", "redux", "activemask"})) {
    Instruction collective = translate(instance, statement, Op::Collective, base != "bar");
    const uint32_t columns = 1 + size32(collective.results);
    return builder_.emit(std::move(collective),
                         {.kind = SiteKind::Collective, .columns = columns, .text = statement.mnemonic});
  }
  lowerCompute(instance, statement);
}

void Lowering::lowerCompute(Instance& instance, const Statement& statement) {
  const std::vector<Argument>& arguments = statement.arguments;
  if (arguments.size() < 2 || arguments[1].terms.empty() || std::ranges::any_of(arguments, &Argument::address)) {
    unsupported(statement);
  }
  const Term& source = arguments[1].terms[0];
  if (statement.is("mov") && isMachineRegister(source.name)) {
    return builder_.emit({.op = Op::ReadMachine,
                          .mnemonic = source.name,
                          .results = {operandOf(instance, arguments[0].terms.at(0)).index()}},
                         {.kind = SiteKind::Opaque, .columns = 1});
  }
  Instruction instruction = translate(instance, statement, Op::Compute, true);
  const uint32_t result = instruction.results.at(0);
  Mnemonic mnemonic(statement.mnemonic);
  if (statement.is("isspacep")) {
    const Space space = mnemonic.has("global")  ? Space::Global
                        : mnemonic.has("const") ? Space::Constant
                        : mnemonic.has("local") ? Space::Local
                        : mnemonic.has("param") ? Space::Parameter
                                                : Space::Shared;
    return builder_.computeInto(
        result, "setp.eq.u64",
        {spaceOfPointer(instruction.inputs[0]), Operand::ofInteger(static_cast<uint64_t>(space))});
  }
  // An address in any other space is already a generic one.
  if (statement.is("cvta") && isShared(statement)) {
    instruction.inputs[0] = convertSharedAddress(instruction.inputs[0], !mnemonic.has("to"));
  }
  if (statement.is("cvta") && builder_.bytesOf(result) != 8) unsupported(statement);
  if (statement.is("cvta")) instruction.mnemonic = "mov.b64";

  const bool once = isWrittenOnce(instance, statement, 0);
  const bool fromFrame =
      source.kind == Term::Kind::Register && instance.plan.function.registers[source.index()].name.starts_with("%SP");
  if (const auto frame = constantOf(instruction.inputs[0]); frame && fromFrame && statement.is("add")) {
    if (const auto offset = constantOf(instruction.inputs.at(1))) {
      instruction.mnemonic = "mov.b64";
      instruction.inputs = {Operand::ofInteger(narrowToVariable(*frame + *offset))};
    }
  }
  const bool copies =
      instruction.mnemonic.starts_with("mov") && instruction.inputs.size() == 1 && instruction.results.size() == 1;
  const bool widens = statement.mnemonic == "cvt.u64.u32" && constantOf(instruction.inputs[0]) <= UINT32_MAX;
  if (copies || widens || statement.is("add") || statement.is("or")) {
    trackValue(result, instruction.inputs[0], (copies || widens) && once);
  }

  if (mnemonic.has("approx") || mnemonic.has("full")) {
    return builder_.emit(std::move(instruction), {.kind = SiteKind::Opaque, .columns = 1});
  }
  builder_.emit(std::move(instruction));
}

void Lowering::lowerAccess(Instance& instance, const Statement& statement) {
  const bool stores = statement.is("st");
  Mnemonic mnemonic(statement.mnemonic);
  takeStateSpace(mnemonic);
  takeCacheHints(mnemonic);
  Site ordering = takeOrdering(mnemonic);
  const std::string_view vector = mnemonic.takeOneOf({"v2", "v4"});
  if (!mnemonic.allTaken() || mnemonic.types().size() != 1 || statement.arguments.size() != 2) unsupported(statement);
  const PtxType type = mnemonic.types()[0];
  const uint32_t count = vector.empty() ? 1 : vector == "v2" ? 2 : 4;

  Instruction access = translate(instance, statement, stores ? Op::Store : Op::Load, !stores);
  if ((stores ? access.inputs.size() : access.results.size()) != count) unsupported(statement);
  access.mnemonic = fmt::format("{}{}{}.{}", stores ? "st" : "ld", vector.empty() ? "" : ".", vector, type.name());
  const Argument& place = statement.arguments[stores ? 0 : 1];
  access.offset = place.offset;

  const Term& base = place.terms.at(0);
  if (base.kind == Term::Kind::Declared && !instance.storage[base.index()].address) {
    const std::vector<uint32_t>& words = wordsOf(instance, base.index());
    for (uint32_t i = 0; i < count; ++i) {
      const int64_t offset = place.offset + int64_t{i} * type.bytes;
      if (stores) {
        storeToWords(words, offset, access.inputs[i], type);
      } else {
        loadFromWords(access.results[i], words, offset, type, isWrittenOnce(instance, statement, i));
      }
    }
    return;
  }
  access.inputs.insert(access.inputs.begin(), addressOf(instance, statement, stores ? 0 : 1));
  emitAccess(std::move(access), type.bytes * count, std::move(ordering));
}

void Lowering::emitAccess(Instruction access, uint32_t bytes, Site site) {
  const Program& program = builder_.program();
  const bool stores = access.op == Op::Store;
  const bool own = pointsToOwnMemory(access.inputs[0]);
  if (own && stores && !builder_.origin().library) access.completesSite = builder_.noteAssignment();

  if (const auto base = constantOf(access.inputs[0]); base && own) {
    const uint64_t address = *base + access.offset;
    const bool local = spaceOf(address) == Space::Local;
    const Array* array = local && arrayIndexOf(address) < program.localArrays.size()
                             ? &program.localArrays[arrayIndexOf(address)]
                             : nullptr;
    const Placement placement =
        array != nullptr ? Placement{array->offset, array->bytes} : Placement{0, local ? 0 : program.parameterBytes};
    if (isAllowed(address, bytes, stores ? AccessKind::Write : AccessKind::Read, placement)) {
      access.op = stores ? Op::StoreFrame : local ? Op::LoadFrame : Op::LoadParameter;
      access.inputs[0] = Operand::ofInteger(0);
      if (!local) access.inputs.clear();
      access.offset = static_cast<int64_t>(placement.offset) + offsetOf(address);
      return builder_.emit(std::move(access));
    }
  }
  site.kind = stores ? SiteKind::Store : SiteKind::Load;
  site.columns = 1 + divideRoundingUp(bytes, 8);
  site.bytes = bytes;
  site.type = Mnemonic(access.mnemonic).types().back().scalar();
  noteAccessType(access.inputs[0], site.type);
  own ? builder_.emitQuiet(std::move(access), std::move(site)) : builder_.emit(std::move(access), std::move(site));
}

void Lowering::lowerAtomic(Instance& instance, const Statement& statement) {
  const bool returns = statement.is("atom");
  Mnemonic mnemonic(statement.mnemonic);
  takeStateSpace(mnemonic);
  const bool releases = takeOrdering(mnemonic).releases;
  const bool keepsDenormals = mnemonic.take("noftz");
  const std::string_view operation =
      mnemonic.takeOneOf({"add", "and", "or", "xor", "cas", "exch", "inc", "dec", "min", "max"});
  if (operation.empty() || !mnemonic.allTaken() || mnemonic.types().size() != 1) unsupported(statement);
  const PtxType type = mnemonic.types()[0];

  Instruction atomic = translate(instance, statement, Op::Atomic, returns);
  if (atomic.inputs.size() != (operation == "cas" ? 2U : 1U)) unsupported(statement);
  atomic.mnemonic = fmt::format("atom.{}{}.{}", operation, keepsDenormals ? ".noftz" : "", type.name());
  if (!returns) atomic.results = {builder_.newRegister(type.bytes)};
  atomic.inputs.insert(atomic.inputs.begin(), addressOf(instance, statement, returns ? 1 : 0));
  atomic.offset = statement.arguments[returns ? 1 : 0].offset;
  builder_.emit(std::move(atomic), {.kind = SiteKind::Atomic,
                                    .columns = 4,
                                    .bytes = type.bytes,
                                    .type = type.scalar(),
                                    .synchronising = true,
                                    .releases = releases,
                                    .text = std::string(operation)});
}

void Lowering::lowerBarrier(Instance& instance, const Statement& statement) {
  Mnemonic mnemonic(statement.mnemonic);
  mnemonic.take("cta");
  mnemonic.take("aligned");
  const bool reduces = mnemonic.take("red");
  const std::string_view operation = reduces ? mnemonic.takeOneOf({"popc", "and", "or"}) : mnemonic.takeOneOf({"sync"});
  if (operation.empty() || !mnemonic.allTaken()) unsupported(statement);
  Instruction barrier = translate(instance, statement, Op::Barrier, reduces);
  if (barrier.inputs.size() != (reduces ? 2U : 1U)) {
    unsupported(fmt::format("a barrier for part of a block (the PTX instruction {})", statement.mnemonic));
  }
  // Without .aligned, the hardware counts threads even when a warp arrives in parts.
  barrier.mnemonic =
      reduces ? fmt::format("barrier.red.{}.{}", operation, operation == "popc" ? "u32" : "pred") : "barrier.sync";
  builder_.emit(std::move(barrier), {.kind = SiteKind::Barrier, .columns = reduces ? 1U : 0U});
}

}  // namespace warpwalk::ptx
