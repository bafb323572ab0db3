#include "source/source_scan.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "source/tokens.hpp"
#include "trace/program.hpp"

namespace warpwalk::source {
namespace {

int depthChange(std::string_view token) {
  return token == "(" || token == "[" ? 1 : token == ")" || token == "]" ? -1 : 0;
}

/// Calls `visit(index)` for the tokens outside all brackets, angled ones too, until it returns false.
template <class Visit>
void forEachOuterToken(const Tokens& tokens, size_t first, Visit visit) {
  int brackets = 0;
  int angles = 0;
  for (size_t i = first; i < tokens.size(); ++i) {
    if (brackets == 0 && angles == 0 && !visit(i)) return;
    brackets += depthChange(tokens[i]);
    if (brackets == 0) angles += tokens[i] == "<" ? 1 : tokens[i] == ">" ? -1 : 0;
  }
}

bool isMainAt(const Tokens& tokens, size_t index) {
  return tokens[index] == "main" && index + 1 < tokens.size() && tokens[index + 1] == "(";
}

/// `conditions` counts the #ifs that are open.
void scanDirective(std::string_view directive, SourceFacts& facts, int& conditions) {
  directive = trim(directive.substr(1));
  conditions += directive.starts_with("if") ? 1 : directive.starts_with("endif") ? -1 : 0;
  if (directive.find("__has_include") != directive.npos) facts.computedInclude = true;
  if (!directive.starts_with("include")) return;
  directive = trim(directive.substr(7));
  const size_t end = directive.find_first_of("\">", 1);
  if ((directive.starts_with('"') || directive.starts_with('<')) && end != directive.npos) {
    facts.includes.emplace_back(directive.substr(1, end - 1));
  } else {
    facts.computedInclude = true;
  }
}

}  // namespace

SourceFacts scanSource(std::string_view source) {
  SourceFacts facts;
  int conditions = 0;
  const Tokens tokens = tokenise(source);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1] : "";
    if (token[0] == '#') scanDirective(token, facts, conditions);
    if (isMainAt(tokens, i)) {
      facts.main = std::max(facts.main, conditions > 0 ? MainFunction::Conditional : MainFunction::Present);
    }
    if (token == "<<<" || token == "std" || token == "__host__" || (token.starts_with("cuda") && next == "(")) {
      facts.hasHostCode = true;
    }
  }
  facts.hasHostCode = facts.hasHostCode || facts.main != MainFunction::Absent;
  return facts;
}

std::string outlineOf(std::string_view source) {
  std::string outline;
  const Tokens tokens = tokenise(source);
  for (size_t i = 0; i < tokens.size(); ++i) {
    // A comment that begins on a directive's line may go on below it, where it is left out.
    const std::string_view token = tokens[i];
    const bool commentGoesOn = token.rfind("/*") != token.npos && token.find("*/", token.rfind("/*")) == token.npos;
    if (token[0] == '#') outline += fmt::format("{}{}\n", token, commentGoesOn ? "*/" : "");
    if (isMainAt(tokens, i)) outline += fmt::format("{}\n", kMainMarker);
  }
  return outline;
}

std::string withSharedTypeWitnesses(std::string_view source) {
  const Tokens tokens = tokenise(source);
  std::string result;
  const char* copied = source.data();
  for (size_t start = 0; start < tokens.size(); ++start) {
    const bool external = (start > 0 && tokens[start - 1] == "extern") || (start > 1 && tokens[start - 2] == "extern");
    if (tokens[start] != "__shared__" || external || tokens[start].data() < copied) continue;
    std::string witnesses;
    forEachOuterToken(tokens, start + 1, [&](size_t i) {
      if ((tokens[i] == "[" || tokens[i] == "," || tokens[i] == ";") && isWord(tokens[i - 1])) {
        witnesses += fmt::format(" [[maybe_unused]] decltype({1})* {0}{1};", kSharedTypeWitness, tokens[i - 1]);
      }
      if (tokens[i] == ";") {
        result.append(copied, tokens[i].data() + 1).append(witnesses);
        copied = tokens[i].data() + 1;
      }
      return tokens[i] != ";" && tokens[i] != "{";
    });
  }
  return result.append(copied, source.data() + source.size());
}

}  // namespace warpwalk::source
