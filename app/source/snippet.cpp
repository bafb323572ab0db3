#include "source/snippet.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <regex>
#include <set>

#include "base/text.hpp"
#include "source/host_lines.hpp"
#include "source/signature.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::source {
namespace {

/// A top-level part of a snippet: a declaration, a directive, or a stretch of host code or prose.
struct Item {
  TokenSpan tokens;
  std::optional<Signature> function;
  bool kept = false;          ///< It stays as code. Otherwise it becomes host lines.
  bool keptIfCalled = false;  ///< It is a plain function, which device code may call.
};

// Undoing what the web page did.

/// Removes the lines' numbers, if at least three lines and three quarters of all lines begin with one.
void removeLineNumbers(std::vector<std::string>& lines) {
  const std::regex number(R"(^\s*\d+[.:]?( |\t|$))");
  const auto numbered =
      std::ranges::count_if(lines, [&](const std::string& line) { return std::regex_search(line, number); });
  if (numbered < 3 || 4 * numbered < 3 * std::ssize(lines)) return;
  for (std::string& line : lines) line = std::regex_replace(line, number, "");
}

std::string withoutWebArtefacts(std::string_view pasted) {
  std::string text = withPlainLetters(std::string(pasted));
  const std::initializer_list<std::pair<std::string_view, std::string_view>> kReplacements{
      {"\r\n", "\n"}, {"\r", "\n"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}};
  for (const auto& [from, to] : kReplacements) text = replaced(text, from, to);

  // Drop the fences of Markdown and the tags of forums.
  std::vector<std::string> lines = linesOf(text);
  std::erase_if(lines, [](const std::string& line) {
    return trim(line).starts_with("```") || isOneOf(trim(line), {"[code]", "[/code]"});
  });
  removeLineNumbers(lines);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

// Telling device code from host code and prose.

bool startsLine(TokenSpan tokens, size_t index) {
  return index == 0 || std::find(tokens[index - 1].end(), tokens[index].begin(), '\n') != tokens[index].begin();
}

TokenSpan firstLineOf(TokenSpan tokens) {
  size_t length = 1;
  while (length < tokens.size() && !startsLine(tokens, length)) ++length;
  return tokens.first(length);
}

bool isHostCode(TokenSpan tokens) {
  const auto isHostWord = [](std::string_view token) {
    return isOneOf(token, {"malloc", "free", "rand", "cout", "dim3", "new"});
  };
  return scanSource(joined(tokens)).hasHostCode || std::ranges::any_of(tokens, isHostWord);
}

/// Returns the tokens up to and including the first `closer`, a semicolon or a brace, that leaves no brace open.
TokenSpan declarationUpTo(std::string_view closer, TokenSpan tokens) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    // A kernel that lacks a closing brace must not swallow its launch, which shows by not being indented.
    const bool beginsLaunch = tokens[i] == "dim3" || (i + 1 < tokens.size() && tokens[i + 1] == "<<<");
    if (depth > 0 && beginsLaunch && *(tokens[i].begin() - 1) == '\n') return tokens.first(i);

    if (tokens[i] == "{") ++depth;
    if (tokens[i] == "}") --depth;
    if (depth <= 0 && tokens[i] == closer) return tokens.first(i + 1);
  }
  return tokens;
}

/// Whether a directive stays with the device code. Of the #includes, those of the toolkit do, and the other system
/// headers do if the device code uses the standard library. The CUDA samples' helper_ headers never do.
bool isDeviceDirective(std::string_view directive, bool usesLibrary) {
  const std::vector<std::string> includes = scanSource(directive).includes;
  if (includes.empty()) return true;
  const std::string& name = includes[0];
  const bool ofToolkit = name.starts_with("cuda") || name.starts_with("cub/") ||
                         name.starts_with("cooperative_groups") || name == "math_constants.h";
  const bool ofSystem = directive.find('<') != std::string_view::npos && !name.starts_with("helper_");
  return ofToolkit || (ofSystem && usesLibrary);
}

/// Returns the item for a function whose definition begins at the first token, if one does.
std::optional<Item> functionItemAt(TokenSpan tokens) {
  std::optional<Signature> function = signatureAt(tokens);
  if (!function) return std::nullopt;

  // A sentence on the line before a function is no part of its return type.
  const TokenSpan line = firstLineOf(tokens);
  const bool hasSpecifier =
      tokens[0].starts_with("__") || isOneOf(tokens[0], {"template", "static", "extern", "inline"});
  const bool isLoneVoid = line.size() == 1 && tokens[0] == "void";
  if (!hasSpecifier && !has(line, "(") && !isLoneVoid) return std::nullopt;

  const TokenSpan whole = declarationUpTo("}", tokens);
  const bool onDevice = function->kernel || function->device || has(whole, "threadIdx") || has(whole, "blockIdx");
  if (onDevice) return Item{.tokens = whole, .function = std::move(function), .kept = true};
  if (!isHostCode(whole)) return Item{.tokens = whole, .function = std::move(function), .keptIfCalled = true};

  // Of a host function only the head is taken, so that the constants in its body become items of their own.
  return Item{.tokens = tokens.first(function->body + 1)};
}

