#include "source/diagnostics.hpp"

#include <fmt/format.h>

#include <cctype>
#include <numeric>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "source/host_lines.hpp"
#include "source/tokens.hpp"

namespace warpwalk::source {
namespace {

/// Edits from one name to the other, with a change of case free.
size_t distanceBetween(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replacing = diagonal + (std::tolower(letter) == std::tolower(b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replacing, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

std::string_view probablyMeant(std::string_view name, const std::set<std::string_view>& known) {
  const bool capitals = std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; });
  std::string_view best;
  size_t least = name.size() < 4 ? 1 : name.size() < 6 ? 2 : 3;
  for (const std::string_view other : known) {
    // TILE_X beside TILE_Y, or N beside n, is another constant.
    if (capitals && (name.size() < 6 || name.size() == other.size())) continue;
    if (const size_t distance = distanceBetween(name, other); distance < least) {
      best = other;
      least = distance;
    }
  }
  return best;
}

}  // namespace

std::vector<MissingName> missingNames(std::vector<Diagnostic>& diagnostics, std::string_view source) {
  const Tokens tokens = tokenise(source);
  std::set<std::string_view> known{"threadIdx",     "blockIdx",   "blockDim",   "gridDim",    "warpSize",
                                   "__syncthreads", "__shared__", "__global__", "__device__", "atomicAdd",
                                   "float",         "double",     "unsigned"};
  std::ranges::copy_if(tokens, std::inserter(known, known.end()), isName);
  for (const Diagnostic& diagnostic : diagnostics) known.erase(diagnostic.undefinedName.value_or(""));

  std::vector<MissingName> missing;
  for (Diagnostic& diagnostic : diagnostics) {
    MissingName name{diagnostic.undefinedName.value_or("")};
    if (name.name.empty() || std::ranges::count(missing, name.name, &MissingName::name) != 0) continue;
    name.value = hostValueOf(source, name.name);
    if (const std::string_view meant = probablyMeant(name.name, known); !meant.empty() && name.value.empty()) {
      diagnostic.message += fmt::format(". Did you mean {}?", meant);
      continue;
    }
    bool constant = true;
    for (size_t i = 1; i + 2 < tokens.size(); ++i) {
      if (tokens[i] != name.name) continue;
      const std::string_view next = tokens[i + 1];
      const bool assigned =
          (next == "=" && tokens[i + 2] != "=") ||
          (isOneOf(next, {"+", "-", "*", "/"}) && (tokens[i + 2] == "=" || (next != "*" && tokens[i + 2] == next)));
      const bool pointer =
          next == "*" && (isOneOf(tokens[i - 1], {"const", "__shared__"}) ||
                          (isOneOf(tokens[i - 1], {"(", ","}) && !has(TokenSpan(tokens).first(i), "{")));
      name.isType = name.isType || isName(next) || pointer;
      constant = constant && !assigned && !isOneOf(next, {"(", "[", "."});
    }
    if (!constant && !name.isType) continue;
    if (name.value.empty()) name.value = name.isType ? "float" : "8";
    missing.push_back(std::move(name));
  }
  return missing;
}

std::string MissingName::definition() const {
  if (isType) return fmt::format("typedef {} {};\n", value, name);
  return fmt::format("const {} {} = {};\n", value.find('.') == value.npos ? "int" : "float", name, value);
}

}  // namespace warpwalk::source
