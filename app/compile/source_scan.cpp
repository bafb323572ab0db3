#include "compile/source_scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "trace/program.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {
namespace {

using Tokens = std::vector<std::string_view>;

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool isWord(std::string_view token) { return isWordCharacter(token[0]); }

size_t tokenLength(std::string_view rest) {
  size_t length = 1;
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//") || rest[0] == '#') {
    while (length < rest.size() && (rest[length] != '\n' || trim(rest.substr(0, length)).ends_with('\\'))) ++length;
  } else if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n') {
      length += rest[length] == '\\' ? 2 : 1;
    }
    ++length;
  } else if (isWordCharacter(rest[0])) {
    const bool number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
    while (length < rest.size() && (isWordCharacter(rest[length]) || (number && rest[length] == '\''))) ++length;
  } else if (rest.starts_with("<<<")) {
    length = 3;
  }
  return std::min(length, rest.size());
}

/// Without comments. A preprocessor line is one token.
Tokens tokenise(std::string_view source) {
  Tokens tokens;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, tokenLength(source));
    source.remove_prefix(token.size());
    if (!trim(token).empty() && !token.starts_with("//") && !token.starts_with("/*")) tokens.push_back(token);
  }
  return tokens;
}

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

void scanDirective(std::string_view directive, SourceFacts& facts) {
  directive = trim(directive.substr(1));
  if (!directive.starts_with("include")) return;
  directive = trim(directive.substr(7));
  const size_t end = directive.find_first_of("\">", 1);
  if ((directive.starts_with('"') || directive.starts_with('<')) && end != directive.npos) {
    facts.includes.emplace_back(directive.substr(1, end - 1));
  } else {
    facts.computedInclude = true;
  }
}

void scanTemplate(const Tokens& tokens, size_t first, SourceFacts& facts) {
  using Kind = TemplateKernel::Argument::Kind;
  TemplateKernel kernel;
  size_t end = tokens.size();
  forEachOuterToken(tokens, first, [&](size_t i) {
    if (tokens[i] == ">") end = i;
    if (tokens[i] == ">" || tokens[i] == ",") return tokens[i] == ",";
    if (i == first || tokens[i - 1] == ",") {
      const bool type = tokens[i] == "typename" || tokens[i] == "class";
      kernel.arguments.push_back({type ? Kind::Type : tokens[i] == "bool" ? Kind::Flag : Kind::Number});
    }
    if (kernel.arguments.empty()) return false;
    TemplateKernel::Argument& argument = kernel.arguments.back();
    argument.hasDefault = argument.hasDefault || tokens[i] == "=";
    if (!argument.hasDefault) argument.name = tokens[i];
    return true;
  });
  bool global = false;
  forEachOuterToken(tokens, end + 1, [&](size_t i) {
    global = global || tokens[i] == "__global__";
    if (tokens[i] == "(" && !tokens[i - 1].starts_with("__")) kernel.name = tokens[i - 1];
    return kernel.name.empty() && tokens[i] != ";" && tokens[i] != "{";
  });
  if (global && !kernel.arguments.empty() && !kernel.name.empty()) facts.templateKernels.push_back(std::move(kernel));
}

}  // namespace

SourceFacts scanSource(std::string_view source) {
  SourceFacts facts;
  const Tokens tokens = tokenise(source);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1] : "";
    if (token[0] == '#') scanDirective(token, facts);
    if (token == "template" && next == "<") scanTemplate(tokens, i + 2, facts);
    if (token == "main" && next == "(") facts.hasMain = true;
    if (token == "<<<" || token == "std" || token == "__host__" || (token.starts_with("cuda") && next == "(")) {
      facts.hasHostCode = true;
    }
  }
  facts.hasHostCode = facts.hasHostCode || facts.hasMain;
  return facts;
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

}  // namespace warpwalk::compile
