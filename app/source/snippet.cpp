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

/// A declaration, a directive, or a stretch of host code or prose.
struct Item {
  TokenSpan tokens;
  std::optional<Signature> function;
  bool kept = false;
  bool keptIfNamed = false;  ///< A plain function, which device code may call.
};

std::string withoutWebArtefacts(std::string_view pasted) {
  std::string text = withPlainLetters(std::string(pasted));
  const std::initializer_list<std::pair<std::string_view, std::string_view>> kReplacements{
      {"\r\n", "\n"}, {"\r", "\n"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}};
  for (const auto& [from, to] : kReplacements) text = replaced(text, from, to);

  std::vector<std::string> lines = linesOf(text);
  std::erase_if(lines, [](const std::string& line) {
    return trim(line).starts_with("```") || isOneOf(trim(line), {"[code]", "[/code]"});
  });
  const std::regex number(R"(^\s*\d+[.:]?( |\t|$))");
  const auto numbered =
      std::ranges::count_if(lines, [&](const std::string& line) { return std::regex_search(line, number); });
  for (std::string& line : lines) {
    if (numbered > 2 && 4 * numbered >= 3 * std::ssize(lines)) line = std::regex_replace(line, number, "");
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

bool startsLine(TokenSpan tokens, size_t index) {
  return index == 0 || std::find(tokens[index - 1].end(), tokens[index].begin(), '\n') != tokens[index].begin();
}

bool isHostCode(TokenSpan tokens) {
  return scanSource(joined(tokens)).hasHostCode || std::ranges::any_of(tokens, [](std::string_view token) {
           return isOneOf(token, {"malloc", "free", "rand", "cout", "dim3", "new"});
         });
}

/// Past the `;` or the body that ends the declaration at the front.
size_t lengthOfDeclaration(TokenSpan tokens, bool function) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    // With a brace missing, the kernel must not swallow its launch.
    const bool launches = tokens[i] == "dim3" || (i + 1 < tokens.size() && tokens[i + 1] == "<<<");
    if (depth > 0 && launches && startsLine(tokens, i) && *(tokens[i].begin() - 1) == '\n') return i;
    depth += tokens[i] == "{" ? 1 : tokens[i] == "}" ? -1 : 0;
    if (depth <= 0 && tokens[i] == (function ? "}" : ";")) return i + 1;
  }
  return tokens.size();
}

bool isDeviceHeader(std::string_view directive, bool usesLibrary) {
  const std::vector<std::string> includes = scanSource(directive).includes;
  if (includes.empty()) return true;
  const std::string& name = includes[0];
  const bool toolkit = name.starts_with("cuda") || name.starts_with("cub/") || name.starts_with("cooperative_groups") ||
                       name == "math_constants.h";
  return toolkit || (directive.find('<') != std::string_view::npos && usesLibrary && !name.starts_with("helper_"));
}

Item itemAt(TokenSpan tokens, const std::set<std::string_view>& variables) {
  if (tokens[0][0] == '#') return {tokens.first(1), std::nullopt, true};
  // A sentence before a function is no part of its return type.
  const auto nextLine = [&] {
    size_t index = 1;
    while (index < tokens.size() && !startsLine(tokens, index)) ++index;
    return index;
  }();
  const bool qualified = tokens[0].starts_with("__") || isOneOf(tokens[0], {"template", "static", "extern", "inline"});
  auto function = signatureAt(tokens);
  if (function && (qualified || has(tokens.first(nextLine), "(") || (nextLine == 1 && tokens[0] == "void"))) {
    const TokenSpan whole = tokens.first(lengthOfDeclaration(tokens, true));
    const bool device = function->kernel || function->device || has(whole, "threadIdx") || has(whole, "blockIdx");
    if (device || !isHostCode(whole)) return {whole, std::move(function), device, !device};
    return {tokens.first(function->body + 1)};
  }
  const TokenSpan whole =
      tokens.first(lengthOfDeclaration(tokens, tokens[0] == "namespace" && !has(tokens.first(nextLine), "=")));
  const bool constant = isOneOf(tokens[0], {"const", "constexpr", "static"}) && has(whole, "=") && !isHostCode(whole) &&
                        std::ranges::none_of(whole, [&](std::string_view token) { return variables.contains(token); });
  const bool declares =
      isOneOf(tokens[0], {"struct", "class", "union", "enum", "typedef", "using", "namespace", "template"}) &&
      !has(whole, "std") && !has(whole, "<<<");
  const TokenSpan line = tokens.first(std::min(nextLine, whole.size()));
  if (constant || declares || has(line, "__device__") || has(line, "__constant__") || has(line, "__global__") ||
      has(line, "__shared__")) {
    // A kernel whose head has a typo is still a kernel.
    return {has(line, "(") && !has(line, ";") && !constant ? tokens.first(lengthOfDeclaration(tokens, true)) : whole,
            std::nullopt, true};
  }
  return {line};
}

