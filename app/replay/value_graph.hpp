#pragma once

#include <array>
#include <string>
#include <vector>

#include "replay/replay_code.hpp"
#include "trace/memory.hpp"

namespace warpwalk::replay {

/// A formula twice: `blockIdx.x * blockDim.x + t`, and `1 * 4 + 1`.
struct Formula {
  std::string withNames;
  std::string withNumbers;
  bool computed = false;  ///< False for a lone value.
};

/// How one thread made its values.
class ValueGraph {
 public:
  struct Node {
    enum class Kind : uint8_t {
      Number,     ///< A constant, or a value whose making is not shown.
      Named,      ///< A variable or a builtin. operands[0] is what a variable was assigned.
      Loaded,     ///< From the memory at `address`.
      Operation,  ///< `name` is its sign, or the cast.
      Call,       ///< Of the library function `name`.
    };

    Kind kind = Kind::Number;
    Value value;
    std::string name;
    std::array<uint32_t, 3> operands{kNone, kNone, kNone};
    uint64_t address = 0;  ///< Or, for a part of a variable, its place in the frame.
    uint32_t variable = kNone;
  };

  explicit ValueGraph(const MemoryMap& map) : map_(map) {}

  uint32_t add(Node node) { return append(nodes_, std::move(node)); }
  /// The node for a Compute instruction's result, given the nodes of its inputs.
  uint32_t addComputed(const Instruction& instruction, const Meaning& meaning, const std::vector<uint32_t>& inputs,
                       uint64_t bits);
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }

  /// Drops all but what the formulas of `roots` show, and gives those their new numbers. kNone stays.
  void keepOnly(const std::vector<uint32_t*>& roots);

  /// Stops at variables, so it says what the statement says. Empty for kNone.
  [[nodiscard]] Formula formulaOf(uint32_t node) const;
  /// The named values that a formula is made of, each once.
  [[nodiscard]] std::vector<uint32_t> namesIn(uint32_t node) const;
  /// The nodes of the subscripts that make an address, outermost first; empty if it was made in another way.
  [[nodiscard]] std::vector<uint32_t> subscriptsOf(uint32_t address) const;
  /// A pointer reads as "&in[4]".
  [[nodiscard]] std::string textOf(Value value) const;

 private:
  [[nodiscard]] std::string render(uint32_t node, bool names, int around, int depth) const;

  const MemoryMap& map_;
  std::vector<Node> nodes_;
};

}  // namespace warpwalk::replay
