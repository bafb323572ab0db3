#include "source/device_part.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "source/source_scan.hpp"
#include "source/top_level.hpp"

namespace warpwalk::source {
namespace {

using Words = std::set<std::string_view>;

bool hasAnyOf(TokenSpan tokens, const Words& words) {
  return std::ranges::any_of(tokens, [&](std::string_view token) { return words.contains(token); });
}

/// Whether code does what only the host can: it launches, calls the CUDA runtime or handles tensors.
bool needsHost(TokenSpan tokens) {
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool callsRuntime = tokens[i].starts_with("cuda") && tokens[i + 1] == "(";
    if (callsRuntime || isOneOf(tokens[i], {"<<<", "Tensor", "main", "cout", "cv"})) return true;
  }
  return false;
}

/// The names that an item may declare. A few too many do no harm.
Words namesDeclaredBy(const TopLevelItem& item) {
  if (item.function) return {*std::ranges::find(item.tokens, item.function->name)};

  const TokenSpan tokens = item.tokens;
  const bool isEnumeration = has(item.head(), "enum");
  Words names;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool isQualifier = i + 2 < tokens.size() && tokens[i + 1] == ":" && tokens[i + 2] == ":";
    if (isName(tokens[i]) && !isQualifier && isOneOf(tokens[i + 1], {"=", "[", "(", "{", "}", "<", ":", ",", ";"})) {
      names.insert(tokens[i]);
    }

    // Template parameters, function parameters, members and initialisers declare nothing that others can use.
    if (tokens[i] == "template" && tokens[i + 1] == "<") {
      i = closingOf(tokens, i + 1);
    } else if (isOneOf(tokens[i], {"(", "[", "<"}) || (tokens[i] == "{" && !isEnumeration)) {
      i = closingOf(tokens, i);
    } else if (tokens[i] == "=" && !isEnumeration) {
      const std::vector<TokenSpan> values = splitAtCommas(tokens.subspan(i + 1));
      i += values.empty() ? 0 : values[0].size();
    }
  }
  return names;
}

/// Decides which items of a file the device code needs.
class DeviceItems {
 public:
  explicit DeviceItems(TokenSpan tokens) : items(topLevelItems(tokens)), kept(items.size()) {
    for (const std::string_view token : tokens) {
      if (std::optional<Macro> macro = macroIn(token)) macros_.push_back(*std::move(macro));
    }
    for (const Macro& macro : macros_) {
      if (hasAnyOf(macro.body, specifiers_) && !needsHost(macro.body)) specifiers_.insert(macro.name);
    }

    for (size_t index = 0; index < items.size(); ++index) {
      if (isDeviceCode(items[index]) || isHarmlessUsing(items[index].tokens)) keep(index);
      noteTemplateArguments(items[index].tokens);
    }
    while (keepWhatIsNamed()) continue;
  }

  /// Whether the code that is kept has this word.
  [[nodiscard]] bool uses(std::string_view word) const { return used_.contains(word); }

  std::vector<TopLevelItem> items;
  std::vector<bool> kept;

 private:
  [[nodiscard]] bool isDeviceCode(const TopLevelItem& item) const {
    if (item.function && item.function->name.ends_with("serial")) return !needsHost(item.tokens);

    // A class has its specifiers inside. A host function may have a __device__ lambda there.
    const bool isFunction = item.tokens.back() == "}";
    return hasAnyOf(isFunction ? item.head() : item.tokens, specifiers_);
  }

  /// Whether this is `using namespace` with a namespace that is sure to exist.
  [[nodiscard]] bool isHarmlessUsing(TokenSpan tokens) const {
    if (tokens.size() < 4 || tokens[0] != "using" || tokens[1] != "namespace") return false;
    const auto isInIt = [&](const TopLevelItem& item) { return has(tokenise(item.scope), tokens[2]); };
    return isOneOf(tokens[2], {"std", "nvcuda", "wmma", "cooperative_groups", "cub", "cuda", "at", "c10"}) ||
           std::ranges::any_of(items, isInIt);
  }

  /// The types that a launch gives a template must stay, even if no kernel names them.
  void noteTemplateArguments(TokenSpan tokens) {
    for (size_t open = 0; open < tokens.size(); ++open) {
      if (tokens[open] != "<") continue;
      const size_t close = closingOf(tokens, open);
      if (close + 1 >= tokens.size() || tokens[close + 1] != "<<<") continue;
      for (const std::string_view token : tokens.subspan(open, close - open)) templateArguments_.insert(token);
    }
  }

  void keep(size_t index) {
    kept[index] = true;
    const TokenSpan tokens = items[index].tokens;
    if (!isHarmlessUsing(tokens)) used_.insert(tokens.begin(), tokens.end());
  }

  /// Keeps the items that the kept code names, directly or in a macro. Returns whether that changed anything.
  bool keepWhatIsNamed() {
    const size_t usedBefore = used_.size();
    for (const Macro& macro : macros_) {
      if (uses(macro.name)) used_.insert(macro.body.begin(), macro.body.end());
    }

    for (size_t index = 0; index < items.size(); ++index) {
      const TopLevelItem& item = items[index];
      if (kept[index] || isDirective(item.tokens[0]) || needsHost(item.tokens)) continue;
      const bool isType = isOneOf(item.tokens[0], {"typedef", "using", "struct", "class", "enum", "template"});
      if (!isType && !item.function && !mayBeDeviceConstant(item)) continue;

      const auto isNamed = [&](std::string_view name) {
        return uses(name) || (isType && templateArguments_.contains(name));
      };
      if (std::ranges::any_of(namesDeclaredBy(item), isNamed)) keep(index);
    }
    return used_.size() != usedBefore;
  }

