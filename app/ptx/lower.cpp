#include "ptx/lower.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "ptx/lowering.hpp"
#include "trace/features.hpp"

namespace warpwalk::ptx {

Program lower(const Module& module, std::string_view symbol) {
  const Function* root = module.findFunction(symbol);
  if (root == nullptr || !root->defined) fail("the PTX has no function {}", symbol);
  try {
    return Lowering(module).lowerRoot(*root);
  } catch (const std::out_of_range&) {
    // Inline assembly comes through the compiler unchecked.
    fail("an instruction in {} lacks an operand", plainName(root->name));
  }
}

void Lowering::unsupported(std::string_view what) {
  fail("{}: warpwalk does not support {}", builder_.program().placeOf(builder_.origin().line), what);
}

void Lowering::unsupported(const Statement& statement) {
  unsupported(unsupportedText("the PTX instruction", statement.mnemonic));
}

const FunctionPlan& Lowering::planOf(const Function& function) {
  return plans_.try_emplace(&function, module_, function).first->second;
}

Program Lowering::lowerRoot(const Function& root) {
  const FunctionPlan& plan = planOf(root);
  Program& program = builder_.program();
  program.name = plainName(root.name);
  program.symbol = root.name;
  program.files = module_.userFiles();
  program.maxThreads = root.maxThreads;
  program.line = module_.userLine(plan.debug ? plan.debug->declared : Location{}).value_or(SourceLine{});
  builder_.setOrigin({program.line});
  describeParameters(plan);

  Instance instance = instantiate(root, nullptr);
  const auto loadParameter = [&](uint32_t result, uint32_t offset) {
    builder_.emit({.op = Op::LoadParameter,
                   .mnemonic = fmt::format("ld.b{}", 8 * builder_.bytesOf(result)),
                   .results = {result},
                   .offset = offset});
  };
  for (size_t i = 0; i < root.parameters.size() && !root.entry; ++i) {
    uint32_t offset = parameterOffsets_[i];
    for (const uint32_t word : wordsOf(instance, root.parameters[i])) {
      loadParameter(word, offset);
      offset += builder_.bytesOf(word);
    }
  }
  runInlined(instance);
  if (!program.parameters.empty() && program.parameters.back().name == kResultParameter) {
    const Parameter& result = program.parameters.back();
    const uint32_t pointer = builder_.newRegister(8);
    loadParameter(pointer, result.offset);
    emitAccess({.op = Op::Store,
                .mnemonic = fmt::format("st.b{}", 8 * result.pointee.size),
                .inputs = {Operand::ofRegister(pointer), Operand::ofRegister(wordsOf(instance, root.results[0])[0])}},
               result.pointee.size);
  }
  builder_.setOrigin(
      {plan.lines.empty() ? program.line : plan.lines.back().value_or(program.line), instance.firstScope});
  builder_.stop(SiteKind::Exit);
  finishSharedArrays();
  return builder_.finish();
}

void Lowering::describeParameters(const FunctionPlan& plan) {
  Program& program = builder_.program();
  const Function& function = plan.function;
  // A program passes its own arguments, so it needs no description of them.
  const bool described = plan.debug && plan.debug->parameters.size() == function.parameters.size();
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Declaration& declaration = function.declarations[function.parameters[i]];
    const uint32_t offset = alignUp(program.parameterBytes, declaration.alignment);
    parameterOffsets_.push_back(offset);
    program.parameterBytes =
        offset + static_cast<uint32_t>(function.entry ? declaration.bytes : alignUp(declaration.bytes, 8));
    for (Parameter parameter : described ? plan.debug->parameters[i] : std::vector<Parameter>{}) {
      if (uint64_t{parameter.offset} + sizeOf(parameter.type) > declaration.bytes) {
        fail("the PTX's debug information gives {} another size than its code does", parameter.name);
      }
      parameter.offset += offset;
      program.parameters.push_back(std::move(parameter));
    }
  }
  if (described && plan.debug->result && !function.results.empty()) {
    const uint32_t offset = alignUp(program.parameterBytes, 8);
    program.parameters.push_back({std::string(kResultParameter), offset, Scalar::Pointer, plan.debug->result->element});
    program.parameterBytes = offset + 8;
  }
}

