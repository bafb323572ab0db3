#pragma once

#include <bitset>
#include <set>

#include "inference/polynomial.hpp"
#include "lesson/launch_file.hpp"

// Follows a kernel's integer arithmetic without running it, and gives each address and each comparison as a polynomial.
// The result only proposes launches and sizes, so it may be inexact where paths meet.
namespace warpwalk::inference {

/// A set of the kernel's parameters, by their indices. Any beyond its size are not followed.
using ParameterSet = std::bitset<96>;

/// What a value depends on.
struct Sources {
  ParameterSet parameters;  ///< The parameters that it is computed from.
  ParameterSet buffers;     ///< The pointer parameters whose data it is computed from.
  bool hasThreadIndex = false;
  bool bisects = false;  ///< It comes from halving a range that a loop narrows, as in a binary search.

  uint32_t sharedArray = kNone;  ///< The shared array that it points into, if that is known.

  Sources& operator|=(const Sources& other);
};

/// A value that a polynomial does not take apart.
struct Atom {
  enum class Kind : uint8_t {
    Builtin,    ///< threadIdx, blockDim, blockIdx or gridDim along one axis. Its number is that of the Builtin.
    Parameter,  ///< An integer parameter.
    Formula,    ///< A function of the parameters and the launch, such as `n / 4`.
    Counter,    ///< The number of passes that a loop has made.
    Quotient,   ///< `left / right`, where only `left` varies.
    Remainder,  ///< `left % right`, where only `left` varies.
    Maximum,    ///< The larger of `left` and `right`, which both vary.
    Loaded,     ///< A value from memory.
    Carried,    ///< A variable that a loop changes by other than a fixed step.
    Unknown,
  };

  Kind kind = Kind::Unknown;
  std::string formula;               ///< Only for an atom that is the same in every thread and pass.
  std::set<std::string> parameters;  ///< The parameters in that formula.
  Polynomial left;                   ///< For a Formula that is a quotient, `left` and `right` are set too.
  Polynomial right;
  ParameterSet buffers;  ///< For Kind::Loaded, the pointer parameters that it is loaded through.
};

/// An integer as the flow knows it. A pointer is its distance in bytes from the start of its array.
struct Symbolic {
  Polynomial value;
  Sources sources;
};

/// A test of which of two integers is the smaller.
struct Comparison {
  Symbolic left;
  Symbolic right;
};

/// A test of a loaded value that numbers from 1 to 9 may never pass.
struct DataTest {
  ParameterSet buffers;  ///< The pointer parameters that the value is loaded through.
  /// What an integer is tested to be equal to. It is absent for a test of a float's sign.
  std::optional<Polynomial> wanted;
};

struct Access {
  Symbolic address;
  SiteKind kind = SiteKind::Load;
  uint32_t bytes = 0;
  bool synchronising = false;  ///< As in Site.
  ParameterSet pointers;       ///< The parameters that it may go through. There are none for shared or local memory.
};

/// How much an index grows for each step of an atom: `step / per`.
struct Pace {
  Polynomial step;
  Polynomial per{1};
};

class IndexFlow {
 public:
  /// `spec` says what is passed for each parameter, so that formulas use the launch file's names.
  IndexFlow(const Program& program, const lesson::LaunchSpec& spec);

  std::vector<Atom> atoms;
  std::vector<Comparison> comparisons;
  std::vector<Access> accesses;
  std::vector<DataTest> dataTests;
  /// For each integer parameter, the constants that it is tested to be equal to.
  std::map<std::string, std::set<int64_t>> cases;
  bool usesThreadIndex = false;  ///< Whether threadIdx is more than copied to a variable.
  ParameterSet used;             ///< The parameters that anything is computed from.
  ParameterSet inShared;         ///< The pointer parameters whose data is copied to shared or local memory.

  /// The atom of a builtin such as threadIdx.x, along another axis.
  static uint32_t atomOf(Builtin alongX, uint32_t axis) { return static_cast<uint32_t>(alongX) + axis; }

  /// Whether a value is the same in every thread and every pass of a loop, and so has a formula.
  [[nodiscard]] bool isUniform(const Polynomial& value) const;
  /// The formula of a uniform value.
  [[nodiscard]] std::string formulaOf(const Polynomial& value) const;
  /// The parameters in the uniform atoms of a value.
  [[nodiscard]] std::set<std::string> parametersOf(const Polynomial& value) const;
  /// The atoms of a value, with those inside its quotients and remainders.
  [[nodiscard]] std::set<uint32_t> atomsWithin(const Polynomial& value) const;
  /// Returns nothing unless the index rises with the atom at a uniform rate.
  [[nodiscard]] std::optional<Pace> paceOf(const Polynomial& index, uint32_t atom) const;
};

/// Puts a formula in brackets, unless it can be a factor of a product as it is.
std::string asFactor(const std::string& formula);
/// Puts a formula in brackets, unless it is a single name or number.
std::string asOperand(const std::string& formula);

}  // namespace warpwalk::inference
