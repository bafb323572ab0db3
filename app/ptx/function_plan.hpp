#pragma once

#include <map>
#include <vector>

#include "ptx/block_order.hpp"
#include "ptx/module.hpp"

namespace warpwalk::ptx {

/// The parts of a `call` statement.
struct CallParts {
  std::vector<Term> results;
  Term callee;
  std::vector<Term> arguments;

  explicit CallParts(const Statement& statement);
};

/// The functions that a call might reach: one, unless it goes through a pointer.
std::vector<const Function*> calleesOf(const Module& module, const Function& caller, const CallParts& call);

/// A point at which one of the user's variables takes the value of a register.
struct Binding {
  uint32_t variable = 0;  ///< Index into DebugFunction::variables.
  uint32_t sourceRegister = 0;
  bool assigns = false;  ///< False where the compiler only moves the variable between registers.
};

/// What is worked out once about a function, however often it is inlined.
struct FunctionPlan {
  FunctionPlan(const Module& module, const Function& source);

  const Function& function;
  std::optional<DebugFunction> debug;
  bool recursive = false;

  std::vector<uint32_t> blockStarts;  ///< Statement indices, and one past the last block.
  std::vector<OrderItem> order;
  std::vector<uint32_t> loopEnds;  ///< For each block, where in `order` its innermost loop ends; kNone outside loops.
  std::vector<uint32_t> places;    ///< For each block, where it is in `order`.

  std::vector<std::vector<uint32_t>> definitions;  ///< For each register, the statements that write it.
  std::vector<bool> addressTaken;                  ///< For each declaration.
  std::vector<std::optional<SourceLine>> lines;    ///< For each statement, the latest line of the user's.
  std::vector<uint32_t> scopes;                    ///< For each statement, an index into DebugFunction::scopes.
  std::multimap<uint32_t, Binding> bindingsAfter;  ///< By statement.

  [[nodiscard]] uint32_t blockOf(uint32_t statement) const;
  /// The statement that writes a register, if only one does.
  [[nodiscard]] const Statement* soleDefinition(uint32_t sourceRegister) const;
  /// The registers whose values may be needed after a call.
  [[nodiscard]] std::vector<uint32_t> longLivedRegisters() const;
};

}  // namespace warpwalk::ptx
