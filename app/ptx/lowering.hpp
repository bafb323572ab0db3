#pragma once

#include <map>
#include <set>

#include "ptx/function_plan.hpp"
#include "ptx/program_builder.hpp"

// Internal to lower*.cpp.
namespace warpwalk::ptx {

/// One inlined copy of a function.
struct Instance {
  /// A parameter of the function or of one of its calls, kept in registers; or local memory.
  struct Storage {
    std::vector<uint32_t> words;
    std::optional<Operand> address;
  };

  const FunctionPlan& plan;
  Instance* caller = nullptr;
  ProgramBuilder::Origin callOrigin;
  std::vector<uint32_t> registers;  ///< kNone until first used.
  std::vector<Storage> storage;
  std::vector<uint32_t> variables;
  uint32_t firstScope = kNone;
  std::vector<ProgramBuilder::Label> blockLabels;
  std::map<uint32_t, ProgramBuilder::Label> latches;  ///< By header, for the loops being emitted.
  ProgramBuilder::Label entry = kNone;
  ProgramBuilder::Label exit = kNone;

  // Only for a function that can call itself.
  uint32_t returnNumber = kNone;  ///< A register: 0 for the inlined call, else 1 + an index into `returns`.
  std::vector<ProgramBuilder::Label> returns;
  uint32_t stackBytes = 0;
};

class Lowering {
 public:
  explicit Lowering(const Module& module) : module_(module) {}

  Program lowerRoot(const Function& root);

 private:
  // lower.cpp: functions, blocks and variables.
  const FunctionPlan& planOf(const Function& function);
  Instance instantiate(const Function& function, Instance* caller);
  void describeParameters(const FunctionPlan& plan);
  void declareVariables(Instance& instance);
  void lowerBody(Instance& instance);
  void lowerBlock(Instance& instance, uint32_t block);
  void lowerBranch(Instance& instance, uint32_t block, const Statement& statement);
  void setOrigin(const Instance& instance, uint32_t statement);
  void bindVariables(Instance& instance, uint32_t statement);
  [[noreturn]] void unsupported(std::string_view what);
  [[noreturn]] void unsupported(const Statement& statement);

  // lower_instructions.cpp: everything but control flow.
  void lowerInstruction(Instance& instance, const Statement& statement);
  void lowerCompute(Instance& instance, const Statement& statement);
  void lowerAccess(Instance& instance, const Statement& statement);
  void lowerAtomic(Instance& instance, const Statement& statement);
  void lowerBarrier(Instance& instance, const Statement& statement);
  /// `site` need only say how the access orders memory.
  void emitAccess(Instruction access, uint32_t bytes, Site site = {});
  Instruction translate(Instance& instance, const Statement& statement, Op op, bool hasResults);
  Operand operandOf(Instance& instance, const Term& term);
  Operand addressOf(Instance& instance, const Statement& statement, size_t argument);
  uint32_t registerOf(Instance& instance, uint32_t sourceRegister);

  // lower_storage.cpp: where parameters, local memory and shared memory live.
  const std::vector<uint32_t>& wordsOf(Instance& instance, uint32_t declaration);
  /// `once` says that nothing else writes the destination, so that a constant stays known.
  void loadFromWords(uint32_t result, const std::vector<uint32_t>& words, int64_t offset, PtxType type, bool once);
  void storeToWords(const std::vector<uint32_t>& words, int64_t offset, Operand value, PtxType type);
  void copyWords(const std::vector<uint32_t>& to, const std::vector<uint32_t>& from, bool once);
  void allocateLocals(Instance& instance);
  uint64_t allocateLocal(Array array, uint32_t alignment);
  Operand growStack(uint32_t bytes);
  void shrinkStack(uint32_t bytes);
  /// In the short form, which `cvta` and the `.shared` instructions convert.
  uint64_t sharedAddress(const Declaration& declaration);
  Operand convertSharedAddress(Operand address, bool toGeneric);
  /// As the number of a Space.
  Operand spaceOfPointer(Operand pointer);
  void noteAccessType(Operand address, Scalar type);
  void finishSharedArrays();
  [[nodiscard]] std::optional<uint64_t> constantOf(Operand operand) const;
  /// An address in the array that the operand probably points into.
  [[nodiscard]] std::optional<uint64_t> pointeeOf(Operand operand) const;
  [[nodiscard]] bool pointsToOwnMemory(Operand operand) const;
  void trackValue(uint32_t result, Operand source, bool constant);
  uint64_t narrowToVariable(uint64_t address);

  // lower_calls.cpp
  void lowerCall(Instance& instance, const Statement& statement);
  void callFunction(Instance& caller, const Function& callee, const CallParts& call);
  void runInlined(Instance& callee);
  void callRecursively(Instance& caller, Instance& callee, const CallParts& call);
  void passArguments(Instance& caller, Instance& callee, const CallParts& call);
  void takeResults(Instance& caller, Instance& callee, const CallParts& call);

  // lower_print.cpp
  void lowerPrint(Instance& instance, const CallParts& call);
  void printWithFormat(Instance& instance, const CallParts& call, const std::string& format);
  void logString(Operand pointer);
  /// Empty if the argument is no known string.
  std::string constantString(Instance& instance, const Term& argument);

  const Module& module_;
  ProgramBuilder builder_;
  std::map<const Function*, FunctionPlan> plans_;
  std::vector<uint32_t> parameterOffsets_;
  std::map<std::string, uint64_t> sharedAddresses_;
  std::map<uint32_t, uint64_t> constants_;  ///< By register.
  std::map<uint32_t, uint64_t> pointees_;
  std::map<uint64_t, std::set<Scalar>> sharedAccessTypes_;  ///< By the array's index.
  uint32_t localTop_ = 0;
  uint32_t stackPointer_ = kNone;  ///< A register: bytes in use of the stack for recursive calls.
  uint64_t stackAddress_ = 0;
};

}  // namespace warpwalk::ptx
