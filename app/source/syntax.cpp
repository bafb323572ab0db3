#include "source/syntax.hpp"

#include "source/tokens.hpp"

namespace warpwalk::source {
namespace {

bool isCudaWord(std::string_view token) {
  return token.starts_with("__") || token.starts_with("atomic") ||
         isOneOf(token, {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "dim3", "<<<"});
}

bool isKeyword(std::string_view token) {
  return isOneOf(token,
                 {"auto",    "bool",     "break",  "case",   "char",      "class",    "const",  "constexpr", "continue",
                  "default", "do",       "double", "else",   "enum",      "extern",   "false",  "float",     "for",
                  "if",      "inline",   "int",    "long",   "namespace", "nullptr",  "return", "short",     "signed",
                  "size_t",  "sizeof",   "static", "struct", "switch",    "template", "true",   "typedef",   "typename",
                  "union",   "unsigned", "using",  "void",   "volatile",  "while"});
}

Syntax classOf(std::string_view token) {
  const bool isNumber = isWord(token) && !isName(token);
  if (isComment(token)) return Syntax::Comment;
  if (token[0] == '"' || token[0] == '\'' || isNumber) return Syntax::Literal;
  if (isCudaWord(token)) return Syntax::Cuda;
  return isKeyword(token) ? Syntax::Keyword : Syntax::Plain;
}

}  // namespace

std::vector<Syntax> syntaxOf(std::string_view source) {
  std::vector<Syntax> classes;
  while (classes.size() < source.size()) {
    const std::string_view rest = source.substr(classes.size());
    // Only a directive's first word stands out; the rest of its line is code.
    const bool directive = rest[0] == '#' && rest.size() > 1;
    const size_t length = directive ? 1 + tokenLength(rest.substr(1)) : tokenLength(rest);
    classes.insert(classes.end(), length, directive ? Syntax::Keyword : classOf(rest.substr(0, length)));
  }
  return classes;
}

}  // namespace warpwalk::source
