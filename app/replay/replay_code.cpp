#include "replay/replay_code.hpp"

#include <map>

namespace warpwalk::replay {
namespace {

/// Returns the C operator for a Compute instruction with this many inputs, or an empty string if there is none.
std::string signOf(const Mnemonic& mnemonic, size_t inputs) {
  static const std::map<std::string, std::string> kBinary{{"add", "+"}, {"sub", "-"},  {"mul", "*"},  {"div", "/"},
                                                          {"rem", "%"}, {"shl", "<<"}, {"shr", ">>"}, {"and", "&"},
                                                          {"or", "|"},  {"xor", "^"}};
  static const std::map<std::string, std::string> kTests{{"eq", "=="}, {"ne", "!="}, {"neu", "!="}, {"lt", "<"},
                                                         {"le", "<="}, {"gt", ">"},  {"ge", ">="}};

  const std::string& base = mnemonic.base();
  if (inputs == 1 && base == "neg") return "-";
  if (inputs == 1 && base == "not") return mnemonic.types()[0].kind == PtxType::Kind::Predicate ? "!" : "~";
  if (inputs == 2 && kBinary.contains(base) && !mnemonic.has("hi")) return kBinary.at(base);
  for (const auto& [test, sign] : kTests) {
    if (inputs == 2 && base == "setp" && mnemonic.has(test)) return sign;
  }
  return "";
}

Meaning meaningOf(const Instruction& instruction) {
  const Mnemonic mnemonic(instruction.mnemonic);
  if (mnemonic.types().empty()) return {mnemonic.base()};

  // Where a mnemonic has two types, as in `cvt.f32.s32`, the first is the result's and the last is the input's.
  PtxType result = mnemonic.types()[0];
  if (mnemonic.has("wide")) result.bytes *= 2;
  return {.base = mnemonic.base(),
          .sign = instruction.op == Op::Compute ? signOf(mnemonic, instruction.inputs.size()) : "",
          .inputType = mnemonic.types().back(),
          .resultType = mnemonic.base() == "setp" ? Scalar::Bool : result.scalar()};
}

}  // namespace

ReplayCode::ReplayCode(const Program& program) : decoded(program, cpu::Code::Use::Replay) {
  meanings.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) meanings.push_back(meaningOf(instruction));
}

}  // namespace warpwalk::replay
