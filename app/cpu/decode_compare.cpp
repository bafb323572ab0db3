#include <cmath>

#include "cpu/decode.hpp"

namespace warpwalk::cpu {
namespace {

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

/// A test that holds for NaN is the negation of one that does not.
std::string_view oppositeOf(std::string_view unordered) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kOpposites{
      {{"equ", "ne"}, {"neu", "eq"}, {"ltu", "ge"}, {"leu", "gt"}, {"gtu", "le"}, {"geu", "lt"}, {"nan", "num"}}};
  for (const auto& [test, opposite] : kOpposites) {
    if (test == unordered) return opposite;
  }
  return {};
}

/// `setp` and `set`.
void expandComparison(Expansion& x) {
  const PtxType type = x.type();
  const std::string_view test = x.mnemonic.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "num",
                                                      "equ", "neu", "ltu", "leu", "gtu", "geu", "nan"});
  const std::string_view opposite = oppositeOf(test);
  const auto make = [&]<class T>() { return orderedHandler<T>(opposite.empty() ? test : opposite); };
  const Handler compare = type.isFloat() ? forFloat(type, make) : forInteger(type, make);
  const std::string_view logic = x.inputs.size() == 3 ? x.mnemonic.takeOneOf({"and", "or", "xor"}) : "";
  const bool flushes = x.mnemonic.take("ftz");
  const bool predicate = x.mnemonic.base() == "setp";
  if (predicate && opposite.empty() && logic.empty() && !flushes && x.results.size() == 1) return x.direct(compare);

  std::vector<uint32_t> inputs{x.inputs[0], x.inputs[1]};
  for (uint32_t& input : inputs) input = flushes ? x.step(flushHandler(type), {input}) : input;
  uint32_t holds = x.step(compare, inputs);
  if (!opposite.empty()) holds = x.step(negationHandler(), {holds});
  std::vector<uint32_t> outcomes{holds};
  if (x.results.size() == 2) outcomes.push_back(x.step(negationHandler(), {holds}));
  for (uint32_t& outcome : outcomes) {
    if (logic.empty()) break;
    outcome = x.step(logic == "and"  ? lanewise([](bool a, bool b) { return a && b; })
                     : logic == "or" ? lanewise([](bool a, bool b) { return a || b; })
                                     : lanewise([](bool a, bool b) { return a != b; }),
                     {outcome, x.inputs[2]});
  }
  const PtxType wanted = x.mnemonic.types()[0];
  const Handler deliver =
      predicate          ? copyHandler(4)
      : wanted.isFloat() ? forFloat(wanted, []<class T>() { return lanewise([](bool a) { return a ? T{1} : T{0}; }); })
                         : lanewise([](bool a) { return a ? ~0U : 0U; });
  for (size_t i = 0; i < outcomes.size(); ++i) x.add(deliver, x.results[i], {outcomes[i]});
}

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

void decodeCompare(Expansion& x) {
  if (x.is("setp", 2) || x.is("setp", 3) || x.is("set", 2) || x.is("set", 3)) return expandComparison(x);
  if (!x.is("testp", 1)) return;
  const std::string_view test =
      x.mnemonic.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  x.direct(x.type().bytes == 8 ? classHandler<double>(test) : classHandler<float>(test));
}

}  // namespace warpwalk::cpu