std::vector<Item> itemsOf(TokenSpan tokens) {
  std::vector<Item> items;
  std::set<std::string_view> variables{"argc", "argv"};
  for (; !tokens.empty(); tokens = tokens.subspan(items.back().tokens.size())) {
    const Item& item = items.emplace_back(itemAt(tokens, variables));
    for (size_t i = 1; i < item.tokens.size() && !item.kept && !item.function; ++i) {
      if (item.tokens[i] == "=" && isName(item.tokens[i - 1])) variables.insert(item.tokens[i - 1]);
    }
  }
  const auto keptCodeHas = [&](std::string_view word) {
    return std::ranges::any_of(items, [&](const Item& item) { return item.kept && has(item.tokens, word); });
  };
  for (Item& item : items | std::views::reverse) {
    if (item.keptIfNamed) item.kept = keptCodeHas(item.function->name) || item.function->name.ends_with("serial");
  }
  for (Item& item : items) {
    if (item.tokens[0][0] == '#') item.kept = isDeviceHeader(item.tokens[0], keptCodeHas("std"));
  }
  return items;
}

/// Each thread takes one element of every array, or passes on its index where the helper asks for that.
std::string wrapperFor(const Signature& helper) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  const auto isTaken = [&](std::string_view name) {
    return std::ranges::count(helper.parameters, name, &Declarator::name) != 0;
  };
  const std::string index = isTaken("t") ? "thread" : "t";
  for (const Declarator& parameter : helper.parameters) {
    const std::string name = parameter.name.empty() ? fmt::format("argument{}", arguments.size()) : parameter.name;
    const std::string type(trim(replaced(parameter.type, "&", "")));
    const bool whole = isOneOf(replaced(type, "const ", ""), {"int", "unsigned", "unsigned int", "size_t", "uint"});
    if (!parameter.defaultValue.empty()) break;
    if (whole && isOneOf(name, {"i", "t", "tid", "tx", "idx", "id", "lane", "thread"})) {
      arguments.push_back(index);
    } else if (parameter.isPointer() || (whole && isOneOf(name, {"n", "N", "size", "len", "length", "count"}))) {
      parameters.push_back(type + " " + name);
      arguments.push_back(name);
    } else {
      parameters.push_back(type + "* " + name);
      arguments.push_back(fmt::format("{}[{}]", name, index));
    }
  }
  std::vector<std::string> declared;
  std::vector<std::string> passed;
  for (const Declarator& parameter : helper.templateParameters) {
    declared.push_back(parameter.type + " " + parameter.name +
                       (parameter.defaultValue.empty() ? "" : " = " + parameter.defaultValue));
    passed.push_back(parameter.name);
  }
  const std::string out = isTaken("out") ? "result" : "out";
  const bool returns = helper.returnType != "void";
  if (returns) parameters.push_back(helper.returnType + "* " + out);
  return fmt::format(
      "\n// Added, so that there is a kernel to launch.\n{}__global__ void call_{}({}) {{\n  int {} = threadIdx.x;\n  "
      "{}{}{}({});\n}}\n",
      declared.empty() ? "" : fmt::format("template <{}>\n", fmt::join(declared, ", ")), helper.name,
      fmt::join(parameters, ", "), index, returns ? fmt::format("{}[{}] = ", out, index) : "", helper.name,
      passed.empty() ? "" : fmt::format("<{}>", fmt::join(passed, ", ")), fmt::join(arguments, ", "));
}

}  // namespace

std::string tidySnippet(std::string_view pasted) {
  std::string text = withoutWebArtefacts(pasted);
  const Tokens tokens = tokenise(text);
  const std::vector<Item> items = itemsOf(tokens);
  // With nothing that looks like device code, the compiler has the better explanation.
  if (std::ranges::none_of(items, [](const Item& item) { return item.kept && item.tokens[0][0] != '#'; })) return text;

  std::string tidy;
  const char* copied = text.data();
  const Signature* helper = nullptr;
  for (const Item& item : items) {
    const std::string_view own(item.tokens.front().begin(), item.tokens.back().end());
    std::string_view gap(copied, own.data());
    copied = own.data() + own.size();
    const std::string_view lastLine = std::string_view(tidy).substr(tidy.rfind('\n') + 1);
    const bool inHostLine = lastLine.starts_with(kHostLinePrefix) && gap.find('\n') == gap.npos;
    if (item.kept) {
      tidy.append(inHostLine ? "\n" : gap).append(own);
      if (item.function && item.function->device) helper = &*item.function;
      continue;
    }
    if (!inHostLine) {
      const size_t lineStart = gap.rfind('\n') + 1;
      tidy.append(gap.substr(0, lineStart))
          .append(lineStart == 0 && !lastLine.empty() ? "\n" : "")
          .append(kHostLinePrefix);
      gap.remove_prefix(lineStart);
    }
    tidy.append(gap).append(replaced(own, "\n", fmt::format("\n{}", kHostLinePrefix)));
  }
  tidy.append(copied);
  return helper != nullptr && !has(tokens, "__global__") ? tidy + wrapperFor(*helper) : tidy;
}

}  // namespace warpwalk::source
