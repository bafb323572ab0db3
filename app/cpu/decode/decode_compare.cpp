// Comparisons, and tests for the class of a floating-point number.
#include <cmath>

#include "cpu/decode/decode.hpp"

namespace warpwalk::cpu {
namespace {

/// Returns the handler of an ordered comparison, which is false if either input is NaN.
template <class T>
Handler orderedHandler(std::string_view test) {
  if (test == "eq") return lanewise([](T a, T b) { return a == b; });
  if (test == "ne") return lanewise([](T a, T b) { return a < b || a > b; });
  if (test == "lt" || test == "lo") return lanewise([](T a, T b) { return a < b; });
  if (test == "le" || test == "ls") return lanewise([](T a, T b) { return a <= b; });
  if (test == "gt" || test == "hi") return lanewise([](T a, T b) { return a > b; });
  if (test == "ge" || test == "hs") return lanewise([](T a, T b) { return a >= b; });
  if (test == "num") return lanewise([](T a, T b) { return a <= b || a > b; });
  return nullptr;
}

Handler negationHandler() {
  return lanewise([](bool a) { return !a; });
}

/// An unordered comparison is true if either input is NaN, so it is the negation of an ordered one. Returns that
/// ordered comparison, or an empty string if this one is already ordered.
std::string_view oppositeOf(std::string_view unordered) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kOpposites{
      {{"equ", "ne"}, {"neu", "eq"}, {"ltu", "ge"}, {"leu", "gt"}, {"gtu", "le"}, {"geu", "lt"}, {"nan", "num"}}};
  for (const auto& [test, opposite] : kOpposites) {
    if (test == unordered) return opposite;
  }
  return {};
}

/// Returns the handler that combines two predicates by "and", "or" or "xor".
Handler booleanHandler(std::string_view logic) {
  if (logic == "and") return lanewise([](bool a, bool b) { return a && b; });
  if (logic == "or") return lanewise([](bool a, bool b) { return a || b; });
  return lanewise([](bool a, bool b) { return a != b; });
}

/// Returns the handler that turns a predicate into the result of `set`: 1.0 or all ones for true, and zero for false.
Handler truthValueHandler(PtxType type) {
  if (!type.isFloat()) return lanewise([](bool a) { return a ? ~0U : 0U; });
  return forFloat(type, []<class T>() { return lanewise([](bool a) { return a ? T{1} : T{0}; }); });
}

/// Expands `setp`, which writes predicates, and `set`, which writes a number.
void expandComparison(Expansion& inst) {
  const PtxType type = inst.type();
  const std::string_view test = inst.mnemonic.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs",
                                                         "num", "equ", "neu", "ltu", "leu", "gtu", "geu", "nan"});
  const std::string_view opposite = oppositeOf(test);
  const bool unordered = !opposite.empty();
  const auto make = [&]<class T>() { return orderedHandler<T>(unordered ? opposite : test); };
  const Handler compare = type.isFloat() ? forFloat(type, make) : forInteger(type, make);
  const std::string_view logic = inst.inputs.size() == 3 ? inst.mnemonic.takeOneOf({"and", "or", "xor"}) : "";
  const bool flushes = inst.mnemonic.take("ftz");
  const bool writesPredicate = inst.mnemonic.base() == "setp";

  // The usual `setp` needs only one operation.
  const bool plain = !unordered && logic.empty() && !flushes;
  if (plain && writesPredicate && inst.results.size() == 1) return inst.emitWhole(compare);

  std::vector<uint32_t> inputs{inst.inputs[0], inst.inputs[1]};
  if (flushes) {
    for (uint32_t& input : inputs) input = inst.emitTemporary(flushHandler(type), {input});
  }
  uint32_t holds = inst.emitTemporary(compare, inputs);
  if (unordered) holds = inst.emitTemporary(negationHandler(), {holds});

  // A second result, as in `setp p|q`, starts as the negation of the first. Both are then combined with a third input.
  std::vector<uint32_t> outcomes{holds};
  if (inst.results.size() == 2) outcomes.push_back(inst.emitTemporary(negationHandler(), {holds}));
  if (!logic.empty()) {
    for (uint32_t& outcome : outcomes) outcome = inst.emitTemporary(booleanHandler(logic), {outcome, inst.inputs[2]});
  }

  const Handler write = writesPredicate ? copyHandler(4) : truthValueHandler(inst.mnemonic.types()[0]);
  for (size_t i = 0; i < outcomes.size(); ++i) inst.emit(write, inst.results[i], {outcomes[i]});
}

/// Returns the handler of `testp`, which counts zero as a normal number.
template <class T>
Handler classHandler(std::string_view test) {
  if (test == "finite") return lanewise([](T a) { return std::isfinite(a); });
  if (test == "infinite") return lanewise([](T a) { return std::isinf(a); });
  if (test == "number") return lanewise([](T a) { return !std::isnan(a); });
  if (test == "notanumber") return lanewise([](T a) { return std::isnan(a); });
  if (test == "normal") return lanewise([](T a) { return std::isnormal(a) || a == 0; });
  if (test == "subnormal") return lanewise([](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
  return nullptr;
}

}  // namespace

void decodeCompare(Expansion& inst) {
  if (inst.is("setp", 2) || inst.is("setp", 3) || inst.is("set", 2) || inst.is("set", 3)) return expandComparison(inst);
  if (!inst.is("testp", 1)) return;
  const std::string_view test =
      inst.mnemonic.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  inst.emitWhole(inst.type().bytes == 8 ? classHandler<double>(test) : classHandler<float>(test));
}

}  // namespace warpwalk::cpu
