#include "replay/value_graph.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace warpwalk::replay {
namespace {

using GraphKind = ValueGraph::Node::Kind;

/// Below this depth, a formula shows a value and not how it was made.
constexpr int kDeepestFormula = 12;
constexpr int kShownDigits = 4;
constexpr int kLowestPrecedence = 0;
constexpr int kUnaryPrecedence = 11;

/// Returns a binary operator's precedence in C. A higher one binds more tightly.
int precedenceOf(const std::string& sign) {
  static const std::map<std::string, int> kLevels{{"*", 10}, {"/", 10}, {"%", 10}, {"+", 9}, {"-", 9},  {"<<", 8},
                                                  {">>", 8}, {"<", 7},  {"<=", 7}, {">", 7}, {">=", 7}, {"==", 6},
                                                  {"!=", 6}, {"&", 5},  {"^", 4},  {"|", 3}};
  return kLevels.at(sign);
}

}  // namespace

uint32_t ValueGraph::addComputed(const Instruction& instruction, const Meaning& meaning,
                                 const std::vector<uint32_t>& inputs, uint64_t bits) {
  const Value result{meaning.resultType, bits};
  const bool hasAllInputs = std::ranges::count(inputs, kNone) == 0;
  if (!hasAllInputs || instruction.results.size() != 1) return add({.value = result});

  // Look through the instructions that the source does not show.
  if (inputs.size() == 1 && meaning.base == "mov") return inputs[0];
  if (inputs.size() == 1 && meaning.base == "cvt") return addConversion(meaning, inputs[0], result);
  if (instruction.library) return add({.value = result});
  if (onlyTestsBool(instruction, meaning, inputs, bits) || onlyWidens(meaning, inputs)) return inputs[0];

  if (meaning.base == "fma" && inputs.size() == 3) {
    const uint32_t product = add({GraphKind::Operation, result, "*", {inputs[0], inputs[1], kNone}});
    return add({GraphKind::Operation, result, "+", {product, inputs[2], kNone}});
  }
  if (meaning.sign.empty()) return add({.value = result});
  Node operation{GraphKind::Operation, result, meaning.sign};
  std::ranges::copy(inputs, operation.operands.begin());
  return add(std::move(operation));
}

/// A conversion is shown as a cast only where it drops a fraction.
uint32_t ValueGraph::addConversion(const Meaning& meaning, uint32_t input, Value result) {
  const Value from = nodes_[input].value;
  const bool floatToInteger = isFloat(from.type) && meaning.inputType.isFloat() && !isFloat(result.type);
  if (!floatToInteger || from.number() == result.number()) return input;
  return add({GraphKind::Operation, result, fmt::format("({})", nameOf(result.type)), {input, kNone, kNone}});
}

/// The compiler keeps a bool in 16 bits, and tests it by masking it and comparing it with 0. This recognises both
/// steps.
bool ValueGraph::onlyTestsBool(const Instruction& instruction, const Meaning& meaning,
                               const std::vector<uint32_t>& inputs, uint64_t bits) const {
  if (inputs.size() != 2 || nodes_[inputs[1]].kind != GraphKind::Number) return false;
  const Value tested = nodes_[inputs[0]].value;
  const uint64_t constant = nodes_[inputs[1]].value.bits;
  const bool masks = instruction.mnemonic == "and.b16" && constant == 0xff && tested.bits == bits;
  const bool compares = meaning.sign == "!=" && constant == 0 && tested.type == Scalar::Bool;
  return masks || compares;
}

/// The compiler widens an unsigned char or short by masking it with all of its bits.
bool ValueGraph::onlyWidens(const Meaning& meaning, const std::vector<uint32_t>& inputs) const {
  if (meaning.sign != "&" || inputs.size() != 2 || nodes_[inputs[1]].kind != GraphKind::Number) return false;
  const Scalar type = nodes_[inputs[0]].value.type;
  const uint64_t mask = nodes_[inputs[1]].value.bits;
  return (type == Scalar::U8 && mask == UINT8_MAX) || (type == Scalar::U16 && mask == UINT16_MAX);
}

