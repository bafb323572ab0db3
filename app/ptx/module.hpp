#pragma once

#include <string>
#include <vector>

#include "ptx/debug_info.hpp"
#include "ptx/syntax.hpp"
#include "trace/program.hpp"

namespace warpwalk::ptx {

/// A `__device__` or `__constant__` variable. These are buffers of every launch from the module.
struct ModuleVariable {
  std::string symbol;
  Array array;
  Bytes initial;
  bool hasInitialiser = false;
};

struct UserFunction {
  std::string name;
  std::string symbol;
  bool kernel = false;
  uint32_t line = 0;
};

/// A compiled source file. A `.file` whose name begins with '<' is the toolkit's; the others are the user's.
class Module {
 public:
  /// A program has a module for each source file, whose variables are numbered on from `firstBuffer`.
  explicit Module(std::string_view text, uint32_t firstBuffer = 0);

  [[nodiscard]] const Syntax& syntax() const { return syntax_; }
  [[nodiscard]] const DebugInfo& debug() const { return debug_; }
  [[nodiscard]] const std::vector<ModuleVariable>& variables() const { return variables_; }
  /// Null for an address in none of them.
  [[nodiscard]] const ModuleVariable* variableAt(uint64_t address) const;
  /// In the order of their lines.
  [[nodiscard]] std::vector<UserFunction> userFunctions() const;

  /// The user's files, as SourceLine numbers them.
  [[nodiscard]] const std::vector<std::string>& userFiles() const { return userFiles_; }
  /// Nothing for a location in the toolkit.
  [[nodiscard]] std::optional<SourceLine> userLine(Location location) const;

  [[nodiscard]] const Function* findFunction(std::string_view symbol) const;
  /// The address of a function or of one of `variables()`.
  [[nodiscard]] std::optional<uint64_t> addressOf(std::string_view symbol) const;
  /// The functions that a call through a pointer might reach.
  [[nodiscard]] const std::vector<const Function*>& pointedToFunctions() const { return pointedTo_; }

 private:
  void collectVariables();
  void collectPointedToFunctions();

  Syntax syntax_;
  DebugInfo debug_;
  uint32_t firstBuffer_;
  std::vector<ModuleVariable> variables_;
  std::vector<std::string> userFiles_;
  std::map<uint32_t, uint32_t> userFileIndex_;
  std::map<std::string, const Function*, std::less<>> functions_;
  std::map<std::string, uint64_t, std::less<>> addresses_;
  std::vector<const Function*> pointedTo_;
};

/// The array that a declaration makes, with its name and type from the source where those are known.
Array arrayOf(const Module& module, const Declaration& declaration);

}  // namespace warpwalk::ptx
