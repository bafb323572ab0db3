#pragma once

#include <map>

#include "trace/program.hpp"

namespace warpwalk::replay {

/// What a conditional jump decides.
struct Choice {
  uint32_t end = 0;                 ///< The instruction at which its two ways have met again.
  std::vector<uint32_t> registers;  ///< Written on one of the ways, and read elsewhere.
  bool writesMemory = false;
  bool writesFrame = false;
};

/// The jumps of a program that may choose between values because of what was loaded. A loop's own test is none of
/// them: it says how often, not what.
class Choices {
 public:
  explicit Choices(const Program& program);

  /// Null for any other instruction.
  [[nodiscard]] const Choice* at(uint32_t instruction) const;
  /// Whether one of them may leave a cell as it is, as `if (b > *a) *a = b;` does.
  [[nodiscard]] bool mayAvoidWrites() const;

 private:
  std::map<uint32_t, Choice> choices_;
};

}  // namespace warpwalk::replay
