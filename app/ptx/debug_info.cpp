#include "ptx/debug_info.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>

#include "base/error.hpp"

namespace warpwalk::ptx {
namespace {

using dwarf::Attribute;
using dwarf::Entry;
using dwarf::Tag;

/// Members beyond this many in one element are not shown.
constexpr size_t kMostFields = 4096;
/// These bound the work of describing what pointers lead to.
constexpr size_t kMostFieldsFollowed = 32;
constexpr int kMostPointersFollowed = 2;

/// Only damaged information has a type that is made of itself.
void requireShallow(size_t depth) {
  constexpr size_t kDeepestType = 1000;
  if (depth > kDeepestType) fail("the PTX's debug information has a type that contains itself");
}

bool isQualifier(Tag tag) {
  return tag == Tag::Typedef || tag == Tag::ConstType || tag == Tag::VolatileType || tag == Tag::RestrictType;
}

bool isPointer(Tag tag) {
  return tag == Tag::PointerType || tag == Tag::ReferenceType || tag == Tag::RvalueReferenceType;
}

/// Turns the field for a bit-field's storage unit into that for its bits. Returns false if they span over 8 bytes.
bool narrowToBits(const dwarf::Tree& tree, const Entry& member, Field& field) {
  const uint64_t count = tree.number(member, Attribute::BitSize);
  // DWARF counts from the unit's highest bit. In a packed struct that is negative, and wraps around.
  const auto first = static_cast<uint8_t>(8 * tree.number(member, Attribute::ByteSize) -
                                          tree.number(member, Attribute::BitOffset) - count);
  if (count == 0 || count > 64U - first % 8) return false;

  field.offset += first / 8;
  field.firstBit = first % 8;
  field.bitCount = static_cast<uint8_t>(count);
  return true;
}

std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  return text ? text.get() : symbol;
}

}  // namespace

std::string plainName(const std::string& symbol) {
  std::string name = demangle(symbol);
  // Read from the end: past the parameter list, up to a scope or a result type outside any brackets.
  size_t end = name.size();
  int depth = 0;
  for (size_t i = name.size(); i-- > 0;) {
    depth += name[i] == ')' || name[i] == '>' ? 1 : name[i] == '(' || name[i] == '<' ? -1 : 0;
    if (depth != 0) continue;
    if (name[i] == '(' && end == name.size()) end = i;
    if (name[i] == ' ' || name[i] == ':') return name.substr(i + 1, end - i - 1);
  }
  return name.substr(0, end);
}

uint64_t SourceType::length() const {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
}

DebugInfo::DebugInfo(const Syntax& module) : tree_(module) {
  for (const auto& [offset, entry] : tree_.entries()) {
    if (entry.tag == Tag::Subprogram) {
      std::string symbol = tree_.text(entry, Attribute::LinkageName);
      if (symbol.empty()) symbol = tree_.text(entry, Attribute::Name);
      if (entry.attributes.contains(Attribute::LowPc)) functions_[symbol] = &entry;
      collectWitnesses(entry, symbol);
    }
    const auto* location = entry.tag == Tag::Variable ? tree_.find(entry, Attribute::Location) : nullptr;
    if (location != nullptr && location->places.size() == 1) variables_[location->places[0].symbol] = &entry;
  }
}

void DebugInfo::collectWitnesses(const Entry& entry, const std::string& function) {
  for (const Entry* child : entry.children) {
    if (child->tag == Tag::LexicalBlock) collectWitnesses(*child, function);
    const std::string name = tree_.text(*child, Attribute::Name);
    if (name.starts_with(kSharedTypeWitness)) {
      witnesses_.emplace(name.substr(kSharedTypeWitness.size()), std::pair(function, child));
    }
  }
}

const Entry* DebugInfo::unqualified(const Entry* type) const {
  for (size_t depth = 0; type != nullptr && isQualifier(type->tag); type = tree_.typeOf(*type)) requireShallow(++depth);
  return type;
}

bool DebugInfo::isConst(const Entry* type) const {
  for (size_t depth = 0; type != nullptr && (isQualifier(type->tag) || type->tag == Tag::ArrayType);
       type = tree_.typeOf(*type)) {
    requireShallow(++depth);
    if (type->tag == Tag::ConstType) return true;
  }
  return false;
}