Instance Lowering::instantiate(const Function& function, Instance* caller) {
  Instance instance{.plan = planOf(function), .caller = caller, .callOrigin = builder_.origin()};
  instance.registers.assign(function.registers.size(), kNone);
  instance.storage.resize(function.declarations.size());
  instance.entry = builder_.newLabel();
  instance.exit = builder_.newLabel();
  instance.blockLabels.resize(instance.plan.blockStarts.size());
  std::ranges::generate(instance.blockLabels, [this] { return builder_.newLabel(); });
  instance.blockLabels.back() = instance.exit;
  if (instance.plan.recursive) instance.returnNumber = builder_.newRegister(4);
  return instance;
}

void Lowering::declareVariables(Instance& instance) {
  const std::optional<DebugFunction>& debug = instance.plan.debug;
  if (!debug || !module_.userLine(debug->declared)) return;
  Program& program = builder_.program();
  instance.firstScope = size32(program.scopeParents);
  for (const DebugScope& scope : debug->scopes) {
    program.scopeParents.push_back(scope.parent == kNone ? instance.callOrigin.scope
                                                         : instance.firstScope + scope.parent);
  }
  for (const DebugVariable& source : debug->variables) {
    const auto line = module_.userLine(source.declared);
    instance.variables.push_back(line ? size32(program.variables) : kNone);
    if (!line) continue;
    program.variables.push_back({.name = source.name,
                                 .element = source.type.element,
                                 .length = source.type.shape.empty() ? 0 : static_cast<uint32_t>(source.type.length()),
                                 .scope = instance.firstScope + source.scope,
                                 .line = *line,
                                 .argument = source.parameter && source.scope == 0 && instance.caller == nullptr});
    if (source.constant) {
      builder_.emit(
          {.op = Op::Bind, .inputs = {Operand::ofInteger(*source.constant)}, .target = instance.variables.back()});
    }
  }
}

void Lowering::setOrigin(const Instance& instance, uint32_t statement) {
  const FunctionPlan& plan = instance.plan;
  const Location location = plan.function.body[statement].location;
  builder_.setOrigin(
      {plan.lines[statement].value_or(instance.callOrigin.line),
       instance.firstScope == kNone ? instance.callOrigin.scope : instance.firstScope + plan.scopes[statement],
       !module_.userLine(location) || location.column == 0});
}

void Lowering::lowerBody(Instance& instance) {
  const FunctionPlan& plan = instance.plan;
  std::vector<ProgramBuilder::Origin> loopOrigins;
  for (const auto [kind, block] : plan.order) {
    if (kind == OrderItem::Kind::Block) {
      lowerBlock(instance, block);
    } else if (kind == OrderItem::Kind::LoopBegin) {
      // A loop is named by its first instruction, not by the label before it, which still has the previous line.
      uint32_t first = plan.blockStarts[block];
      while (first + 1 < plan.blockStarts[block + 1] && plan.function.body[first].isLabel()) ++first;
      setOrigin(instance, first);
      loopOrigins.push_back(builder_.origin());
      builder_.beginLoop(builder_.origin().library);
      instance.latches[block] = builder_.newLabel();
    } else {
      builder_.place(instance.latches.extract(block).mapped());
      builder_.setOrigin(loopOrigins.back());
      loopOrigins.pop_back();
      builder_.endLoop(instance.blockLabels[block]);
    }
  }
}

namespace {

/// All backward jumps of a loop go through its one latch, where the lanes gather for the next pass.
ProgramBuilder::Label labelFor(const Instance& instance, uint32_t block) {
  const auto latch = instance.latches.find(block);
  return latch != instance.latches.end() ? latch->second : instance.blockLabels[block];
}

}  // namespace

