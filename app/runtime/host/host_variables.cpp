#include "runtime/host/host_variables.hpp"

#include <dwarf.h>
#include <fmt/format.h>

#include <ranges>

namespace warpwalk::runtime {
namespace {

bool isStructType(const DwarfEntry& type) {
  return type.tag() == DW_TAG_structure_type || type.tag() == DW_TAG_class_type || type.tag() == DW_TAG_union_type;
}

/// The lengths of an array type, outermost first. One that is not a constant is 0.
std::vector<uint64_t> lengthsOf(const DwarfEntry& array) {
  std::vector<uint64_t> lengths;
  for (const DwarfEntry& range : array.children()) {
    const std::optional<uint64_t> last = range.number(DW_AT_upper_bound);
    lengths.push_back(last ? *last + 1 : range.number(DW_AT_count).value_or(0));
  }
  return lengths;
}

/// Returns 0 if the size is not known.
uint64_t sizeOfType(const std::optional<DwarfEntry>& type) {
  if (!type) return 0;
  if (type->tag() != DW_TAG_array_type) return type->number(DW_AT_byte_size).value_or(0);

  uint64_t bytes = sizeOfType(type->type());
  for (const uint64_t length : lengthsOf(*type)) bytes *= length;
  return bytes;
}

/// The members and base classes that take room in a struct.
std::vector<DwarfEntry> partsOf(const DwarfEntry& type) {
  std::vector<DwarfEntry> parts = type.children();
  std::erase_if(parts,
                [](const DwarfEntry& part) { return part.tag() != DW_TAG_member && part.tag() != DW_TAG_inheritance; });
  return parts;
}

Pointee summaryOf(const std::optional<DwarfEntry>& type) {
  if (!type) return {};
  if (type->tag() == DW_TAG_array_type) return summaryOf(type->type());

  Pointee summary{.kind = Pointee::Kind::Integer, .bytes = sizeOfType(type)};
  summary.hasNarrowParts = summary.bytes < sizeof(uint32_t);
  if (type->tag() == DW_TAG_pointer_type) summary.kind = Pointee::Kind::Pointer;
  if (type->number(DW_AT_encoding) == DW_ATE_float) summary.kind = Pointee::Kind::Floating;
  if (!isStructType(*type)) return summary;

  summary.kind = Pointee::Kind::Struct;
  for (const DwarfEntry& part : partsOf(*type)) {
    const Pointee inner = summaryOf(part.type());
    summary.hasNarrowParts = summary.hasNarrowParts || inner.hasNarrowParts;
    summary.hasBitFields = summary.hasBitFields || inner.hasBitFields || part.number(DW_AT_bit_size).has_value();
  }
  return summary;
}

/// Goes down through arrays and structs to the pointer at `offset`, and adds their subscripts and members to `name`.
std::optional<HostVariables::Pointer> pointerWithin(std::string name, const std::optional<DwarfEntry>& type,
                                                    uint64_t offset) {
  uint64_t bytes = sizeOfType(type);
  if (offset >= bytes) return std::nullopt;
  if (type->tag() == DW_TAG_pointer_type) return HostVariables::Pointer{std::move(name), summaryOf(type->type())};

  if (type->tag() == DW_TAG_array_type) {
    for (const uint64_t length : lengthsOf(*type)) {
      bytes /= length;
      name += fmt::format("[{}]", offset / bytes);
      offset %= bytes;
    }
    return pointerWithin(std::move(name), type->type(), offset);
  }

  if (!isStructType(*type)) return std::nullopt;
  for (const DwarfEntry& part : partsOf(*type)) {
    const uint64_t start = part.number(DW_AT_data_member_location).value_or(0);
    if (offset < start) continue;

    // A base class has no name, and the standard library's own members begin with an underscore.
    const std::string member = part.name();
    const bool isShown = !member.empty() && member[0] != '_';
    if (auto pointer = pointerWithin(isShown ? name + '.' + member : name, part.type(), offset - start)) return pointer;
  }
  return std::nullopt;
}

/// Looks through a pointer or a reference to a struct.
std::optional<DwarfEntry> typeOfMember(std::optional<DwarfEntry> type, std::string_view name) {
  if (type && (type->tag() == DW_TAG_pointer_type || type->tag() == DW_TAG_reference_type)) type = type->type();
  if (!type || !isStructType(*type)) return std::nullopt;
  for (const DwarfEntry& part : partsOf(*type)) {
    if (part.name() == name) return part.type();
  }
  return std::nullopt;
}

HostVariables::InScope::Form formOf(const DwarfEntry& type) {
  using Form = HostVariables::InScope::Form;
  if (type.tag() == DW_TAG_array_type) return Form::Array;
  if (!isStructType(type)) return Form::Other;
  if (type.name().starts_with("array<")) return Form::Array;
  return type.name().starts_with("vector<") ? Form::Vector : Form::Other;
}

}  // namespace

HostVariables::HostVariables(const std::filesystem::path& executable, CallPlaces& places)
    : places_(places), index_(std::async(std::launch::async, indexOf, executable)) {}

HostVariables::Index HostVariables::indexOf(const std::filesystem::path& executable) {
  // GCC puts definitions at the top level, even those in a namespace or a class.
  Index index;
  for (const DwarfEntry& unit : DwarfEntry::unitsOf(executable)) {
    for (const DwarfEntry& entry : unit.children()) {
      if (entry.tag() == DW_TAG_variable) addVariable(index.globals, entry);
      if (entry.tag() != DW_TAG_subprogram) continue;
      if (const auto code = entry.code()) index.functions.emplace(code->end, Function{code->first, entry});
    }
  }
  return index;
}

void HostVariables::addVariable(std::vector<Variable>& variables, const DwarfEntry& entry) {
  // Without optimisation, a variable is at a fixed address, or at a fixed distance from the base of its frame.
  const std::span<const uint8_t> location = entry.expression(DW_AT_location);
  if (location.empty()) return;
  const std::optional<DwarfEntry> type = entry.type();
  if (!type) return;

  if (location[0] == DW_OP_addr && location.size() == 1 + sizeof(uint64_t)) {
    variables.push_back(
        {entry.name(), *type, sizeOfType(type), false, loadBits(&location[1], sizeof(uint64_t)), formOf(*type)});
  } else if (location[0] == DW_OP_fbreg) {
    std::string operand(location.begin() + 1, location.end());
    Dwarf_Unsigned length = 0;
    Dwarf_Signed distance = 0;
    dwarf_decode_signed_leb128(operand.data(), &length, &distance, operand.data() + operand.size());
    if (length != operand.size()) return;
    variables.push_back({entry.name(), *type, sizeOfType(type), true, static_cast<uint64_t>(distance), formOf(*type)});
  }
}

void HostVariables::addVariablesOfScope(std::vector<Variable>& variables, const DwarfEntry& scope,
                                        uint64_t instruction) {
  for (const DwarfEntry& entry : scope.children()) {
    if (entry.tag() == DW_TAG_variable || entry.tag() == DW_TAG_formal_parameter) addVariable(variables, entry);
    if (entry.tag() != DW_TAG_lexical_block) continue;

    // A block with a destructor is in pieces, and another block's variables may have the same place in the frame.
    const std::vector<DwarfEntry::Code> pieces = entry.pieces();
    const auto holds = [&](DwarfEntry::Code piece) { return instruction >= piece.first && instruction < piece.end; };
    if (pieces.empty() || std::ranges::any_of(pieces, holds)) addVariablesOfScope(variables, entry, instruction);
  }
}

const std::vector<HostVariables::Variable>& HostVariables::variablesAt(uint64_t returnAddress) {
  const auto [scope, added] = scopes_.try_emplace(returnAddress);
  if (!added) return scope->second;

  const uint64_t instruction = returnAddress - 1;
  const std::map<uint64_t, Function>& functions = index_.get().functions;
  const auto function = functions.upper_bound(instruction);
  if (function != functions.end() && function->second.first <= instruction) {
    addVariablesOfScope(scope->second, function->second.entry, instruction);
  }
  return scope->second;
}

HostVariables::Found HostVariables::find(uint64_t address, const stand_in::Call& call) {
  // Variables of different blocks may share their room. Then the one that reaches furthest counts.
  Found found;
  const auto consider = [&](const Variable& variable, uint64_t start, uint64_t frame) {
    if (address < start || address - start >= variable.bytes) return;
    if (found.variable == nullptr || start + variable.bytes >= found.address + found.variable->bytes) {
      found = {&variable, start, frame};
    }
  };

  for (const Variable& variable : index_.get().globals) consider(variable, variable.place, 0);
  for (size_t depth = 0; depth < call.frames.size(); ++depth) {
    if (!stand_in::isProgramCode(call.frames[depth])) continue;
    for (const Variable& variable : variablesAt(call.frames[depth])) {
      consider(variable, variable.place + (variable.inFrame ? call.frameBases[depth] : 0), call.frames[depth]);
    }
  }
  return found;
}

std::vector<HostVariables::InScope> HostVariables::inScope(const stand_in::Call& call) {
  std::vector<InScope> found;
  const auto add = [&](const Variable& variable, uint64_t frameBase) {
    // The names of the compiler's and the libraries' own variables begin with an underscore.
    if (variable.name.empty() || variable.name[0] == '_' || variable.place == 0 ||
        (variable.inFrame && frameBase == 0)) {
      return;
    }
    found.push_back(
        {variable.name, variable.place + (variable.inFrame ? frameBase : 0), variable.bytes, variable.form});
  };

  for (size_t depth = call.frames.size(); depth-- > 0;) {
    if (!stand_in::isProgramCode(call.frames[depth]) || !isUsersCode(call.frames[depth])) continue;
    for (const Variable& variable : variablesAt(call.frames[depth])) add(variable, call.frameBases[depth]);
  }
  for (const Variable& variable : index_.get().globals) add(variable, 0);
  return found;
}

std::optional<HostVariables::Extent> HostVariables::extentAt(uint64_t address, const stand_in::Call& call) {
  const Found found = find(address, call);
  if (found.variable == nullptr) return std::nullopt;
  return Extent{found.variable->name, found.address, found.variable->bytes};
}

std::optional<HostVariables::Pointer> HostVariables::pointerAt(uint64_t address, const stand_in::Call& call) {
  const Found found = find(address, call);
  if (found.variable == nullptr || (found.frame != 0 && !isUsersCode(found.frame))) return std::nullopt;
  return pointerWithin(found.variable->name, found.variable->type, address - found.address);
}

std::optional<DwarfEntry> HostVariables::typeOfName(std::string_view name, uint64_t returnAddress) {
  const auto typeIn = [](const std::vector<Variable>& scope, std::string_view wanted) -> std::optional<DwarfEntry> {
    const auto innermostFirst = scope | std::views::reverse;
    const auto found = std::ranges::find(innermostFirst, wanted, &Variable::name);
    return found != innermostFirst.end() ? std::optional(found->type) : std::nullopt;
  };

  const std::vector<Variable>& locals = variablesAt(returnAddress);
  if (auto local = typeIn(locals, name)) return local;
  if (auto member = typeOfMember(typeIn(locals, "this"), name)) return member;
  return typeIn(index_.get().globals, name);
}

std::optional<HostVariables::Declaration> HostVariables::lookUp(source::TokenSpan path, const stand_in::Call& call) {
  const auto frame = std::ranges::find_if(call.frames, [&](uint64_t address) { return isUsersCode(address); });
  if (frame == call.frames.end() || path.empty()) return std::nullopt;

  std::optional<DwarfEntry> type = typeOfName(path[0], *frame);
  for (size_t index = 1; index < path.size(); ++index) {
    if (path[index] == "-" && index + 1 < path.size() && path[index + 1] == ">") continue;
    if (!source::isOneOf(path[index], {".", ">"}) || index + 1 == path.size()) return std::nullopt;
    type = typeOfMember(type, path[++index]);
  }
  if (type && type->tag() == DW_TAG_reference_type) type = type->type();
  if (!type) return std::nullopt;

  const bool isPointer = type->tag() == DW_TAG_pointer_type;
  return Declaration{isPointer, isStructType(*type) && type->name().starts_with("vector<"),
                     summaryOf(isPointer ? type->type() : type)};
}

}  // namespace warpwalk::runtime
