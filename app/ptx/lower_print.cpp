// printf and its strings. Each thread logs its arguments one by one, and the text is put together from the events.
#include <algorithm>

#include "base/error.hpp"
#include "ptx/lowering.hpp"
#include "trace/print_format.hpp"

namespace warpwalk::ptx {
namespace {

constexpr const char* kNonLiteralFormat = "printf with a format that is not a string literal";

/// Returns the C string at this address in a variable's initial contents.
std::string stringIn(const ModuleVariable& variable, uint64_t address) {
  const Bytes& bytes = variable.initial;
  const auto first = bytes.begin() + std::clamp<int64_t>(offsetOf(address), 0, std::ssize(bytes));
  return {first, std::find(first, bytes.end(), 0)};
}

/// Returns the addresses of the string literals that this function and its callers mention.
std::set<uint64_t> stringLiteralsInScope(const Module& module, const Instance& instance) {
  std::set<uint64_t> addresses;
  for (const Instance* active = &instance; active != nullptr; active = active->caller) {
    for (const Statement& statement : active->plan.function.body) {
      if (!statement.is("mov") || statement.arguments.size() != 2) continue;
      const std::string& name = statement.arguments[1].terms.at(0).name;
      if (name.starts_with("$str")) addresses.insert(module.addressOf(name).value());
    }
  }
  return addresses;
}

}  // namespace

std::string Lowering::constantString(Instance& instance, const Term& argument) {
  const uint64_t address = constantOf(firstWordOf(instance, argument)).value_or(0);
  const ModuleVariable* variable = module_.variableAt(address);
  return variable != nullptr ? stringIn(*variable, address) : "";
}

void Lowering::lowerPrint(Instance& instance, const CallParts& call) {
  const Operand format = firstWordOf(instance, call.arguments.at(0));
  if (module_.variableAt(constantOf(format).value_or(0)) != nullptr) {
    return printWithFormat(instance, call, constantString(instance, call.arguments[0]));
  }

  // The format is chosen at run time, as in `printf(last ? "%d\n" : "%d, ", x)`. Compare it with each literal in turn.
  const std::set<uint64_t> literals = stringLiteralsInScope(module_, instance);
  if (literals.empty()) unsupported(kNonLiteralFormat);
  const ProgramBuilder::Label done = builder_.newLabel();
  for (const uint64_t literal : literals) {
    const ProgramBuilder::Label next = builder_.newLabel();
    builder_.compareAndJump("setp.ne.u64", format, literal, next);
    printWithFormat(instance, call, stringIn(*module_.variableAt(literal), literal));
    builder_.jump(done);
    builder_.place(next);
  }
  builder_.refuse(kNonLiteralFormat);
  builder_.place(done);
}

void Lowering::logString(Operand pointer) {
  const ProgramBuilder::Origin origin = builder_.origin();
  builder_.setOrigin(origin.asLibrary());
  const ProgramBuilder::Label next = builder_.newLabel();
  const ProgramBuilder::Label done = builder_.newLabel();
  const uint32_t cursor = builder_.newRegister(8);
  const uint32_t letter = builder_.newRegister(2);

  // A null pointer has no letters.
  builder_.compareAndJump("setp.eq.u64", pointer, 0, done);
  builder_.copy(cursor, pointer);

  // Log each letter up to the terminating zero.
  builder_.beginLoop(/*library=*/true);
  builder_.place(next);
  builder_.emitQuiet(
      {.op = Op::Load, .mnemonic = "ld.u8", .results = {letter}, .inputs = {Operand::ofRegister(cursor)}},
      {.kind = SiteKind::Load, .columns = 2, .bytes = 1});
  builder_.compareAndJump("setp.eq.u16", Operand::ofRegister(letter), 0, done);
  builder_.emit({.op = Op::Mark, .inputs = {Operand::ofRegister(letter)}},
                {.kind = SiteKind::PrintArgument, .columns = 1, .text = std::string(kPrintedLetter)});
  builder_.computeInto(cursor, "add.s64", {Operand::ofRegister(cursor), Operand::ofInteger(1)});
  builder_.endLoop(next);

  builder_.place(done);
  builder_.setOrigin(origin);
}

void Lowering::printWithFormat(Instance& instance, const CallParts& call, const std::string& format) {
  // The caller has packed the arguments into a buffer, each aligned to its own size.
  const Operand argumentBuffer = firstWordOf(instance, call.arguments.at(1));
  uint32_t offset = 0;
  uint32_t count = 0;
  for (const FormatPiece& piece : parsePrintFormat(format)) {
    for (const Scalar type : piece.arguments) {
      const uint32_t bytes = sizeOf(type);
      const uint32_t value = builder_.newRegister(bytes);
      offset = alignUp(offset, bytes);
      emitAccess({.op = Op::Load,
                  .mnemonic = fmt::format("ld.b{}", 8 * bytes),
                  .results = {value},
                  .inputs = {argumentBuffer},
                  .offset = offset},
                 bytes);
      if (type == Scalar::Pointer && piece.text.back() == 's') logString(Operand::ofRegister(value));
      builder_.emit({.op = Op::Mark, .inputs = {Operand::ofRegister(value)}},
                    {.kind = SiteKind::PrintArgument, .columns = 1});
      offset += bytes;
      ++count;
    }
  }
  builder_.mark(SiteKind::Print, format);

  // The device's printf returns the number of arguments.
  for (const Term& result : call.results) {
    builder_.copy(firstWordOf(instance, result).index(), Operand::ofInteger(count));
  }
}

}  // namespace warpwalk::ptx
