#include <algorithm>

#include "base/error.hpp"
#include "ptx/lowering.hpp"
#include "trace/features.hpp"

namespace warpwalk::ptx {

void Lowering::lowerCall(Instance& instance, const Statement& statement) {
  const CallParts call(statement);
  const auto declared = [](const Term& term) { return term.kind == Term::Kind::Declared; };
  if (!std::ranges::all_of(call.arguments, declared) || !std::ranges::all_of(call.results, declared)) {
    unsupported(statement);
  }
  if (call.callee.name == "vprintf") return lowerPrint(instance, call);
  if (call.callee.name == "__assertfail") {
    builder_.stop(SiteKind::Trap, constantString(instance, call.arguments.at(0)));
    builder_.program().sites.back().function = constantString(instance, call.arguments.at(3));
    return;
  }

  const std::vector<const Function*> callees = calleesOf(module_, instance.plan.function, call);
  if (call.callee.kind != Term::Kind::Register) {
    const std::string& symbol = call.callee.name;
    if (symbol == "malloc" || symbol == "free") unsupported("allocation in a kernel (malloc, free, new and delete)");
    if (callees.empty() || !callees[0]->defined) {
      unsupported(missingFeatureOf(symbol).empty()
                      ? fmt::format("calling {} in a kernel: it has no definition in this file", plainName(symbol))
                      : unsupportedText("", symbol));
    }
    return callFunction(instance, *callees[0], call);
  }
  const Operand pointer = operandOf(instance, call.callee);
  const ProgramBuilder::Label done = builder_.newLabel();
  for (const Function* callee : callees) {
    const ProgramBuilder::Label next = builder_.newLabel();
    builder_.jumpIf(builder_.compute("setp.ne.u64", 1, {pointer, Operand::ofInteger(*module_.addressOf(callee->name))}),
                    next);
    callFunction(instance, *callee, call);
    builder_.jump(done);
    builder_.place(next);
  }
  builder_.stop(SiteKind::Trap, "the function pointer points to a function");
  builder_.place(done);
}

void Lowering::passArguments(Instance& caller, Instance& callee, const CallParts& call) {
  const std::vector<uint32_t>& parameters = callee.plan.function.parameters;
  if (parameters.size() != call.arguments.size()) unsupported("a call whose arguments do not match the function");
  for (size_t i = 0; i < parameters.size(); ++i) {
    copyWords(wordsOf(callee, parameters[i]), wordsOf(caller, call.arguments[i].index()), !callee.plan.recursive);
  }
}

void Lowering::takeResults(Instance& caller, Instance& callee, const CallParts& call) {
  const std::vector<uint32_t>& results = callee.plan.function.results;
  for (size_t i = 0; i < std::min(results.size(), call.results.size()); ++i) {
    copyWords(wordsOf(caller, call.results[i].index()), wordsOf(callee, results[i]), false);
  }
}

void Lowering::callFunction(Instance& caller, const Function& function, const CallParts& call) {
  if (caller.firstScope != kNone) builder_.endStatement();
  for (Instance* active = &caller; active != nullptr; active = active->caller) {
    if (&active->plan.function == &function) return callRecursively(caller, *active, call);
  }
  const Program& program = builder_.program();
  const size_t sitesBefore = program.sites.size();
  Instance callee = instantiate(function, &caller);
  passArguments(caller, callee, call);
  runInlined(callee);
  takeResults(caller, callee, call);

  // A formula shows `sqrtf(2)`, not the toolkit's way to compute it.
  if (callee.firstScope != kNone || caller.firstScope == kNone || call.results.empty()) return;
  const std::vector<uint32_t>& result = wordsOf(caller, call.results[0].index());
  const bool pure =
      std::all_of(program.sites.begin() + static_cast<ptrdiff_t>(sitesBefore), program.sites.end(),
                  [](const Site& site) { return site.kind == SiteKind::Opaque || site.kind == SiteKind::Stalled; });
  if (!pure || result.size() != 1) return;
  Instruction description{
      .op = Op::Describe, .mnemonic = plainName(function.name), .inputs = {Operand::ofRegister(result[0])}};
  for (const Term& argument : call.arguments) {
    description.inputs.push_back(Operand::ofRegister(wordsOf(caller, argument.index())[0]));
  }
  builder_.emit(std::move(description));
}

void Lowering::runInlined(Instance& callee) {
  const Program& program = builder_.program();
  const uint32_t localTop = localTop_;
  const size_t variablesBefore = program.variables.size();
  const bool hadStack = stackPointer_ != kNone;
  if (callee.plan.recursive) builder_.copy(callee.returnNumber, Operand::ofInteger(0));
  builder_.place(callee.entry);
  declareVariables(callee);
  allocateLocals(callee);
  lowerBody(callee);
  builder_.place(callee.exit);
  shrinkStack(callee.stackBytes);
  for (size_t i = 0; i < callee.returns.size(); ++i) {
    const ProgramBuilder::Label next = builder_.newLabel();
    builder_.jumpIf(
        builder_.compute("setp.ne.u32", 1, {Operand::ofRegister(callee.returnNumber), Operand::ofInteger(i + 1)}),
        next);
    builder_.mark(SiteKind::Return);
    builder_.jump(callee.returns[i]);
    builder_.place(next);
  }
  builder_.setOrigin(callee.callOrigin);
  // Later calls reuse the frames, unless replay needs to tell by its place which variable a byte belongs to.
  if (program.variables.size() == variablesBefore && hadStack == (stackPointer_ != kNone)) localTop_ = localTop;
}

/// A function cannot be inlined into itself. The call saves the registers of the copies that it will run again, jumps
/// back to the start of the callee's copy, and restores them when that returns.
void Lowering::callRecursively(Instance& caller, Instance& callee, const CallParts& call) {
  std::vector<uint32_t> saved;
  for (Instance* active = &caller; active != callee.caller; active = active->caller) {
    for (const uint32_t source : active->plan.longLivedRegisters()) saved.push_back(registerOf(*active, source));
    for (const uint32_t parameter : active->plan.function.parameters) {
      std::ranges::copy(wordsOf(*active, parameter), std::back_inserter(saved));
    }
    for (const Instance::Storage& storage : active->storage) {
      if (storage.address && storage.address->isRegister()) saved.push_back(storage.address->index());
    }
    saved.push_back(active->returnNumber);
  }
  const uint32_t bytes = alignUp(8 * size32(saved), 16);
  growStack(bytes);
  const auto stackOffset = static_cast<int64_t>(builder_.program().localArrays[arrayIndexOf(stackAddress_)].offset);
  const Operand top = Operand::ofRegister(stackPointer_);
  const auto slot = [&](size_t i) { return stackOffset - bytes + 8 * static_cast<int64_t>(i); };
  const auto width = [&](size_t i) { return std::max(8 * builder_.bytesOf(saved[i]), 16U); };

  for (size_t i = 0; i < saved.size(); ++i) {
    Operand value = Operand::ofRegister(saved[i]);
    if (builder_.bytesOf(saved[i]) == 1) {
      value = builder_.compute("selp.b16", 2, {Operand::ofInteger(1), Operand::ofInteger(0), value});
    }
    builder_.emit(
        {.op = Op::StoreFrame, .mnemonic = fmt::format("st.b{}", width(i)), .inputs = {top, value}, .offset = slot(i)});
  }
  passArguments(caller, callee, call);
  const ProgramBuilder::Label back = builder_.newLabel();
  builder_.copy(callee.returnNumber, Operand::ofInteger(append(callee.returns, back) + 1));
  builder_.emitQuiet({.op = Op::Pass}, {.kind = SiteKind::Stalled});
  builder_.mark(SiteKind::Call);
  builder_.jump(callee.entry);

  builder_.place(back);
  takeResults(caller, callee, call);
  for (size_t i = 0; i < saved.size(); ++i) {
    const bool predicate = builder_.bytesOf(saved[i]) == 1;
    const uint32_t loaded = predicate ? builder_.newRegister(2) : saved[i];
    builder_.emit({.op = Op::LoadFrame,
                   .mnemonic = fmt::format("ld.b{}", width(i)),
                   .results = {loaded},
                   .inputs = {top},
                   .offset = slot(i)});
    if (predicate) builder_.computeInto(saved[i], "setp.ne.b16", {Operand::ofRegister(loaded), Operand::ofInteger(0)});
  }
  shrinkStack(bytes);
}

}  // namespace warpwalk::ptx