std::optional<Scalar> DebugInfo::scalarOf(const Entry& type) const {
  if (isPointer(type.tag)) return Scalar::Pointer;
  if (tree_.text(type, Attribute::Name) == "__half") return Scalar::F16;
  const auto bytes = static_cast<uint32_t>(tree_.number(type, Attribute::ByteSize));
  if ((type.tag != Tag::BaseType && type.tag != Tag::EnumerationType) || bytes == 0 || bytes > 8) return std::nullopt;
  constexpr uint64_t kBoolean = 2;
  constexpr uint64_t kFloat = 4;
  constexpr uint64_t kUnsigned = 7;
  constexpr uint64_t kUnsignedChar = 8;
  switch (tree_.number(type, Attribute::Encoding)) {
    case kBoolean: return Scalar::Bool;
    case kFloat: return PtxType{PtxType::Kind::Float, bytes}.scalar();
    case kUnsigned:
    case kUnsignedChar: return PtxType{PtxType::Kind::Unsigned, bytes}.scalar();
    default: return PtxType{PtxType::Kind::Signed, bytes}.scalar();
  }
}

const Entry* DebugInfo::peelArrays(const Entry* type, std::vector<uint64_t>& shape) const {
  size_t depth = 0;
  for (type = unqualified(type); type != nullptr && type->tag == Tag::ArrayType;
       type = unqualified(tree_.typeOf(*type))) {
    requireShallow(++depth);
    for (const Entry* range : type->children) {
      const auto* last = tree_.find(*range, Attribute::UpperBound);
      shape.push_back(last != nullptr ? last->number + 1 : tree_.number(*range, Attribute::Count));
    }
  }
  return type;
}

uint64_t DebugInfo::byteSize(const Entry* type) const {
  if (type == nullptr) return 1;
  return isPointer(type->tag) ? 8 : std::max<uint64_t>(tree_.number(*type, Attribute::ByteSize), 1);
}

void DebugInfo::flatten(const Entry* type, const std::string& name, uint32_t offset, std::vector<Leaf>& leaves,
                        size_t depth) const {
  requireShallow(depth);
  SourceType array;
  type = peelArrays(type, array.shape);
  if (type == nullptr || leaves.size() >= kMostFields) return;
  if (!array.shape.empty()) {
    for (uint64_t index = 0; index < std::min<uint64_t>(array.length(), kMostFields); ++index) {
      std::string subscripts;
      for (uint64_t rest = index, axis = array.shape.size(); axis-- > 0; rest /= array.shape[axis]) {
        subscripts.insert(0, fmt::format("[{}]", rest % array.shape[axis]));
      }
      flatten(type, name + subscripts, offset + static_cast<uint32_t>(index * byteSize(type)), leaves, depth + 1);
    }
  } else if (const auto scalar = scalarOf(*type)) {
    leaves.push_back({{name, offset, *scalar}, isPointer(type->tag) ? tree_.typeOf(*type) : nullptr});
  } else {
    for (const Entry* member : type->children) {
      const auto* location = tree_.find(*member, Attribute::DataMemberLocation);
      const bool stored = location != nullptr || (type->tag == Tag::UnionType && member->tag == Tag::Member);
      if (!stored) continue;
      const uint64_t start = location == nullptr        ? 0
                             : location->places.empty() ? location->number
                                                        : location->places[0].offset;
      const std::string memberName = tree_.text(*member, Attribute::Name);
      // Base classes appear as members with names of the compiler's own.
      const bool named = !memberName.empty() && !memberName.starts_with("__b_");
      const bool bitField = tree_.find(*member, Attribute::BitSize) != nullptr;
      // A bit-field with no name is padding.
      if (bitField && !named) continue;

      const size_t before = leaves.size();
      flatten(tree_.typeOf(*member), named ? name + "." + memberName : name, offset + static_cast<uint32_t>(start),
              leaves, depth + 1);
      if (bitField && leaves.size() > before && !narrowToBits(tree_, *member, leaves.back().field)) leaves.pop_back();
      if (type->tag == Tag::UnionType) break;
    }
  }
}

SourceType DebugInfo::describe(const Entry* type, int pointersFollowed) const {
  SourceType described;
  const Entry* element = peelArrays(type, described.shape);
  if (element == nullptr) return described;
  const auto follow = [&](Field& field, const Entry* pointee) {
    pointee = unqualified(pointee);
    field.pointsToOwnType = pointee == element;
    if (pointee == nullptr || field.pointsToOwnType || pointersFollowed == kMostPointersFollowed) return;
    field.pointee = std::make_shared<ElementType>(describe(pointee, pointersFollowed + 1).element);
  };
  if (const auto scalar = scalarOf(*element)) {
    described.element = ElementType::of(*scalar);
    if (isPointer(element->tag)) follow(described.element.fields[0], tree_.typeOf(*element));
    return described;
  }
  std::vector<Leaf> leaves;
  flatten(element, "", 0, leaves);
  described.element.size = static_cast<uint32_t>(byteSize(element));
  std::erase_if(leaves,
                [&](const Leaf& leaf) { return leaf.field.offset + leaf.field.bytes() > described.element.size; });
  if (leaves.empty()) return described;
  described.element.name = tree_.text(*element, Attribute::Name);
  if (described.element.name.empty()) described.element.name = "struct";
  described.element.fields.clear();
  for (Leaf& leaf : leaves) {
    if (leaves.size() <= kMostFieldsFollowed) follow(leaf.field, leaf.pointee);
    described.element.fields.push_back(std::move(leaf.field));
  }
  return described;
}