/// Whether a declaration defines a constant that device code can have: one that depends on no host variable.
bool isDeviceConstant(TokenSpan declaration, const std::set<std::string_view>& hostVariables) {
  if (!isOneOf(declaration[0], {"const", "constexpr", "static"}) || !has(declaration, "=")) return false;
  const auto isHostVariable = [&](std::string_view token) { return hostVariables.contains(token); };
  return !isHostCode(declaration) && std::ranges::none_of(declaration, isHostVariable);
}

/// Whether a declaration is of a type, a namespace or a template that device code can have.
bool isDeviceTypeOrScope(TokenSpan declaration) {
  return isOneOf(declaration[0], {"struct", "class", "union", "enum", "typedef", "using", "namespace", "template"}) &&
         !has(declaration, "std") && !has(declaration, "<<<");
}

bool hasDeviceSpecifier(TokenSpan line) {
  return has(line, "__device__") || has(line, "__constant__") || has(line, "__global__") || has(line, "__shared__");
}

/// Returns the item that begins at the first token. What is not recognised as device code is taken a line at a time.
Item itemAt(TokenSpan tokens, const std::set<std::string_view>& hostVariables) {
  if (isDirective(tokens[0])) return {.tokens = tokens.first(1), .kept = true};
  if (std::optional<Item> function = functionItemAt(tokens)) return *std::move(function);

  // A namespace ends with its brace, unless it is an alias.
  const TokenSpan firstLine = firstLineOf(tokens);
  const bool opensNamespace = tokens[0] == "namespace" && !has(firstLine, "=");
  const TokenSpan whole = declarationUpTo(opensNamespace ? "}" : ";", tokens);
  if (isDeviceConstant(whole, hostVariables)) return {.tokens = whole, .kept = true};

  const TokenSpan line = tokens.first(std::min(firstLine.size(), whole.size()));
  if (!isDeviceTypeOrScope(whole) && !hasDeviceSpecifier(line)) return {.tokens = line};

  // A kernel whose head has a typo is still a kernel.
  const bool looksLikeFunction = has(line, "(") && !has(line, ";");
  return {.tokens = looksLikeFunction ? declarationUpTo("}", tokens) : whole, .kept = true};
}

/// Splits a snippet into items. Which of its plain functions and directives are kept is not settled yet.
std::vector<Item> splitIntoItems(TokenSpan tokens) {
  std::vector<Item> items;
  std::set<std::string_view> hostVariables{"argc", "argv"};
  while (!tokens.empty()) {
    const Item& item = items.emplace_back(itemAt(tokens, hostVariables));
    tokens = tokens.subspan(item.tokens.size());
    if (item.kept || item.function) continue;
    for (size_t i = 1; i < item.tokens.size(); ++i) {
      if (item.tokens[i] == "=" && isName(item.tokens[i - 1])) hostVariables.insert(item.tokens[i - 1]);
    }
  }
  return items;
}

/// Keeps the plain functions and the directives that the kept code needs, and any serial version.
void keepWhatIsNeeded(std::vector<Item>& items) {
  const auto keptCodeHas = [&](std::string_view word) {
    return std::ranges::any_of(items, [&](const Item& item) { return item.kept && has(item.tokens, word); });
  };

  // A function is defined before its callers, so one pass backwards finds the indirect calls too.
  for (Item& item : items | std::views::reverse) {
    if (item.keptIfCalled) item.kept = keptCodeHas(item.function->name) || item.function->name.ends_with("serial");
  }
  for (Item& item : items) {
    if (isDirective(item.tokens[0])) item.kept = isDeviceDirective(item.tokens[0], keptCodeHas("std"));
  }
}

// Writing the result.

/// Copies `text`, and turns the items that are not kept into host lines. Comments and spacing stay as they are.
std::string withHostLines(std::string_view text, const std::vector<Item>& items) {
  std::string result;
  const char* copied = text.data();
  for (const Item& item : items) {
    const std::string_view code(item.tokens.front().begin(), item.tokens.back().end());
    std::string_view gap(copied, code.data());
    copied = code.data() + code.size();

    // Kept code must not go on in a line that has become a comment.
    const std::string_view lastLine = std::string_view(result).substr(result.rfind('\n') + 1);
    const bool continuesHostLine = lastLine.starts_with(kHostLinePrefix) && gap.find('\n') == gap.npos;
    if (item.kept) {
      result.append(continuesHostLine ? "\n" : gap).append(code);
      continue;
    }

    // The prefix goes at the start of a line, before the indentation.
    if (!continuesHostLine) {
      const size_t lineStart = gap.rfind('\n') + 1;
      const bool followsKeptCode = lineStart == 0 && !lastLine.empty();
      result.append(followsKeptCode ? "\n" : gap.substr(0, lineStart)).append(kHostLinePrefix);
      gap.remove_prefix(lineStart);
    }
    result.append(gap).append(replaced(code, "\n", fmt::format("\n{}", kHostLinePrefix)));
  }
  return result.append(text.substr(copied - text.data()));
}

