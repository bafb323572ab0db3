#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ptx/dwarf.hpp"
#include "trace/program.hpp"

namespace warpwalk::ptx {

/// A source type, seen as an array of elements. `shape` is empty for anything but an array.
struct SourceType {
  ElementType element = ElementType::of(Scalar::U8);
  std::vector<uint64_t> shape;

  [[nodiscard]] uint64_t length() const;
  [[nodiscard]] uint64_t bytes() const { return length() * element.size; }
};

struct DebugScope {
  uint32_t parent = kNone;
  std::string begin;  ///< Labels; empty for a scope as wide as its parent.
  std::string end;
};

struct DebugVariable {
  std::string name;
  SourceType type;
  Location declared;
  uint32_t scope = 0;
  bool parameter = false;
  std::vector<dwarf::Place> places;
  std::optional<uint64_t> constant;
};

struct DebugFunction {
  std::string name;
  Location declared;
  std::optional<SourceType> result;
  /// For each parameter, its scalars and pointers, at offsets from the parameter's start.
  std::vector<std::vector<Parameter>> parameters;
  std::vector<DebugScope> scopes;  ///< The first is the function's own.
  std::vector<DebugVariable> variables;
};

/// What the debug information says about the source.
class DebugInfo {
 public:
  explicit DebugInfo(const Syntax& module);

  /// Nothing for functions that are built into the compiler.
  [[nodiscard]] std::optional<DebugFunction> function(const std::string& symbol) const;
  /// The name and type of a `__device__`, `__constant__` or `__shared__` variable. Nothing for the compiler's own.
  [[nodiscard]] std::optional<DebugVariable> variable(const Declaration& declaration) const;

 private:
  struct Leaf {
    Field field;
    const dwarf::Entry* pointee = nullptr;
  };

  [[nodiscard]] const dwarf::Entry* unqualified(const dwarf::Entry* type) const;
  [[nodiscard]] bool isConst(const dwarf::Entry* type) const;
  [[nodiscard]] std::optional<Scalar> scalarOf(const dwarf::Entry& type) const;
  [[nodiscard]] SourceType describe(const dwarf::Entry* type, int pointersFollowed = 0) const;
  [[nodiscard]] uint64_t byteSize(const dwarf::Entry* type) const;
  const dwarf::Entry* peelArrays(const dwarf::Entry* type, std::vector<uint64_t>& shape) const;
  void flatten(const dwarf::Entry* type, const std::string& name, uint32_t offset, std::vector<Leaf>& leaves,
               size_t depth = 0) const;
  [[nodiscard]] std::vector<Parameter> describeParameter(const dwarf::Entry& entry, size_t position) const;
  [[nodiscard]] DebugVariable describeVariable(const dwarf::Entry& entry) const;
  void collectScope(const dwarf::Entry& entry, uint32_t parent, DebugFunction& function) const;
  void collectWitnesses(const dwarf::Entry& entry, const std::string& function);

  dwarf::Tree tree_;
  std::map<std::string, const dwarf::Entry*> functions_;
  std::map<std::string, const dwarf::Entry*> variables_;
  /// By the array's name: the function that declares it, and its witness.
  std::multimap<std::string, std::pair<std::string, const dwarf::Entry*>> witnesses_;
};

/// "sum<float, 256>" for a mangled function, "tile" for a function's static variable.
std::string plainName(const std::string& symbol);

}  // namespace warpwalk::ptx