std::vector<Parameter> DebugInfo::describeParameter(const Entry& entry, size_t position) const {
  std::string name = tree_.text(entry, Attribute::Name);
  if (name.empty()) name = fmt::format("argument{}", position + 1);
  std::vector<Leaf> leaves;
  flatten(tree_.typeOf(entry), name, 0, leaves);
  std::vector<Parameter> parameters;
  parameters.reserve(leaves.size());
  for (const auto& [field, pointee] : leaves) {
    // A parameter is whole bytes.
    if (field.isBitField()) continue;
    parameters.push_back({field.name, field.offset, field.type, describe(pointee).element, isConst(pointee)});
  }
  return parameters;
}

DebugVariable DebugInfo::describeVariable(const Entry& entry) const {
  DebugVariable variable{.name = tree_.text(entry, Attribute::Name),
                         .type = describe(tree_.typeOf(entry)),
                         .declared = {static_cast<uint32_t>(tree_.number(entry, Attribute::DeclFile)),
                                      static_cast<uint32_t>(tree_.number(entry, Attribute::DeclLine))},
                         .parameter = entry.tag == Tag::FormalParameter};
  if (const auto* location = tree_.find(entry, Attribute::Location)) variable.places = location->places;
  if (const auto* constant = tree_.find(entry, Attribute::ConstValue)) variable.constant = constant->number;
  return variable;
}

void DebugInfo::collectScope(const Entry& entry, uint32_t parent, DebugFunction& function) const {
  const uint32_t scope =
      append(function.scopes, {parent, tree_.text(entry, Attribute::LowPc), tree_.text(entry, Attribute::HighPc)});
  for (const Entry* child : entry.children) {
    if (child->tag == Tag::LexicalBlock || child->tag == Tag::InlinedSubroutine) collectScope(*child, scope, function);
    if (child->tag != Tag::Variable && child->tag != Tag::FormalParameter) continue;
    DebugVariable variable = describeVariable(*child);
    variable.scope = scope;
    if (variable.name.empty() || variable.name.starts_with("__") || variable.name.starts_with(kSharedTypeWitness)) {
      continue;
    }
    function.variables.push_back(std::move(variable));
  }
}

std::optional<DebugFunction> DebugInfo::function(const std::string& symbol) const {
  const auto found = functions_.find(symbol);
  if (found == functions_.end()) return std::nullopt;
  const Entry& entry = *found->second;
  DebugFunction function{.name = plainName(symbol), .declared = describeVariable(entry).declared};
  if (const Entry* result = unqualified(tree_.typeOf(entry)); result != nullptr && scalarOf(*result)) {
    function.result = describe(result);
  }
  for (const Entry* child : entry.children) {
    if (child->tag != Tag::FormalParameter) continue;
    function.parameters.push_back(describeParameter(*child, function.parameters.size()));
  }
  collectScope(entry, kNone, function);
  return function;
}

std::optional<DebugVariable> DebugInfo::variable(const Declaration& declaration) const {
  if (const auto found = variables_.find(declaration.name); found != variables_.end()) {
    return describeVariable(*found->second);
  }
  std::optional<DebugVariable> best;
  const auto [first, last] = witnesses_.equal_range(plainName(declaration.name));
  for (auto witness = first; witness != last; ++witness) {
    const auto& [function, entry] = witness->second;
    const Entry* pointer = unqualified(tree_.typeOf(*entry));
    if (pointer == nullptr) continue;
    DebugVariable candidate = describeVariable(*entry);
    candidate.name = witness->first;
    candidate.type = describe(tree_.typeOf(*pointer));
    const bool sameFunction = demangle(declaration.name).find(plainName(function)) != std::string::npos;
    const bool sameOverload = function.size() > 2 && declaration.name.find(function.substr(2)) != std::string::npos;
    if (candidate.type.bytes() == declaration.bytes && (sameOverload || (sameFunction && !best))) best = candidate;
  }
  return best;
}

}  // namespace warpwalk::ptx
