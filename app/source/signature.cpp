#include "source/signature.hpp"

namespace warpwalk::source {
namespace {

std::vector<Declarator> declaratorsIn(TokenSpan list) {
  std::vector<Declarator> declarators;
  for (const TokenSpan whole : splitAtCommas(list, true)) {
    const auto equals = std::ranges::find(whole, "=");
    const auto bracket = std::find(whole.begin(), equals, "[");
    const TokenSpan tokens(whole.begin(), bracket);
    if (tokens.empty() || (tokens.size() == 1 && tokens[0] == "void")) continue;
    const bool named = tokens.size() > 1 && isName(tokens.back());
    declarators.push_back({joined(tokens.first(tokens.size() - (named ? 1 : 0))) + (bracket != equals ? "*" : ""),
                           std::string(named ? tokens.back() : ""),
                           equals == whole.end() ? "" : joined({equals + 1, whole.end()})});
  }
  return declarators;
}

}  // namespace

std::optional<Signature> signatureAt(TokenSpan tokens) {
  Signature signature;
  size_t next = 0;
  if (tokens.size() > 2 && tokens[0] == "template" && tokens[1] == "<") {
    next = closingOf(tokens, 1) + 1;
    signature.templateParameters = declaratorsIn(tokens.subspan(2, next - 3));
  }
  Tokens words;
  for (; next < tokens.size() && tokens[next] != "("; ++next) {
    const std::string_view token = tokens[next];
    if (!isWord(token) && !isOneOf(token, {"*", "&", "<", ">", ",", ":", "\"C\""})) return std::nullopt;
    signature.kernel = signature.kernel || token == "__global__";
    signature.device = signature.device || token == "__device__";
    if (isOneOf(token, {"__launch_bounds__", "__attribute__"}) && next + 1 < tokens.size()) {
      next = closingOf(tokens, next + 1);
    } else if (!(token.starts_with("__") && token.ends_with("__")) &&
               !isOneOf(token, {"static", "inline", "extern", "constexpr", "\"C\""})) {
      words.push_back(token);
    }
  }
  if (next >= tokens.size() || words.size() < 2 || !isName(words.back())) return std::nullopt;
  const size_t close = closingOf(tokens, next);
  signature.body = close + 1;
  while (signature.body < tokens.size() && isName(tokens[signature.body])) ++signature.body;
  if (signature.body >= tokens.size() || tokens[signature.body] != "{") return std::nullopt;
  signature.name = words.back();
  signature.returnType = joined(TokenSpan(words).first(words.size() - 1));
  signature.parameters = declaratorsIn(tokens.subspan(next + 1, close - next - 1));
  return signature;
}

std::vector<Signature> kernelsIn(std::string_view source) {
  const Tokens tokens = tokenise(source);
  std::vector<Signature> kernels;
  for (size_t first = 0; first < tokens.size(); ++first) {
    const bool begins = first == 0 || isOneOf(tokens[first - 1], {";", "{", "}"}) || tokens[first - 1][0] == '#';
    const auto signature = begins ? signatureAt(TokenSpan(tokens).subspan(first)) : std::nullopt;
    if (signature && signature->kernel) kernels.push_back(*signature);
  }
  return kernels;
}

}  // namespace warpwalk::source
