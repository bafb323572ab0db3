#include "replay/value_graph.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace warpwalk::replay {
namespace {

using GraphKind = ValueGraph::Node::Kind;

constexpr int kDeepestFormula = 12;
constexpr int kShownDigits = 4;
constexpr int kUnary = 11;

/// As in C.
int precedenceOf(const std::string& sign) {
  static const std::map<std::string, int> kLevels{{"*", 10}, {"/", 10}, {"%", 10}, {"+", 9}, {"-", 9},  {"<<", 8},
                                                  {">>", 8}, {"<", 7},  {"<=", 7}, {">", 7}, {">=", 7}, {"==", 6},
                                                  {"!=", 6}, {"&", 5},  {"^", 4},  {"|", 3}};
  return kLevels.at(sign);
}

}  // namespace

uint32_t ValueGraph::addComputed(const Instruction& instruction, const Meaning& meaning,
                                 const std::vector<uint32_t>& inputs, uint64_t bits) {
  const std::string& base = meaning.base;
  Node node{.value = {meaning.resultType, bits}};
  const bool known = std::ranges::count(inputs, kNone) == 0 && instruction.results.size() == 1;
  if (known && inputs.size() == 1 && (base == "mov" || base == "cvt")) {
    // A conversion is shown only where it changes the number.
    const Value from = nodes_[inputs[0]].value;
    const bool truncates = isFloat(from.type) && !isFloat(meaning.resultType) && meaning.inputType.isFloat() &&
                           from.number() != node.value.number();
    if (base == "mov" || !truncates) return inputs[0];
    return add(
        {GraphKind::Operation, node.value, fmt::format("({})", nameOf(node.value.type)), {inputs[0], kNone, kNone}});
  }
  if (!known || instruction.library) return add(std::move(node));
  // A bool is kept in 16 bits, and tested by masking it and comparing it with 0.
  const auto isConstant = [&](uint64_t wanted) {
    return inputs.size() == 2 && nodes_[inputs[1]].kind == GraphKind::Number && nodes_[inputs[1]].value.bits == wanted;
  };
  if (instruction.mnemonic == "and.b16" && isConstant(0xff) && nodes_[inputs[0]].value.bits == bits) return inputs[0];
  if (meaning.sign == "!=" && isConstant(0) && nodes_[inputs[0]].value.type == Scalar::Bool) {
    return inputs[0];
  }
  if (base == "fma" && inputs.size() == 3) {
    const uint32_t product = add({GraphKind::Operation, node.value, "*", {inputs[0], inputs[1], kNone}});
    return add({GraphKind::Operation, node.value, "+", {product, inputs[2], kNone}});
  }
  node.name = meaning.sign;
  if (node.name.empty()) return add(std::move(node));
  node.kind = GraphKind::Operation;
  std::ranges::copy(inputs, node.operands.begin());
  return add(std::move(node));
}

void ValueGraph::keepOnly(const std::vector<uint32_t*>& roots) {
  std::vector<Node> kept;
  std::vector<uint32_t> newNumbers(nodes_.size(), kNone);
  const auto keep = [&](uint32_t& node) {
    if (node == kNone) return;
    if (newNumbers[node] == kNone) newNumbers[node] = append(kept, nodes_[node]);
    node = newNumbers[node];
  };
  for (uint32_t* root : roots) keep(*root);

  // Level by level, so that each node is met at its least depth. A formula stops at a variable, but for its own.
  size_t next = 0;
  for (int depth = 0; next < kept.size(); ++depth) {
    for (const size_t end = kept.size(); next < end; ++next) {
      std::array<uint32_t, 3> operands = kept[next].operands;
      const bool named = kept[next].kind == GraphKind::Named;
      if (depth > (named ? 0 : kDeepestFormula + 1)) {
        operands.fill(kNone);
        if (!named && kept[next].kind != GraphKind::Loaded) kept[next] = {.value = kept[next].value};
      }
      for (uint32_t& operand : operands) keep(operand);
      kept[next].operands = operands;
    }
  }
  nodes_ = std::move(kept);
}

