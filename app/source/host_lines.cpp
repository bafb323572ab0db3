#include "source/host_lines.hpp"

#include <fmt/format.h>

#include <deque>
#include <utility>

#include "base/text.hpp"
#include "source/signature.hpp"

namespace warpwalk::source {
namespace {

constexpr int kDeepestDefinition = 20;

bool isCast(std::string_view word) { return isOneOf(word, {"float", "double", "int", "unsigned", "size_t", "long"}); }

/// The host lines' variables and the file's constants.
class Definitions {
 public:
  explicit Definitions(std::string_view source) {
    for (const std::string& line : linesOf(source)) {
      if (trim(line).starts_with(trim(kHostLinePrefix))) {
        hostText_.append(trim(line).substr(trim(kHostLinePrefix).size())).append("\n");
      }
    }
    host = tokenise(hostText_);
    device_ = tokenise(source);
    for (size_t i = 0; i < device_.size(); ++i) {
      if (device_[i][0] == '#') noteMacro(device_[i]);
      if (device_[i] == "=") noteAssignment(device_, i);
      if (device_[i] == "{" || device_[i] == "(") i = closingOf(device_, i);
      if (i + 1 < device_.size() && device_[i] == "template") i = closingOf(device_, i + 1);
    }
  }

  /// Takes in the host lines up to a token.
  void readHostLines(size_t end) {
    for (size_t i = 0; i < end; ++i) {
      if (host[i] == "=") noteAssignment(host, i);
      if (host[i] == "dim3" && i + 1 < end && isName(host[i + 1])) noteDimensions(i + 1);
    }
  }

  /// One list of tokens for each dimension of `dim3(16, 16)`, of a dim3 variable, or of a plain number.
  [[nodiscard]] std::vector<TokenSpan> dimensionsOf(TokenSpan tokens) const {
    if (tokens.size() == 1 && dimensions_.contains(tokens[0])) return dimensions_.at(tokens[0]);
    if (tokens.size() > 3 && tokens[0] == "dim3") {
      tokens = tokens.subspan(1);
    } else if (tokens.size() < 3 || tokens[0] != "{") {
      return {tokens};
    }
    return splitAtCommas(tokens.subspan(1, tokens.size() - 2));
  }

  /// `aliases` replace whole names, or members such as "block.x". Other names that nothing defines go to `unknown`.
  std::string expand(TokenSpan tokens, const std::map<std::string, std::string>& aliases, int depth = 0) {
    std::string text;
    for (size_t i = 0; i < tokens.size() && depth < kDeepestDefinition; ++i) {
      const std::string_view token = tokens[i];
      if (i > 0 && tokens[i - 1].end() != token.begin() && !text.empty() && !text.ends_with(' ')) text += ' ';
      const bool call = i + 1 < tokens.size() && tokens[i + 1] == "(";
      const size_t close = call ? std::min(closingOf(tokens, i + 1), tokens.size() - 1) : i;
      const bool member = i + 2 < tokens.size() && tokens[i + 1] == "." && isOneOf(tokens[i + 2], {"x", "y", "z"});
      const std::string name = joined(tokens.subspan(i, member ? 3 : 1));
      if (token == "(" && i + 2 < tokens.size() && isCast(tokens[i + 1]) && tokens[i + 2] == ")") {
        i += 2;
      } else if (call && token == "sizeof") {
        text += joined(tokens.subspan(i, close + 1 - i));
        i = close;
      } else if (call && close > i + 1 && isOneOf(token, {"ceil", "ceilf"})) {
        text += roundedUp(tokens.subspan(i + 2, close - i - 2), aliases, depth);
        i = close;
      } else if (!isName(token)) {
        text += isWord(token) ? wholeNumber(token) : token;
      } else if (!call || !isCast(token)) {
        text += call ? name : valueOf(name, aliases, depth, tokens.size() > (member ? 3U : 1U));
        i += member ? 2 : 0;
      }
    }
    return text;
  }

  Tokens host;
  std::map<std::string, TokenSpan> values;
  std::set<std::string> unknown;

