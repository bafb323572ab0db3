#include "ptx/function_plan.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"

namespace warpwalk::ptx {
namespace {

bool endsBlock(const Statement& statement) { return statement.is("bra") || statement.is("ret"); }

bool writesFirstArgument(const Statement& statement) {
  if (statement.arguments.empty() || statement.arguments[0].address) return false;
  const bool waitsOnly = (statement.is("bar") || statement.is("barrier")) && !Mnemonic(statement.mnemonic).has("red");
  return !waitsOnly && !statement.is("call") && !statement.is("nanosleep");
}

bool reachesItself(const Module& module, const Function& function) {
  std::set<const Function*> seen;
  for (std::vector<const Function*> open{&function}; !open.empty();) {
    const Function& caller = *open.back();
    open.pop_back();
    for (const Statement& statement : caller.body) {
      if (!statement.is("call")) continue;
      for (const Function* callee : calleesOf(module, caller, CallParts(statement))) {
        if (seen.insert(callee).second) open.push_back(callee);
      }
    }
  }
  return seen.contains(&function);
}

void findBlocks(FunctionPlan& plan) {
  const std::vector<Statement>& body = plan.function.body;
  std::set<uint32_t> starts{0, size32(body)};
  for (uint32_t i = 0; i < body.size(); ++i) {
    if (endsBlock(body[i])) starts.insert(i + 1);
    if (body[i].is("bra")) starts.insert(body[i].arguments[0].terms[0].index());
  }
  plan.blockStarts.assign(starts.begin(), starts.end());
  if (body.empty()) return;

  const uint32_t count = size32(starts) - 1;
  std::vector<std::vector<uint32_t>> successors(count);
  for (uint32_t block = 0; block < count; ++block) {
    const Statement& last = body[plan.blockStarts[block + 1] - 1];
    if (last.is("bra")) successors[block].push_back(plan.blockOf(last.arguments[0].terms[0].index()));
    if ((!endsBlock(last) || last.guard) && block + 1 < count) successors[block].push_back(block + 1);
  }
  plan.order = orderBlocks(successors);

  plan.loopEnds.assign(count, kNone);
  plan.places.assign(count, kNone);
  std::vector<uint32_t> open{kNone};
  for (uint32_t place = size32(plan.order); place-- > 0;) {
    const OrderItem item = plan.order[place];
    if (item.kind == OrderItem::Kind::LoopEnd) {
      open.push_back(place);
    } else if (item.kind == OrderItem::Kind::LoopBegin) {
      open.pop_back();
    } else {
      plan.loopEnds[item.block] = open.back();
      plan.places[item.block] = place;
    }
  }
}

void findDefinitions(FunctionPlan& plan) {
  const Function& function = plan.function;
  plan.definitions.resize(function.registers.size());
  plan.addressTaken.resize(function.declarations.size());
  for (uint32_t i = 0; i < function.body.size(); ++i) {
    const Statement& statement = function.body[i];
    if (!writesFirstArgument(statement)) continue;
    for (const Term& term : statement.arguments[0].terms) {
      if (term.kind == Term::Kind::Register) plan.definitions[term.index()].push_back(i);
    }
    for (const Argument& argument : statement.arguments) {
      for (const Term& term : argument.terms) {
        if (term.kind == Term::Kind::Declared && !argument.address) plan.addressTaken[term.index()] = true;
      }
    }
  }
}

void findLinesAndScopes(const Module& module, FunctionPlan& plan) {
  const Function& function = plan.function;
  std::optional<SourceLine> latest;
  for (const Statement& statement : function.body) {
    if (const auto line = module.userLine(statement.location)) latest = line;
    plan.lines.push_back(latest);
  }
  plan.scopes.assign(function.body.size(), 0);
  if (!plan.debug) return;
  // Parents come before their children, so the innermost scope is written last.
  for (uint32_t scope = 1; scope < plan.debug->scopes.size(); ++scope) {
    DebugScope& range = plan.debug->scopes[scope];
    const auto begin = function.labels.find(range.begin);
    const auto end = function.labels.find(range.end);
    if (begin != function.labels.end() && end != function.labels.end()) {
      for (uint32_t i = begin->second; i < end->second; ++i) plan.scopes[i] = scope;
    } else {
      std::ranges::replace(plan.scopes, range.parent, scope);
    }
  }
}

/// nvcc places a kernel's parameter at its symbol, and not in the register that it is loaded into.
void bindLoadsOf(std::string_view symbol, uint32_t variable, FunctionPlan& plan) {
  const Function& function = plan.function;
  for (uint32_t index = 0; index < function.body.size() && !symbol.empty(); ++index) {
    const Statement& load = function.body[index];
    if (!load.mnemonic.starts_with("ld.param") || load.arguments.at(0).terms.size() != 1) continue;
    const Term& target = load.arguments[0].terms[0];
    const Term& source = load.arguments.at(1).terms.at(0);
    if (target.kind == Term::Kind::Register && source.kind == Term::Kind::Declared &&
        function.declarations[source.index()].name == symbol) {
      plan.bindingsAfter.emplace(index, Binding{variable, target.index(), false});
    }
  }
}

/// Location lists follow the text, not the control flow, so only the start of each range is trusted: there the
/// variable is in that register.
void findBindings(const Module& module, FunctionPlan& plan) {
  const Function& function = plan.function;
  std::map<std::string_view, uint32_t> registers;
  for (uint32_t i = 0; i < function.registers.size(); ++i) registers.try_emplace(function.registers[i].name, i);

  for (uint32_t index = 0; index < plan.debug->variables.size(); ++index) {
    const DebugVariable& variable = plan.debug->variables[index];
    if (!module.userLine(variable.declared)) continue;
    std::set<uint32_t> homes;
    for (const dwarf::Place& place : variable.places) {
      if (registers.contains(place.registerName)) homes.insert(registers[place.registerName]);
    }
    const auto bind = [&](uint32_t after, uint32_t home) {
      const Statement* definition = plan.soleDefinition(home);
      const Term* source =
          definition != nullptr && definition->is("mov") ? &definition->arguments.at(1).terms.at(0) : nullptr;
      const bool moved = source != nullptr && source->kind == Term::Kind::Register && homes.contains(source->index());
      const bool received = variable.parameter && homes.size() == 1;
      // A register with several definitions only carries the variable to where the paths of an if or a loop meet.
      plan.bindingsAfter.emplace(after, Binding{index, home, definition != nullptr && !moved && !received});
    };
    for (const dwarf::Place& place : variable.places) {
      if (variable.parameter && variable.type.element.isScalar()) bindLoadsOf(place.symbol, index, plan);
      if (!registers.contains(place.registerName)) continue;
      const uint32_t home = registers[place.registerName];
      const std::vector<uint32_t>& writes = plan.definitions[home];
      const auto from = function.labels.find(place.from);
      if (from == function.labels.end()) {
        for (const uint32_t write : writes) bind(write, home);
      } else if (!writes.empty()) {
        bind(std::max(from->second, writes.front()), home);
      }
    }
  }
}

}  // namespace

CallParts::CallParts(const Statement& statement) {
  auto argument = statement.arguments.begin();
  const auto end = statement.arguments.end();
  if (argument != end && argument->parenthesised) results = (argument++)->terms;
  if (argument == end || argument->terms.empty()) fail("the PTX has a call without a function");
  callee = (argument++)->terms[0];
  if (argument != end && argument->parenthesised) arguments = argument->terms;
}

std::vector<const Function*> calleesOf(const Module& module, const Function& caller, const CallParts& call) {
  if (const Function* direct = module.findFunction(call.callee.name)) return {direct};
  const auto fit = [&](const Function& callee, const std::vector<uint32_t>& declared, const std::vector<Term>& given) {
    return std::ranges::equal(declared, given, [&](uint32_t declaration, const Term& term) {
      return term.kind == Term::Kind::Declared &&
             callee.declarations[declaration].bytes == caller.declarations[term.index()].bytes;
    });
  };
  std::vector<const Function*> callees;
  for (const Function* callee : module.pointedToFunctions()) {
    const bool fits = fit(*callee, callee->parameters, call.arguments) && fit(*callee, callee->results, call.results);
    if (fits && callee->defined && !callee->entry) callees.push_back(callee);
  }
  return callees;
}

FunctionPlan::FunctionPlan(const Module& module, const Function& source)
    : function(source), debug(module.debug().function(source.name)), recursive(reachesItself(module, source)) {
  findBlocks(*this);
  findDefinitions(*this);
  findLinesAndScopes(module, *this);
  if (debug) findBindings(module, *this);
}

uint32_t FunctionPlan::blockOf(uint32_t statement) const {
  return static_cast<uint32_t>(std::ranges::upper_bound(blockStarts, statement) - blockStarts.begin()) - 1;
}

const Statement* FunctionPlan::soleDefinition(uint32_t sourceRegister) const {
  const std::vector<uint32_t>& writes = definitions[sourceRegister];
  return writes.size() == 1 ? &function.body[writes[0]] : nullptr;
}

std::vector<uint32_t> FunctionPlan::longLivedRegisters() const {
  std::vector<uint32_t> firstRun(function.registers.size(), kNone);
  std::set<uint32_t> longLived;
  uint32_t run = 0;
  const auto use = [&](const Term& term) {
    if (term.kind != Term::Kind::Register) return;
    if (firstRun[term.index()] == kNone) firstRun[term.index()] = run;
    if (firstRun[term.index()] != run) longLived.insert(term.index());
  };
  for (uint32_t i = 0; i < function.body.size(); ++i) {
    const Statement& statement = function.body[i];
    if (std::ranges::binary_search(blockStarts, i)) ++run;
    if (statement.guard) use(*statement.guard);
    for (const Argument& argument : statement.arguments) std::ranges::for_each(argument.terms, use);
    if (statement.is("call")) ++run;
  }
  return {longLived.begin(), longLived.end()};
}

}  // namespace warpwalk::ptx
