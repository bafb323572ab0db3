#include "ptx/module.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace warpwalk::ptx {
namespace {

/// Function pointers are small numbers, which lie in no array's range.
constexpr uint64_t kFirstFunctionAddress = 0x1000;
constexpr uint64_t kLargestVariable = uint64_t{1} << 30;

bool isBuffer(const Declaration& declaration) {
  return declaration.space == StateSpace::Global || declaration.space == StateSpace::Constant;
}

}  // namespace

Array arrayOf(const Module& module, const Declaration& declaration) {
  Array array{.name = plainName(declaration.name),
              .space = declaration.space == StateSpace::Shared     ? Space::Shared
                       : declaration.space == StateSpace::Constant ? Space::Constant
                                                                   : Space::Global,
              .bytes = declaration.bytes};
  const auto source = module.debug().variable(declaration);
  if (source && (declaration.external || source->type.bytes() == declaration.bytes)) {
    array.name = source->name;
    array.element = source->type.element;
    array.shape = source->type.shape;
  } else {
    const uint32_t bytes = std::min(declaration.alignment, 4U);
    const bool typed = declaration.type.kind != PtxType::Kind::Bits || array.bytes % bytes != 0;
    array.element = ElementType::of((typed ? declaration.type : PtxType{PtxType::Kind::Bits, bytes}).scalar());
    if (array.length() != 1) array.shape = {array.length()};
  }
  // NVRTC does not describe a function's static variables, but their symbols show them to be the user's.
  const bool users = source ? module.userLine(source->declared).has_value() : declaration.name.starts_with("_ZZ");
  array.hidden = !users && array.space != Space::Shared;
  return array;
}

Module::Module(std::string_view text, uint32_t firstBuffer)
    : syntax_(parse(text)), debug_(syntax_), firstBuffer_(firstBuffer) {
  for (const auto& [number, name] : syntax_.files) {
    if (!name.starts_with("<toolkit>/")) userFileIndex_[number] = append(userFiles_, name);
  }
  // A library's kernel may have no line of the user's at all.
  if (userFiles_.empty()) userFiles_.emplace_back("<toolkit>");
  for (const Function& function : syntax_.functions) {
    addresses_[function.name] = kFirstFunctionAddress + 16 * functions_.size();
    functions_[function.name] = &function;
  }
  collectVariables();
  collectPointedToFunctions();
}

void Module::collectVariables() {
  for (const Declaration& declaration : syntax_.variables) {
    if (!isBuffer(declaration)) continue;
    ModuleVariable variable{declaration.name, arrayOf(*this, declaration), {}, declaration.initialiser.has_value()};
    if (declaration.bytes > kLargestVariable) fail("the variable {} is larger than 1 GiB", variable.array.name);
    addresses_[declaration.name] = baseOf(variable.array.space, firstBuffer_ + size32(variables_));
    variables_.push_back(std::move(variable));
  }
  auto variable = variables_.begin();
  for (const Declaration& declaration : syntax_.variables) {
    if (!isBuffer(declaration)) continue;
    Data data = declaration.initialiser.value_or(Data{});
    for (const auto& [offset, relocation] : data.relocations) {
      const uint64_t address = addressOf(relocation.name).value_or(0) + relocation.addend;
      std::memcpy(&data.bytes[offset], &address, declaration.type.bytes);
    }
    data.bytes.resize(declaration.bytes);
    (variable++)->initial = std::move(data.bytes);
  }
}

void Module::collectPointedToFunctions() {
  const auto note = [this](const std::string& name) {
    const Function* function = findFunction(name);
    if (function != nullptr && std::ranges::count(pointedTo_, function) == 0) pointedTo_.push_back(function);
  };
  for (const Declaration& declaration : syntax_.variables) {
    if (!declaration.initialiser) continue;
    for (const auto& [offset, relocation] : declaration.initialiser->relocations) note(relocation.name);
  }
  for (const Function& function : syntax_.functions) {
    for (const Statement& statement : function.body) {
      if (statement.is("mov") && statement.arguments.size() == 2) note(statement.arguments[1].terms.at(0).name);
    }
  }
}

std::vector<UserFunction> Module::userFunctions() const {
  std::vector<UserFunction> found;
  for (const Function& function : syntax_.functions) {
    const auto located = std::ranges::find_if(function.body, [](const Statement& s) { return s.location.line != 0; });
    if (located == function.body.end() || !userLine(located->location)) continue;
    found.push_back({plainName(function.name), function.name, function.entry, located->location.line});
  }
  std::ranges::stable_sort(found, {}, &UserFunction::line);
  return found;
}

const ModuleVariable* Module::variableAt(uint64_t address) const {
  const uint64_t index = arrayIndexOf(address) - firstBuffer_;
  return index < variables_.size() && spaceOf(address) <= Space::Constant ? &variables_[index] : nullptr;
}

std::optional<SourceLine> Module::userLine(Location location) const {
  const auto file = userFileIndex_.find(location.file);
  if (file == userFileIndex_.end() || location.line == 0) return std::nullopt;
  return SourceLine{file->second, location.line};
}

const Function* Module::findFunction(std::string_view symbol) const {
  const auto found = functions_.find(symbol);
  return found == functions_.end() ? nullptr : found->second;
}

std::optional<uint64_t> Module::addressOf(std::string_view symbol) const {
  const auto found = addresses_.find(symbol);
  return found == addresses_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpwalk::ptx
