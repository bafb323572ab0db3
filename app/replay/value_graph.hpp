#pragma once

#include <array>
#include <string>
#include <vector>

#include "replay/replay_code.hpp"
#include "trace/memory.hpp"

namespace warpwalk::replay {

/// A formula in two forms, such as `blockIdx.x * blockDim.x + t` and `1 * 4 + 1`.
struct Formula {
  std::string withNames;
  std::string withNumbers;
  bool computed = false;  ///< False for a lone value.
};

/// The expressions by which one thread made its values. Nodes are referred to by their indices, and kNone is no node.
class ValueGraph {
 public:
  struct Node {
    enum class Kind : uint8_t {
      Number,     ///< A constant, or a value whose making is not shown.
      Named,      ///< A variable or a builtin. operands[0] is what a variable was assigned.
      Loaded,     ///< A value that was read from `address`.
      Operation,  ///< An operator or a cast, which `name` spells.
      Call,       ///< A call of the library function `name`.
    };

    Kind kind = Kind::Number;
    Value value;
    std::string name;
    std::array<uint32_t, 3> operands{kNone, kNone, kNone};
    uint64_t address = 0;       ///< Only a Loaded node has one.
    uint32_t frameOffset = 0;   ///< Where a variable's member or element is, if the variable lives in the stack frame.
    uint32_t variable = kNone;  ///< For a variable, its index in the program.
  };

  explicit ValueGraph(const MemoryMap& map) : map_(map) {}

  uint32_t add(Node node) { return append(nodes_, std::move(node)); }
  /// Returns the node for a Compute instruction's result, given the nodes of its inputs and the result's bits. An
  /// instruction that the source does not show, such as a move, gives its input's node.
  uint32_t addComputed(const Instruction& instruction, const Meaning& meaning, const std::vector<uint32_t>& inputs,
                       uint64_t bits);
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }

  /// Drops every node that the formulas of `roots` do not show, and updates the roots to their nodes' new indices. A
  /// root may be kNone.
  void keepOnly(const std::vector<uint32_t*>& roots);

  /// Returns a node's formula, which is empty for kNone. It stops at variables, so it says what the statement says.
  [[nodiscard]] Formula formulaOf(uint32_t node) const;
  /// Returns the Named nodes that a formula is made of, one for each name.
  [[nodiscard]] std::vector<uint32_t> namesIn(uint32_t node) const;
  /// Returns the nodes of the subscripts that make an address, outermost first, or none if it was made in another way.
  [[nodiscard]] std::vector<uint32_t> subscriptsOf(uint32_t address) const;
  /// Writes a number rounded to a few digits, or a pointer as "&in[4]".
  [[nodiscard]] std::string textOf(Value value) const;

 private:
  /// How a formula shows its variables and its loaded values.
  enum class Leaves : uint8_t { AsNames, AsNumbers };

  uint32_t addConversion(const Meaning& meaning, uint32_t input, Value result);
  [[nodiscard]] bool onlyTestsBool(const Instruction& instruction, const Meaning& meaning,
                                   const std::vector<uint32_t>& inputs, uint64_t bits) const;
  [[nodiscard]] bool onlyWidens(const Meaning& meaning, const std::vector<uint32_t>& inputs) const;
  /// Writes a node that is `depth` levels down in a formula, in brackets if it binds less tightly than `precedence`.
  [[nodiscard]] std::string render(uint32_t index, Leaves leaves, int precedence, int depth) const;
  [[nodiscard]] std::string renderLeaf(const Node& node, Leaves leaves, int precedence) const;
  void collectNames(uint32_t index, int depth, std::vector<uint32_t>& found) const;

  const MemoryMap& map_;
  std::vector<Node> nodes_;
};

}  // namespace warpwalk::replay
