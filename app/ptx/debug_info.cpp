#include "ptx/debug_info.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <ranges>

namespace warpwalk::ptx {
namespace {

using dwarf::Attribute;
using dwarf::Entry;
using dwarf::Tag;

constexpr std::string_view kMangledPrefix = "_Z";

/// Returns the symbol itself if it is not a mangled C++ name.
std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with(kMangledPrefix)) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  return text ? text.get() : symbol;
}

/// Whether a variable is one that the user wrote, and not one that the compiler or warpwalk added.
bool isVisibleName(const std::string& name) {
  return !name.empty() && !name.starts_with("__") && !name.starts_with(kSharedTypeWitness);
}

}  // namespace

std::string plainName(const std::string& symbol) {
  const std::string name = demangle(symbol);

  // Read backwards, ignoring what is inside brackets. The name ends where the parameter list begins, and it begins
  // after the "::" of a scope or the space of a result type.
  size_t end = name.size();
  int depth = 0;
  for (size_t i = name.size(); i-- > 0;) {
    if (name[i] == ')' || name[i] == '>') ++depth;
    if (name[i] == '(' || name[i] == '<') --depth;
    if (depth != 0) continue;
    if (name[i] == '(' && end == name.size()) end = i;
    if (name[i] == ' ' || name[i] == ':') return name.substr(i + 1, end - i - 1);
  }
  return name.substr(0, end);
}

DebugInfo::DebugInfo(const Syntax& module) : tree_(module) {
  for (const auto& [offset, entry] : tree_.entries()) {
    if (entry.tag == Tag::Subprogram) {
      std::string symbol = tree_.text(entry, Attribute::LinkageName);
      if (symbol.empty()) symbol = tree_.text(entry, Attribute::Name);
      const bool hasCode = entry.attributes.contains(Attribute::LowPc);
      if (hasCode) functions_[symbol] = &entry;
      collectWitnesses(entry, symbol);
    } else if (entry.tag == Tag::Variable) {
      const auto* location = tree_.find(entry, Attribute::Location);
      if (location != nullptr && location->places.size() == 1) variables_[location->places[0].symbol] = &entry;
    }
  }
}

void DebugInfo::collectWitnesses(const Entry& entry, const std::string& function) {
  for (const Entry* child : entry.children) {
    if (child->tag == Tag::LexicalBlock) collectWitnesses(*child, function);
    const std::string name = tree_.text(*child, Attribute::Name);
    if (name.starts_with(kSharedTypeWitness)) {
      witnesses_.emplace(name.substr(kSharedTypeWitness.size()), TypeWitness{function, child});
    }
  }
}

std::vector<Parameter> DebugInfo::describeParameter(const Entry& entry, size_t position) const {
  std::string name = tree_.text(entry, Attribute::Name);
  if (name.empty()) name = fmt::format("argument{}", position + 1);
  std::vector<Leaf> leaves;
  flatten(tree_.typeOf(entry), name, 0, leaves);

  std::vector<Parameter> parameters;
  parameters.reserve(leaves.size());
  for (const auto& [field, pointee] : leaves) {
    // A Parameter can only describe whole bytes.
    if (field.isBitField()) continue;
    parameters.push_back({field.name, field.offset, field.type, describe(pointee).element, isConst(pointee)});
  }
  return parameters;
}

Location DebugInfo::declarationOf(const Entry& entry) const {
  return {.file = static_cast<uint32_t>(tree_.number(entry, Attribute::DeclFile)),
          .line = static_cast<uint32_t>(tree_.number(entry, Attribute::DeclLine))};
}

DebugVariable DebugInfo::describeVariable(const Entry& entry) const {
  DebugVariable variable{.name = tree_.text(entry, Attribute::Name),
                         .type = describe(tree_.typeOf(entry)),
                         .declared = declarationOf(entry),
                         .parameter = entry.tag == Tag::FormalParameter};
  if (const auto* location = tree_.find(entry, Attribute::Location)) variable.places = location->places;
  if (const auto* constant = tree_.find(entry, Attribute::ConstValue)) variable.constant = constant->number;
  return variable;
}

void DebugInfo::collectScope(const Entry& entry, uint32_t parent, DebugFunction& function) const {
  const uint32_t scope =
      append(function.scopes, {parent, tree_.text(entry, Attribute::LowPc), tree_.text(entry, Attribute::HighPc)});
  for (const Entry* child : entry.children) {
    if (child->tag == Tag::LexicalBlock || child->tag == Tag::InlinedSubroutine) {
      collectScope(*child, scope, function);
    } else if (child->tag == Tag::Variable || child->tag == Tag::FormalParameter) {
      DebugVariable variable = describeVariable(*child);
      variable.scope = scope;
      if (isVisibleName(variable.name)) function.variables.push_back(std::move(variable));
    }
  }
}

std::optional<DebugFunction> DebugInfo::function(const std::string& symbol) const {
  const auto found = functions_.find(symbol);
  if (found == functions_.end()) return std::nullopt;
  const Entry& entry = *found->second;

  DebugFunction function{.name = plainName(symbol), .declared = declarationOf(entry)};
  const Entry* result = unqualified(tree_.typeOf(entry));
  if (result != nullptr && scalarOf(*result)) function.result = describe(result);
  for (const Entry* child : entry.children) {
    if (child->tag != Tag::FormalParameter) continue;
    function.parameters.push_back(describeParameter(*child, function.parameters.size()));
  }
  collectScope(entry, kNone, function);
  return function;
}

std::optional<DebugVariable> DebugInfo::describeByWitness(const Declaration& declaration) const {
  std::optional<DebugVariable> best;
  const auto [first, last] = witnesses_.equal_range(plainName(declaration.name));
  for (const auto& [arrayName, witness] : std::ranges::subrange(first, last)) {
    const Entry* pointerType = unqualified(tree_.typeOf(*witness.pointer));
    if (pointerType == nullptr) continue;
    DebugVariable candidate = describeVariable(*witness.pointer);
    candidate.name = arrayName;
    candidate.type = describe(tree_.typeOf(*pointerType));
    if (candidate.type.bytes() != declaration.bytes) continue;

    // Several functions may have an array of this name. The array's symbol contains that of its function, so prefer
    // the witness in exactly that overload, and otherwise take the first in a function of the same name.
    const std::string& function = witness.function;
    const bool sameOverload = function.size() > kMangledPrefix.size() &&
                              declaration.name.find(function.substr(kMangledPrefix.size())) != std::string::npos;
    const bool sameName = demangle(declaration.name).find(plainName(function)) != std::string::npos;
    if (sameOverload || (sameName && !best)) best = candidate;
  }
  return best;
}

std::optional<DebugVariable> DebugInfo::variable(const Declaration& declaration) const {
  const auto found = variables_.find(declaration.name);
  if (found != variables_.end()) return describeVariable(*found->second);
  return describeByWitness(declaration);
}

}  // namespace warpwalk::ptx
