#include "source/source_scan.hpp"

#include <fmt/format.h>

#include <optional>

#include "base/text.hpp"
#include "source/tokens.hpp"
#include "trace/program.hpp"

namespace warpwalk::source {
namespace {

bool isMainAt(const Tokens& tokens, size_t index) {
  return tokens[index] == "main" && index + 1 < tokens.size() && tokens[index + 1] == "(";
}

/// Notes what one preprocessor line shows. `openConditions` counts the #ifs that have had no #endif yet.
void scanDirective(std::string_view directive, SourceFacts& facts, int& openConditions) {
  directive = trim(directive.substr(1));
  if (directive.starts_with("if")) ++openConditions;
  if (directive.starts_with("endif")) --openConditions;
  if (directive.find("__has_include") != directive.npos) facts.computedInclude = true;

  constexpr std::string_view kInclude = "include";
  if (!directive.starts_with(kInclude)) return;
  directive = trim(directive.substr(kInclude.size()));
  const size_t end = directive.find_first_of("\">", 1);
  if ((directive.starts_with('"') || directive.starts_with('<')) && end != directive.npos) {
    facts.includes.emplace_back(directive.substr(1, end - 1));
  } else {
    facts.computedInclude = true;
  }
}

/// Whether a block comment begins in a directive and does not end there.
bool endsInComment(std::string_view directive) {
  const size_t open = directive.rfind("/*");
  return open != directive.npos && directive.find("*/", open) == directive.npos;
}

/// The variables of one declaration.
struct Declaration {
  Tokens names;
  std::string_view semicolon;
};

/// Reads on from token `first` to the semicolon that ends a declaration. Returns nothing if a brace or the end of the
/// source comes first.
std::optional<Declaration> declarationAt(const Tokens& tokens, size_t first) {
  Tokens names;
  int brackets = 0;
  int angles = 0;
  for (size_t i = first; i < tokens.size(); ++i) {
    // Outside all brackets, a variable's name is the word before a [, a comma or the semicolon.
    const std::string_view token = tokens[i];
    if (brackets == 0 && angles == 0) {
      if (isOneOf(token, {"[", ",", ";"}) && isWord(tokens[i - 1])) names.push_back(tokens[i - 1]);
      if (token == ";") return Declaration{names, token};
      if (token == "{") return std::nullopt;
    }

    // Inside round or square brackets, < and > are operators.
    if (token == "(" || token == "[") ++brackets;
    if (token == ")" || token == "]") --brackets;
    if (brackets == 0 && token == "<") ++angles;
    if (brackets == 0 && token == ">") --angles;
  }
  return std::nullopt;
}

}  // namespace

SourceFacts scanSource(std::string_view source) {
  SourceFacts facts;
  int openConditions = 0;
  const Tokens tokens = tokenise(source);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1] : "";
    if (isDirective(token)) scanDirective(token, facts, openConditions);
    if (isMainAt(tokens, i)) {
      facts.main = std::max(facts.main, openConditions > 0 ? MainFunction::Conditional : MainFunction::Present);
    }
    const bool callsRuntime = token.starts_with("cuda") && next == "(";
    if (callsRuntime || token == "<<<" || token == "std" || token == "__host__") facts.hasHostCode = true;
  }
  if (facts.main != MainFunction::Absent) facts.hasHostCode = true;
  return facts;
}

std::string outlineOf(std::string_view source) {
  std::string outline;
  const Tokens tokens = tokenise(source);
  for (size_t i = 0; i < tokens.size(); ++i) {
    // A comment that begins on a directive's line may go on below it. That part is left out, so the comment is closed.
    if (isDirective(tokens[i])) outline += fmt::format("{}{}\n", tokens[i], endsInComment(tokens[i]) ? "*/" : "");
    if (isMainAt(tokens, i)) outline += fmt::format("{}\n", kMainMarker);
  }
  return outline;
}

std::string withSharedTypeWitnesses(std::string_view source) {
  const Tokens tokens = tokenise(source);
  std::string result;
  const char* copied = source.data();  // The source before this is in the result.
  for (size_t start = 0; start < tokens.size(); ++start) {
    if (tokens[start] != "__shared__" || tokens[start].data() < copied) continue;
    const bool external = (start > 0 && tokens[start - 1] == "extern") || (start > 1 && tokens[start - 2] == "extern");
    if (external) continue;
    const std::optional<Declaration> declaration = declarationAt(tokens, start + 1);
    if (!declaration) continue;

    const char* end = declaration->semicolon.data() + 1;
    result.append(copied, end);
    copied = end;
    for (const std::string_view name : declaration->names) {
      result += fmt::format(" [[maybe_unused]] decltype({1})* {0}{1};", kSharedTypeWitness, name);
    }
  }
  return result.append(copied, source.data() + source.size());
}

}  // namespace warpwalk::source