void Lowering::lowerBlock(Instance& instance, uint32_t block) {
  const FunctionPlan& plan = instance.plan;
  const std::vector<Statement>& body = plan.function.body;
  const bool users = instance.firstScope != kNone;
  builder_.place(instance.blockLabels[block]);
  std::optional<Location> latest;
  for (uint32_t i = plan.blockStarts[block]; i < plan.blockStarts[block + 1]; ++i) {
    const Statement& statement = body[i];
    if (!statement.isLabel()) {
      if (users && latest && statement.location != *latest) builder_.endStatement();
      latest = statement.location;
    }
    if (!statement.isLabel() || !latest) setOrigin(instance, i);
    if (statement.is("bra") || statement.is("ret")) {
      if (users) builder_.endStatement();
      lowerBranch(instance, block, statement);
      if (!statement.guard) return;
    } else if (statement.guard) {
      const ProgramBuilder::Label after = builder_.newLabel();
      Term skip = *statement.guard;
      skip.negated = !skip.negated;
      builder_.jumpIf(operandOf(instance, skip), after);
      lowerInstruction(instance, statement);
      builder_.place(after);
    } else if (!statement.isLabel()) {
      lowerInstruction(instance, statement);
    }
    if (users) bindVariables(instance, i);
  }
  if (users) builder_.endStatement();
  builder_.jump(labelFor(instance, block + 1));
}

void Lowering::lowerBranch(Instance& instance, uint32_t block, const Statement& statement) {
  const FunctionPlan& plan = instance.plan;
  const uint32_t target =
      statement.is("ret") ? size32(plan.places) : plan.blockOf(statement.arguments[0].terms[0].index());
  const ProgramBuilder::Label label = labelFor(instance, target);
  if (!statement.guard) return builder_.jump(label);
  const Operand predicate = operandOf(instance, *statement.guard);
  if (builder_.origin().library || statement.guard->kind != Term::Kind::Register) {
    return builder_.jumpIf(predicate, label);
  }

  // The compiler writes `if (c)` as `not.pred` and a jump past the body.
  const Statement* definition = plan.soleDefinition(statement.guard->index());
  const bool trueWhenTaken = (definition != nullptr && definition->is("not")) == statement.guard->negated;
  const uint32_t whenFalse = trueWhenTaken ? block + 1 : target;
  const uint32_t loopEnd = plan.loopEnds[block];
  const bool testsLoop = loopEnd != kNone && (whenFalse >= plan.places.size() || plan.places[whenFalse] > loopEnd);
  // Before the branch for the left side of && or ||, it sets a predicate to the short-cut result.
  const auto first = plan.function.body.begin();
  const bool continues =
      std::any_of(first + plan.blockStarts[block], first + plan.blockStarts[block + 1], [&](const Statement& s) {
        return s.mnemonic == "mov.pred" && plan.soleDefinition(s.arguments.at(0).terms.at(0).index()) == nullptr;
      });
  builder_.branch(predicate, label, {.kind = SiteKind::Branch, .trueWhenTaken = trueWhenTaken, .testsLoop = testsLoop},
                  continues);
}

void Lowering::bindVariables(Instance& instance, uint32_t statement) {
  const auto [first, last] = instance.plan.bindingsAfter.equal_range(statement);
  for (auto entry = first; entry != last; ++entry) {
    const Binding& binding = entry->second;
    const Statement* definition = instance.plan.soleDefinition(binding.sourceRegister);
    const bool inPrologue = definition != nullptr && definition->location.column == 0;
    builder_.emit({.op = Op::Bind,
                   .inputs = {Operand::ofRegister(registerOf(instance, binding.sourceRegister))},
                   .target = instance.variables[binding.variable],
                   .completesSite = binding.assigns && !inPrologue && builder_.noteAssignment()});
  }
}

}  // namespace warpwalk::ptx