 private:
  /// "256.0f" and "256u" are 256.
  static std::string_view wholeNumber(std::string_view number) {
    if (number.starts_with("0x")) return number;
    number = number.substr(0, number.find_last_not_of("fFuUlL") + 1);
    const size_t point = number.find('.');
    return point != number.npos && number.find_first_not_of('0', point + 1) == number.npos ? number.substr(0, point)
                                                                                           : number;
  }

  std::string valueOf(const std::string& name, const std::map<std::string, std::string>& aliases, int depth,
                      bool part) {
    if (aliases.contains(name)) return aliases.at(name);
    const size_t dot = name.find('.');
    const auto dimensions = dimensions_.find(std::string_view(name).substr(0, dot));
    TokenSpan value;
    if (dot != name.npos && dimensions != dimensions_.end()) {
      const auto axis = static_cast<size_t>(name.back() - 'x');
      if (axis >= dimensions->second.size() || dimensions->second[axis].empty()) return "1";
      value = dimensions->second[axis];
    } else if (values.contains(name)) {
      value = values[name];
    } else {
      return *unknown.insert(name).first;
    }
    const std::string text = expand(value, aliases, depth + 1);
    return part && !std::ranges::all_of(text, [](char c) { return isWordCharacter(c) || c == '.'; }) ? "(" + text + ")"
                                                                                                     : text;
  }

  /// `ceil(n / 256)` rounds down, as it does in C. Only a division of floating-point numbers rounds up.
  std::string roundedUp(TokenSpan tokens, const std::map<std::string, std::string>& aliases, int depth) {
    size_t slash = 0;
    for (; slash < tokens.size() && tokens[slash] != "/"; ++slash) {
      if (tokens[slash] == "(") slash = closingOf(tokens, slash);
    }
    const bool real = std::ranges::any_of(tokens, [](std::string_view token) {
      return token == "float" || token == "double" || (isWord(token) && token.find('.') != token.npos);
    });
    if (!real || slash >= tokens.size()) return "(" + expand(tokens, aliases, depth) + ")";
    return fmt::format("(({0} + {1} - 1) / {1})", expand(tokens.first(slash), aliases, depth),
                       expand(tokens.subspan(slash + 1), aliases, depth));
  }

  void noteMacro(std::string_view directive) {
    const Tokens& tokens = macros_.emplace_back(tokenise(directive.substr(1)));
    if (tokens.size() > 2 && tokens[0] == "define" && tokens[1].end() != tokens[2].begin()) {
      values[std::string(tokens[1])] = TokenSpan(tokens).subspan(2);
    }
  }

  static TokenSpan expressionAt(TokenSpan tokens, size_t first) {
    size_t end = first;
    for (; end < tokens.size() && !isOneOf(tokens[end], {";", ","}); ++end) {
      if (tokens[end] == "(" || tokens[end] == "{") end = std::min(closingOf(tokens, end), tokens.size() - 1);
    }
    return tokens.subspan(first, end - first);
  }

  void noteAssignment(TokenSpan tokens, size_t equals) {
    const TokenSpan value = expressionAt(tokens, equals + 1);
    if (equals == 0 || !isName(tokens[equals - 1]) || value.empty() || value[0] == "=") return;
    const std::string_view name = tokens[equals - 1];
    if (equals > 2 && tokens[equals - 2] == "." && isOneOf(name, {"x", "y", "z"})) {
      std::vector<TokenSpan>& dimensions = dimensions_[tokens[equals - 3]];
      const auto axis = static_cast<size_t>(name[0] - 'x');
      dimensions.resize(std::max(dimensions.size(), axis + 1));
      dimensions[axis] = value;
    } else if (value[0] == "dim3" || dimensions_.contains(name)) {
      dimensions_[name] = dimensionsOf(value);
    } else {
      values[std::string(name)] = value;
    }
  }

