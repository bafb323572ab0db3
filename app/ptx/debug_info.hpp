#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ptx/dwarf.hpp"
#include "trace/program.hpp"

namespace warpwalk::ptx {

/// A type of the source code, seen as an array of elements.
struct SourceType {
  ElementType element = ElementType::of(Scalar::U8);
  std::vector<uint64_t> shape;  ///< The extent of each dimension. Empty if the type is not an array.

  /// Returns the number of elements, which is 1 if the type is not an array.
  [[nodiscard]] uint64_t length() const;
  [[nodiscard]] uint64_t bytes() const { return length() * element.size; }
};

/// A lexical scope, which reaches from one label to another. A scope without labels is as wide as its parent.
struct DebugScope {
  uint32_t parent = kNone;
  std::string beginLabel;
  std::string endLabel;
};

/// A variable or a parameter of the source code.
struct DebugVariable {
  std::string name;
  SourceType type;
  Location declared;
  uint32_t scope = 0;  ///< An index into DebugFunction::scopes.
  bool parameter = false;
  std::vector<dwarf::Place> places;
  std::optional<uint64_t> constant;  ///< The bits of its value, if the compiler has made it a constant.
};

/// A function of the source code.
struct DebugFunction {
  std::string name;
  Location declared;
  std::optional<SourceType> result;  ///< Set only if the function returns a scalar or a pointer.
  /// For each parameter, its scalars and pointers, at offsets from the parameter's start.
  std::vector<std::vector<Parameter>> parameters;
  std::vector<DebugScope> scopes;  ///< The first is the function's own, and each comes after its parent.
  std::vector<DebugVariable> variables;
};

/// Answers questions about the source code from a module's DWARF entries.
class DebugInfo {
 public:
  explicit DebugInfo(const Syntax& module);

  /// Describes the function with this mangled name. Returns nothing for one that is built into the compiler.
  [[nodiscard]] std::optional<DebugFunction> function(const std::string& symbol) const;
  /// Describes a `__device__`, `__constant__` or `__shared__` variable. Returns nothing for one of the compiler's own.
  [[nodiscard]] std::optional<DebugVariable> variable(const Declaration& declaration) const;

 private:
  /// One scalar or pointer within a type.
  struct Leaf {
    Field field;
    const dwarf::Entry* pointee = nullptr;  ///< For a pointer, the type that it points to.
  };

  /// The unused pointer that tells the type of a function's `__shared__` array. See kSharedTypeWitness.
  struct TypeWitness {
    std::string function;  ///< The symbol of the function that declares the array.
    const dwarf::Entry* pointer = nullptr;
  };

  // debug_types.cpp: types. A null type is void.

  /// Describes a type, and the types that its pointers lead to. `pointersFollowed` bounds that recursion.
  [[nodiscard]] SourceType describe(const dwarf::Entry* type, int pointersFollowed = 0) const;
  /// Strips typedefs, `const`, `volatile` and `restrict` from a type.
  [[nodiscard]] const dwarf::Entry* unqualified(const dwarf::Entry* type) const;
  /// Whether a type is const, or is an array of const elements.
  [[nodiscard]] bool isConst(const dwarf::Entry* type) const;
  /// Returns nothing for a type that is not a single number or pointer.
  [[nodiscard]] std::optional<Scalar> scalarOf(const dwarf::Entry& type) const;
  /// Returns the size of an unqualified type that is not an array, and at least 1.
  [[nodiscard]] uint64_t byteSize(const dwarf::Entry* type) const;
  /// Appends the extents of an array type to `shape`, and returns the unqualified type of its elements.
  const dwarf::Entry* peelArrays(const dwarf::Entry* type, std::vector<uint64_t>& shape) const;
  /// Appends the scalars and pointers of an object at `offset`, with names such as `name.position[2]`.
  void flatten(const dwarf::Entry* type, const std::string& name, uint32_t offset, std::vector<Leaf>& leaves,
               size_t depth = 0) const;
  /// Does the work of flatten() for a struct, a class or a union.
  void flattenMembers(const dwarf::Entry& type, const std::string& name, uint32_t offset, std::vector<Leaf>& leaves,
                      size_t depth) const;

  // debug_info.cpp: functions and variables.

  [[nodiscard]] std::vector<Parameter> describeParameter(const dwarf::Entry& entry, size_t position) const;
  [[nodiscard]] DebugVariable describeVariable(const dwarf::Entry& entry) const;
  /// Describes a function's `__shared__` array from its type witness.
  [[nodiscard]] std::optional<DebugVariable> describeByWitness(const Declaration& declaration) const;
  [[nodiscard]] Location declarationOf(const dwarf::Entry& entry) const;
  /// Adds a scope to `function`, with its variables and the scopes inside it.
  void collectScope(const dwarf::Entry& entry, uint32_t parent, DebugFunction& function) const;
  void collectWitnesses(const dwarf::Entry& entry, const std::string& function);

  dwarf::Tree tree_;
  std::map<std::string, const dwarf::Entry*> functions_;  ///< By symbol.
  std::map<std::string, const dwarf::Entry*> variables_;  ///< By symbol.
  std::multimap<std::string, TypeWitness> witnesses_;     ///< By the array's name in the source.
};

/// Returns a symbol's name in the source, without scope, parameters or result type. That is "sum<float, 256>" for a
/// function template, and "tile" for a function's static variable.
std::string plainName(const std::string& symbol);

}  // namespace warpwalk::ptx