std::string ValueGraph::textOf(Value value) const {
  if (value.type != Scalar::Pointer) return value.roundedText(kShownDigits);
  const uint64_t address = map_.resolve(value.bits);
  const Array* array = map_.arrayAt(address);
  return array == nullptr ? value.bits == 0 ? "null" : value.text() : "&" + map_.nameAt(address, array->element.size);
}

std::string ValueGraph::render(uint32_t index, bool names, int around, int depth) const {
  const Node& node = nodes_[index];
  const bool expands = (node.kind == GraphKind::Operation || node.kind == GraphKind::Call) && depth < kDeepestFormula;
  if (!expands) {
    if (names && node.kind == GraphKind::Named) return node.name;
    if (names && node.kind == GraphKind::Loaded) return map_.nameAt(node.address, sizeOf(node.value.type));
    const std::string text = textOf(node.value);
    return text[0] == '-' && around > precedenceOf("+") ? "(" + text + ")" : text;
  }
  if (node.kind == GraphKind::Call) {
    std::vector<std::string> arguments;
    for (const uint32_t operand : node.operands) {
      if (operand != kNone) arguments.push_back(render(operand, names, 0, depth + 1));
    }
    return fmt::format("{}({})", node.name, fmt::join(arguments, ", "));
  }
  if (node.operands[1] == kNone) return node.name + render(node.operands[0], names, kUnary, depth + 1);
  const int level = precedenceOf(node.name);
  const Node& right = nodes_[node.operands[1]];
  // The compiler writes `i - 1` as `i + -1`.
  const bool subtracts = node.name == "+" && right.kind == GraphKind::Number && right.value.number() < 0;
  const std::string text =
      fmt::format("{} {} {}", render(node.operands[0], names, level, depth + 1), subtracts ? "-" : node.name,
                  subtracts ? textOf(right.value).substr(1) : render(node.operands[1], names, level + 1, depth + 1));
  return level < around ? "(" + text + ")" : text;
}

Formula ValueGraph::formulaOf(uint32_t node) const {
  if (node == kNone) return {};
  return {render(node, true, 0, 0), render(node, false, 0, 0),
          nodes_[node].kind == GraphKind::Operation || nodes_[node].kind == GraphKind::Call};
}

std::vector<uint32_t> ValueGraph::subscriptsOf(uint32_t address) const {
  std::vector<uint32_t> subscripts;
  const auto isOperation = [&](uint32_t node, std::string_view sign) {
    return node != kNone && nodes_[node].kind == GraphKind::Operation && nodes_[node].name == sign &&
           nodes_[node].operands[1] != kNone;
  };
  for (; isOperation(address, "+"); address = nodes_[address].operands[0]) {
    const uint32_t bytes = nodes_[address].operands[1];
    const bool scaled = (isOperation(bytes, "*") || isOperation(bytes, "<<")) &&
                        nodes_[nodes_[bytes].operands[1]].kind == GraphKind::Number;
    if (!scaled) return {};
    subscripts.insert(subscripts.begin(), nodes_[bytes].operands[0]);
  }
  // Through a pointer into the middle of an array, the subscript would not be the element's index.
  return address != kNone && nodes_[address].value.type == Scalar::Pointer &&
                 offsetOf(map_.resolve(nodes_[address].value.bits)) == 0
             ? subscripts
             : std::vector<uint32_t>{};
}

std::vector<uint32_t> ValueGraph::namesIn(uint32_t root) const {
  std::vector<uint32_t> found;
  const auto visit = [&](const auto& self, uint32_t index, int depth) -> void {
    if (index == kNone || depth > kDeepestFormula) return;
    const Node& node = nodes_[index];
    if (node.kind != GraphKind::Named) {
      for (const uint32_t operand : node.operands) self(self, operand, depth + 1);
    } else if (std::ranges::none_of(found, [&](uint32_t other) { return nodes_[other].name == node.name; })) {
      found.push_back(index);
    }
  };
  visit(visit, root, 0);
  return found;
}

}  // namespace warpwalk::replay