void ValueGraph::keepOnly(const std::vector<uint32_t*>& roots) {
  std::vector<Node> kept;
  std::vector<uint32_t> newIndices(nodes_.size(), kNone);
  const auto keep = [&](uint32_t& node) {
    if (node == kNone) return;
    if (newIndices[node] == kNone) newIndices[node] = append(kept, nodes_[node]);
    node = newIndices[node];
  };
  for (uint32_t* root : roots) keep(*root);

  // Copy the operands breadth first, so that each node is met at its least depth.
  size_t next = 0;
  for (int depth = 0; next < kept.size(); ++depth) {
    for (const size_t end = kept.size(); next < end; ++next) {
      // A formula stops at every variable but the one that it is assigned to, and at its greatest depth.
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
  if (array != nullptr) return "&" + map_.nameAt(address, array->element.size);
  return value.bits == 0 ? "null" : value.text();
}

std::string ValueGraph::renderLeaf(const Node& node, Leaves leaves, int precedence) const {
  if (leaves == Leaves::AsNames && node.kind == GraphKind::Named) return node.name;
  if (leaves == Leaves::AsNames && node.kind == GraphKind::Loaded) {
    return map_.nameAt(node.address, sizeOf(node.value.type));
  }
  const std::string text = textOf(node.value);
  return text[0] == '-' && precedence > precedenceOf("+") ? "(" + text + ")" : text;
}

std::string ValueGraph::render(uint32_t index, Leaves leaves, int precedence, int depth) const {
  const Node& node = nodes_[index];
  const bool hasOperands = node.kind == GraphKind::Operation || node.kind == GraphKind::Call;
  if (!hasOperands || depth >= kDeepestFormula) return renderLeaf(node, leaves, precedence);

  if (node.kind == GraphKind::Call) {
    std::vector<std::string> arguments;
    for (const uint32_t operand : node.operands) {
      if (operand != kNone) arguments.push_back(render(operand, leaves, kLowestPrecedence, depth + 1));
    }
    return fmt::format("{}({})", node.name, fmt::join(arguments, ", "));
  }
  if (node.operands[1] == kNone) return node.name + render(node.operands[0], leaves, kUnaryPrecedence, depth + 1);

  // Binary operators associate to the left, so the right operand has to bind more tightly.
  const int own = precedenceOf(node.name);
  const Node& right = nodes_[node.operands[1]];
  std::string text = render(node.operands[0], leaves, own, depth + 1);
  if (node.name == "+" && right.kind == GraphKind::Number && right.value.number() < 0) {
    // The compiler writes `i - 1` as `i + -1`.
    text += " - " + textOf(right.value).substr(1);
  } else {
    text += fmt::format(" {} {}", node.name, render(node.operands[1], leaves, own + 1, depth + 1));
  }
  return own < precedence ? "(" + text + ")" : text;
}

Formula ValueGraph::formulaOf(uint32_t node) const {
  if (node == kNone) return {};
  return {.withNames = render(node, Leaves::AsNames, kLowestPrecedence, 0),
          .withNumbers = render(node, Leaves::AsNumbers, kLowestPrecedence, 0),
          .computed = nodes_[node].kind == GraphKind::Operation || nodes_[node].kind == GraphKind::Call};
}

std::vector<uint32_t> ValueGraph::subscriptsOf(uint32_t address) const {
  const auto isBinary = [&](uint32_t node, std::string_view sign) {
    return node != kNone && nodes_[node].kind == GraphKind::Operation && nodes_[node].name == sign &&
           nodes_[node].operands[1] != kNone;
  };

  // The address of a[i][j] is (a + i * rowBytes) + j * elementBytes. Peel the terms off from the right.
  std::vector<uint32_t> subscripts;
  uint32_t base = address;
  for (; isBinary(base, "+"); base = nodes_[base].operands[0]) {
    const uint32_t term = nodes_[base].operands[1];
    const bool scales = isBinary(term, "*") || isBinary(term, "<<");
    if (!scales || nodes_[nodes_[term].operands[1]].kind != GraphKind::Number) return {};
    subscripts.insert(subscripts.begin(), nodes_[term].operands[0]);
  }

  // Through a pointer into the middle of an array, the subscript would not be the element's index.
  if (base == kNone || nodes_[base].value.type != Scalar::Pointer) return {};
  if (offsetOf(map_.resolve(nodes_[base].value.bits)) != 0) return {};
  return subscripts;
}

void ValueGraph::collectNames(uint32_t index, int depth, std::vector<uint32_t>& found) const {
  if (index == kNone || depth > kDeepestFormula) return;
  const Node& node = nodes_[index];
  if (node.kind != GraphKind::Named) {
    for (const uint32_t operand : node.operands) collectNames(operand, depth + 1, found);
  } else if (std::ranges::none_of(found, [&](uint32_t other) { return nodes_[other].name == node.name; })) {
    found.push_back(index);
  }
}

std::vector<uint32_t> ValueGraph::namesIn(uint32_t node) const {
  std::vector<uint32_t> found;
  collectNames(node, 0, found);
  return found;
}

}  // namespace warpwalk::replay