  void noteDimensions(size_t first) {
    const auto end = std::find(host.begin() + static_cast<ptrdiff_t>(first), host.end(), ";");
    for (const TokenSpan declarator : splitAtCommas({host.begin() + static_cast<ptrdiff_t>(first), end})) {
      const bool listed = declarator.size() > 3 && isOneOf(declarator[1], {"(", "{"});
      dimensions_[declarator[0]] =
          listed ? splitAtCommas(declarator.subspan(2, declarator.size() - 3)) : std::vector<TokenSpan>{};
    }
  }

  std::string hostText_;
  Tokens device_;
  std::deque<Tokens> macros_;
  std::map<std::string_view, std::vector<TokenSpan>> dimensions_;
};

HostLaunch readLaunch(Definitions& definitions, const Signature& kernel, TokenSpan configuration, TokenSpan arguments) {
  HostLaunch launch;
  std::map<std::string, std::string> aliases;
  const std::vector<TokenSpan> passed = splitAtCommas(arguments);
  for (size_t i = 0; i < passed.size() && passed.size() == kernel.parameters.size(); ++i) {
    const Declarator& parameter = kernel.parameters[i];
    if (parameter.isPointer()) continue;
    const std::string value = definitions.expand(passed[i], {});
    if (std::exchange(definitions.unknown, {}).empty()) launch.parameters[parameter.name] = value;
    // The launch then follows the parameter's slider.
    if (passed[i].size() == 1 && isName(passed[i][0])) aliases.try_emplace(std::string(passed[i][0]), parameter.name);
  }
  const std::vector<TokenSpan> parts = splitAtCommas(configuration);
  if (parts.size() < 2) return launch;
  const auto formulasOf = [&](TokenSpan part) {
    std::vector<std::string> formulas;
    for (const TokenSpan each : definitions.dimensionsOf(part)) {
      formulas.push_back(each.empty() ? "1" : definitions.expand(each, aliases));
    }
    while (formulas.size() > 1 && formulas.back() == "1") formulas.pop_back();
    return formulas;
  };
  launch.block = formulasOf(parts[1]);
  if (const std::string name = joined(parts[1]); parts[1].size() == 1 && isName(name)) {
    aliases.try_emplace(name, "blockDim.x");
    for (const char* axis : {".x", ".y", ".z"}) aliases[name + axis] = std::string("blockDim") + axis;
  }
  launch.grid = formulasOf(parts[0]);
  if (parts.size() > 2) launch.shared = definitions.expand(parts[2], aliases);
  launch.unknown = definitions.unknown;
  return launch;
}

}  // namespace

std::optional<HostLaunch> hostLaunchIn(std::string_view source, std::string_view wanted) {
  if (source.find(trim(kHostLinePrefix)) == source.npos) return std::nullopt;
  Definitions definitions(source);
  const TokenSpan host = definitions.host;
  const std::vector<Signature> kernels = kernelsIn(source);
  for (size_t name = 0; name + 1 < host.size(); ++name) {
    const auto kernel = std::ranges::find(kernels, host[name], &Signature::name);
    const size_t open = host[name + 1] == "<" ? closingOf(host, name + 1) + 1 : name + 1;
    if (kernel == kernels.end() || open >= host.size() || host[open] != "<<<") continue;
    if (!wanted.empty() && trim(wanted.substr(0, wanted.find('<'))) != kernel->name) continue;
    constexpr std::array<std::string_view, 4> kClose{">", ">", ">", "("};
    const size_t close = std::ranges::search(host.subspan(open), kClose).begin() - host.begin();
    if (close == host.size()) continue;
    definitions.readHostLines(name);
    HostLaunch launch = readLaunch(definitions, *kernel, host.subspan(open + 1, close - open - 1),
                                   host.subspan(close + 4, closingOf(host, close + 3) - close - 4));
    launch.kernel = joined(host.subspan(name, open - name));
    return launch;
  }
  return std::nullopt;
}

std::string hostValueOf(std::string_view source, std::string_view name) {
  Definitions definitions(source);
  definitions.readHostLines(definitions.host.size());
  const auto value = definitions.values.find(std::string(name));
  const std::string text = value == definitions.values.end() ? "" : definitions.expand(value->second, {});
  return definitions.unknown.empty() ? text : "";
}

}  // namespace warpwalk::source