/// The parameters of a kernel that wraps a device function, and the arguments that it passes on.
struct WrapperCall {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
};

/// Guesses from each parameter's name and type what to pass. `index` is the variable with the thread's index.
WrapperCall wrapperCallOf(const Signature& function, const std::string& index) {
  WrapperCall call;
  for (const Declarator& parameter : function.parameters) {
    if (!parameter.defaultValue.empty()) break;
    const std::string name = parameter.name.empty() ? fmt::format("argument{}", call.arguments.size()) : parameter.name;
    const std::string type(trim(replaced(parameter.type, "&", "")));
    const bool integer = isOneOf(replaced(type, "const ", ""), {"int", "unsigned", "unsigned int", "size_t", "uint"});
    const bool isThreadIndex = integer && isOneOf(name, {"i", "t", "tid", "tx", "idx", "id", "lane", "thread"});
    const bool isLength = integer && isOneOf(name, {"n", "N", "size", "len", "length", "count"});

    // Pointers and lengths are passed through. Any other value comes from an array with one element for each thread.
    if (isThreadIndex) {
      call.arguments.push_back(index);
    } else if (parameter.isPointer() || isLength) {
      call.parameters.push_back(type + " " + name);
      call.arguments.push_back(name);
    } else {
      call.parameters.push_back(type + "* " + name);
      call.arguments.push_back(fmt::format("{}[{}]", name, index));
    }
  }
  return call;
}

/// Writes a kernel in which each thread calls a device function once.
std::string wrapperFor(const Signature& function) {
  const auto isTaken = [&](std::string_view name) {
    return std::ranges::count(function.parameters, name, &Declarator::name) != 0;
  };
  const std::string index = isTaken("t") ? "thread" : "t";
  WrapperCall call = wrapperCallOf(function, index);

  // What the function returns goes into one more array.
  std::string assignment;
  if (function.returnType != "void") {
    const std::string out = isTaken("out") ? "result" : "out";
    call.parameters.push_back(function.returnType + "* " + out);
    assignment = fmt::format("{}[{}] = ", out, index);
  }

  // The kernel has the function's template parameters, and passes them on.
  std::vector<std::string> declared;
  std::vector<std::string> passed;
  for (const Declarator& parameter : function.templateParameters) {
    declared.push_back(parameter.type + " " + parameter.name +
                       (parameter.defaultValue.empty() ? "" : " = " + parameter.defaultValue));
    passed.push_back(parameter.name);
  }
  const std::string callee =
      passed.empty() ? function.name : fmt::format("{}<{}>", function.name, fmt::join(passed, ", "));

  std::string text = "\n// Added, so that there is a kernel to launch.\n";
  if (!declared.empty()) text += fmt::format("template <{}>\n", fmt::join(declared, ", "));
  text += fmt::format("__global__ void call_{}({}) {{\n", function.name, fmt::join(call.parameters, ", "));
  text += fmt::format("  int {} = threadIdx.x;\n", index);
  text += fmt::format("  {}{}({});\n}}\n", assignment, callee, fmt::join(call.arguments, ", "));
  return text;
}

/// Returns the last `__device__` function, which is the one that may call all the others. Returns null if there is
/// none.
const Signature* lastDeviceFunction(const std::vector<Item>& items) {
  for (const Item& item : items | std::views::reverse) {
    if (item.function && item.function->device) return &*item.function;
  }
  return nullptr;
}

}  // namespace

std::string tidySnippet(std::string_view pasted) {
  std::string text = withoutWebArtefacts(pasted);
  const Tokens tokens = tokenise(text);
  std::vector<Item> items = splitIntoItems(tokens);
  keepWhatIsNeeded(items);

  // With nothing that looks like device code, the compiler has the better explanation.
  const auto isDeviceCode = [](const Item& item) { return item.kept && !isDirective(item.tokens[0]); };
  if (std::ranges::none_of(items, isDeviceCode)) return text;

  std::string tidy = withHostLines(text, items);
  const Signature* function = lastDeviceFunction(items);
  if (function != nullptr && !has(tokens, "__global__")) tidy += wrapperFor(*function);
  return tidy;
}

}  // namespace warpwalk::source
