// printf and its strings. Each thread logs its arguments one by one, and the text is put together from the events.
#include <algorithm>

#include "base/error.hpp"
#include "ptx/lowering.hpp"
#include "trace/print_format.hpp"

namespace warpwalk::ptx {
namespace {

constexpr const char* kOtherFormat = "printf with a format that is not a string literal";

std::string stringIn(const ModuleVariable& variable, uint64_t address) {
  const Bytes& bytes = variable.initial;
  const auto first = bytes.begin() + std::clamp<int64_t>(offsetOf(address), 0, std::ssize(bytes));
  return {first, std::find(first, bytes.end(), 0)};
}

/// The addresses of the literals in this function and its callers.
std::set<uint64_t> literalsAround(const Module& module, const Instance& instance) {
  std::set<uint64_t> addresses;
  for (const Instance* active = &instance; active != nullptr; active = active->caller) {
    for (const Statement& statement : active->plan.function.body) {
      const bool moves = statement.is("mov") && statement.arguments.size() == 2;
      const std::string name = moves ? statement.arguments[1].terms.at(0).name : "";
      if (name.starts_with("$str")) addresses.insert(module.addressOf(name).value());
    }
  }
  return addresses;
}

}  // namespace

std::string Lowering::constantString(Instance& instance, const Term& argument) {
  const uint64_t address = constantOf(Operand::ofRegister(wordsOf(instance, argument.index())[0])).value_or(0);
  const ModuleVariable* variable = module_.variableAt(address);
  return variable != nullptr ? stringIn(*variable, address) : "";
}

void Lowering::lowerPrint(Instance& instance, const CallParts& call) {
  const Operand format = Operand::ofRegister(wordsOf(instance, call.arguments.at(0).index())[0]);
  if (module_.variableAt(constantOf(format).value_or(0)) != nullptr) {
    return printWithFormat(instance, call, constantString(instance, call.arguments[0]));
  }
  // As in `printf(last ? "%d\n" : "%d, ", x)`.
  const std::set<uint64_t> literals = literalsAround(module_, instance);
  if (literals.empty()) unsupported(kOtherFormat);
  const ProgramBuilder::Label done = builder_.newLabel();
  for (const uint64_t literal : literals) {
    const ProgramBuilder::Label next = builder_.newLabel();
    builder_.jumpIf(builder_.compute("setp.ne.u64", 1, {format, Operand::ofInteger(literal)}), next);
    printWithFormat(instance, call, stringIn(*module_.variableAt(literal), literal));
    builder_.jump(done);
    builder_.place(next);
  }
  builder_.refuse(kOtherFormat);
  builder_.place(done);
}

/// Letter by letter, since the kernel may change the string afterwards.
void Lowering::logString(Operand pointer) {
  const ProgramBuilder::Origin origin = builder_.origin();
  builder_.setOrigin({origin.line, origin.scope, true});
  const ProgramBuilder::Label next = builder_.newLabel();
  const ProgramBuilder::Label done = builder_.newLabel();
  const uint32_t place = builder_.newRegister(8);
  const uint32_t letter = builder_.newRegister(2);
  builder_.jumpIf(builder_.compute("setp.eq.u64", 1, {pointer, Operand::ofInteger(0)}), done);
  builder_.copy(place, pointer);
  builder_.beginLoop(true);
  builder_.place(next);
  builder_.emitQuiet({.op = Op::Load, .mnemonic = "ld.u8", .results = {letter}, .inputs = {Operand::ofRegister(place)}},
                     {.kind = SiteKind::Load, .columns = 2, .bytes = 1});
  builder_.jumpIf(builder_.compute("setp.eq.u16", 1, {Operand::ofRegister(letter), Operand::ofInteger(0)}), done);
  builder_.emit({.op = Op::Mark, .inputs = {Operand::ofRegister(letter)}},
                {.kind = SiteKind::PrintArgument, .columns = 1, .text = std::string(kPrintedLetter)});
  builder_.computeInto(place, "add.s64", {Operand::ofRegister(place), Operand::ofInteger(1)});
  builder_.endLoop(next);
  builder_.place(done);
  builder_.setOrigin(origin);
}

void Lowering::printWithFormat(Instance& instance, const CallParts& call, const std::string& format) {
  const Operand packed = Operand::ofRegister(wordsOf(instance, call.arguments.at(1).index())[0]);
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
                  .inputs = {packed},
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
    builder_.copy(wordsOf(instance, result.index())[0], Operand::ofInteger(count));
  }
}

}  // namespace warpwalk::ptx