  /// A host's variable that only shares its name with a kernel's parameter is not.
  static bool mayBeDeviceConstant(const TopLevelItem& item) {
    return hasAnyOf(item.tokens.first(std::min<size_t>(2, item.tokens.size())),
                    {"const", "constexpr", "namespace", "union"});
  }

  std::vector<Macro> macros_;
  /// The words that mark device code, with the macros that stand for them.
  Words specifiers_{"__global__",  "__device__", "__constant__",   "__shared__",
                    "__managed__", "C10_DEVICE", "C10_HOST_DEVICE"};
  Words used_;
  Words templateArguments_;
};

/// Whether a header belongs to the C++ library and is not one of the C library's, as <vector> is and <cmath> is not.
bool isCppLibraryHeader(std::string_view name) {
  return name.find_first_of("./") == name.npos && (!name.starts_with('c') || isOneOf(name, {"chrono", "complex"}));
}

/// Finds the lines of a source's tokens.
class LineFinder {
 public:
  explicit LineFinder(std::string_view source) {
    for (const char& c : source) {
      if (c == '\n') breaks_.push_back(&c);
    }
  }

  [[nodiscard]] uint32_t lineOf(std::string_view token) const {
    return 1 + static_cast<uint32_t>(std::ranges::lower_bound(breaks_, token.data()) - breaks_.begin());
  }

 private:
  std::vector<const char*> breaks_;
};

/// Fills in the part's lines. Where only comments and directives lie between two pieces of host code, they count too.
void noteLines(std::string_view source, const DeviceItems& device, DevicePart& part) {
  const LineFinder finder(source);
  std::vector<uint32_t>& lines = part.removedLines;
  Words hostWords;
  bool followsHostCode = false;
  for (size_t index = 0; index < device.items.size(); ++index) {
    const TokenSpan tokens = device.items[index].tokens;
    if (const std::optional<Macro> macro = macroIn(tokens[0])) hostWords.insert(macro->body.begin(), macro->body.end());
    if (isDirective(tokens[0])) continue;

    if (!device.kept[index]) {
      const uint32_t next = lines.empty() ? 0 : lines.back() + 1;
      const uint32_t first = followsHostCode ? next : std::max(finder.lineOf(tokens[0]), next);
      for (uint32_t line = first; line <= finder.lineOf(tokens.back()); ++line) lines.push_back(line);
      hostWords.insert(tokens.begin(), tokens.end());
    }
    followsHostCode = !device.kept[index];
  }

  for (const TopLevelItem& item : device.items) {
    for (const std::string_view name : namesDeclaredBy(item)) {
      if (hostWords.contains(name)) part.linesNamedByHost.insert(finder.lineOf(name));
    }
  }
}

}  // namespace

bool isTorchHeader(std::string_view name) {
  return isOneOf(name.substr(0, name.find('/') + 1), {"torch/", "ATen/", "c10/", "THC/", "pybind11/"});
}

bool usesTorch(std::string_view source) {
  const Tokens tokens = tokenise(source);
  for (size_t i = 0; i + 3 < tokens.size(); ++i) {
    if (isOneOf(tokens[i], {"torch", "at"}) && tokens[i + 1] == ":" && tokens[i + 3] == "Tensor") return true;
  }
  return std::ranges::any_of(scanSource(source).includes, isTorchHeader);
}

DevicePart devicePartOf(std::string_view source, const std::set<std::string>& droppedHeaders) {
  const Tokens tokens = tokenise(source);
  const DeviceItems device(tokens);

  // Without the C++ library's headers, the quicker of the two compilers can take the file.
  const bool usesLibrary = device.uses("std") || device.uses("numeric_limits");
  const auto isDropped = [&](const std::string& header) {
    return droppedHeaders.contains(header) || (!usesLibrary && isCppLibraryHeader(header));
  };

  DevicePart part{.text = std::string(source)};
  const auto erase = [&](std::string_view token) {
    const auto first = part.text.begin() + (token.data() - source.data());
    std::replace_if(first, first + std::ssize(token), [](char c) { return c != '\n'; }, ' ');
  };

  std::set<std::string> scopesOfKernels;
  for (size_t index = 0; index < device.items.size(); ++index) {
    const TopLevelItem& item = device.items[index];
    if (isDirective(item.tokens[0])) {
      if (std::ranges::any_of(scanSource(item.tokens[0]).includes, isDropped)) erase(item.tokens[0]);
    } else if (device.kept[index]) {
      if (has(item.head(), "__global__") && !item.scope.empty()) scopesOfKernels.insert(item.scope);
    } else {
      // An #if or a #define inside host code may reach beyond it.
      for (const std::string_view token : item.tokens) {
        if (!isDirective(token) || trim(token.substr(1)).starts_with("pragma")) erase(token);
      }
    }
  }

  // A template is instantiated at the end of the file, by the name that its launch has inside the namespace.
  for (const std::string& scope : scopesOfKernels) part.text += fmt::format("\nusing namespace {};", scope);
  // This stands at the end so that the lines keep their numbers.
  if (usesTorch(source) && std::ranges::none_of(scanSource(source).includes, isTorchHeader)) {
    part.text += fmt::format("\n#include <{}>\n", kLoadInlineHeader);
  }
  noteLines(source, device, part);
  return part;
}

}  // namespace warpwalk::source
