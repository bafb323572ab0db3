#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace warpwalk::ptx {
namespace {

std::optional<StateSpace> stateSpaceOf(std::string_view directive) {
  if (directive == ".global") return StateSpace::Global;
  if (directive == ".const") return StateSpace::Constant;
  if (directive == ".shared") return StateSpace::Shared;
  if (directive == ".local") return StateSpace::Local;
  if (directive == ".param") return StateSpace::Parameter;
  return std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  Syntax parseModule() {
    bool external = false;
    while (!lexer_.atEnd()) {
      const std::string_view word = lexer_.peek();
      if (word == ".version" || word == ".target" || word == ".address_size") {
        lexer_.skipLine();
      } else if (word == ".extern" || word == ".visible" || word == ".weak" || word == ".common") {
        external = lexer_.next() == ".extern";
        continue;
      } else if (word == ".func" || word == ".entry") {
        parseFunction();
      } else if (stateSpaceOf(word)) {
        module_.variables.push_back(parseDeclaration());
        module_.variables.back().external = external;
        lexer_.expect(";");
      } else if (lexer_.accept(".file")) {
        const auto number = static_cast<uint32_t>(lexer_.integer());
        module_.files[number] = replaced(lexer_.peek().substr(1, lexer_.peek().size() - 2), "\\042", "\"");
        lexer_.skipLine();
      } else if (lexer_.accept(".section")) {
        parseSection();
      } else if (word == ".pragma" || word == ".alias") {
        lexer_.skipPast(";");
      } else {
        lexer_.reject("a declaration");
      }
      external = false;
    }
    return std::move(module_);
  }

 private:
  /// The names declared between one pair of braces.
  struct Scope {
    uint32_t parent = kNone;
    std::map<std::string, Term, std::less<>> names;
  };

  Term parseNumber() {
    const bool negative = lexer_.accept("-");
    const std::string_view text = lexer_.peek();
    const char* end = text.data() + text.size();
    Term term;
    if (text.size() > 2 && text[0] == '0' && std::string_view("fFdD").find(text[1]) != text.npos) {
      term.kind = text[1] == 'f' || text[1] == 'F' ? Term::Kind::Float32 : Term::Kind::Float64;
      if (std::from_chars(text.data() + 2, end, term.value, 16).ptr != end) lexer_.reject("a number");
    } else if (double number = 0; text.find('.') != text.npos) {
      if (std::from_chars(text.data(), end, number).ptr != end) lexer_.reject("a number");
      term = {Term::Kind::Float64, std::bit_cast<uint64_t>(number)};
    } else {
      term.value = lexer_.integer();
      if (negative) term.value = 0 - term.value;
      return term;
    }
    lexer_.next();
    if (negative) term.value ^= uint64_t{1} << (term.kind == Term::Kind::Float32 ? 31 : 63);
    return term;
  }

  int64_t parseOffset() {
    return lexer_.accept("+") || lexer_.peek() == "-" ? static_cast<int64_t>(lexer_.integer()) : 0;
  }

  void parseDatum(Data& data, uint32_t bytes) {
    uint64_t bits = 0;
    if (lexer_.atNumber() || lexer_.peek() == "-") {
      bits = parseNumber().value;
    } else {
      const bool generic = lexer_.accept("generic") && lexer_.accept("(");
      std::string name(lexer_.next());
      if (generic) lexer_.expect(")");
      data.relocations[data.bytes.size()] = {std::move(name), parseOffset()};
    }
    for (uint32_t byte = 0; byte < bytes; ++byte) data.bytes.push_back(static_cast<uint8_t>(bits >> (8 * byte)));
  }

  void parseSection() {
    Data& data = module_.sections[std::string(lexer_.next())];
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      const auto type = PtxType::parse(lexer_.next().substr(1));
      if (lexer_.accept(":")) continue;
      if (!type) lexer_.reject("data");
      do {
        parseDatum(data, type->bytes);
      } while (lexer_.accept(","));
    }
  }

  Declaration parseDeclaration() {
    const auto space = stateSpaceOf(lexer_.peek());
    if (!space) lexer_.reject("a state space");
    lexer_.next();
    Declaration declaration{.space = *space};
    uint32_t lanes = 1;
    bool pointer = false;
    while (lexer_.peek().starts_with('.')) {
      const std::string_view word = lexer_.next();
      if (word == ".align") {
        // After .ptr, the alignment is the target's.
        const auto alignment = static_cast<uint32_t>(lexer_.integer());
        if (!pointer) declaration.alignment = alignment;
      } else if (word == ".attribute") {
        lexer_.skipPast(")");
      } else if (const auto type = PtxType::parse(word.substr(1))) {
        declaration.type = *type;
      }
      pointer = pointer || word == ".ptr";
      lanes = word == ".v2" ? 2 : word == ".v4" ? 4 : lanes;
    }
    declaration.name = lexer_.next();
    declaration.bytes = uint64_t{declaration.type.bytes} * lanes;
    declaration.alignment = std::max(declaration.alignment, declaration.type.bytes * lanes);
    while (lexer_.accept("[")) {
      declaration.bytes *= lexer_.peek() == "]" ? 0 : lexer_.integer();
      lexer_.expect("]");
    }
    if (lexer_.accept("=")) {
      Data& data = declaration.initialiser.emplace();
      while (lexer_.peek() != ";") {
        if (!lexer_.accept("{") && !lexer_.accept("}") && !lexer_.accept(",")) parseDatum(data, declaration.type.bytes);
      }
    }
    return declaration;
  }

  uint32_t declare(Declaration declaration) {
    scopes_[scope_].names[declaration.name] = {Term::Kind::Declared, function_.declarations.size()};
    return append(function_.declarations, std::move(declaration));
  }

  std::vector<uint32_t> parseParameters() {
    std::vector<uint32_t> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      parameters.push_back(declare(parseDeclaration()));
      lexer_.accept(",");
    }
    return parameters;
  }

  void parseFunction() {
    function_ = {.entry = lexer_.next() == ".entry"};
    scopes_.assign(1, {});
    scope_ = 0;
    location_ = {};
    statementScopes_.clear();
    function_.results = parseParameters();
    function_.name = lexer_.next();
    function_.parameters = parseParameters();
    while (lexer_.peek() != "{" && lexer_.peek() != ";") {
      const std::string_view word = lexer_.next();
      if (word == ".pragma") lexer_.skipPast(";");
      if (word != ".maxntid" && word != ".reqntid") continue;
      function_.maxThreads = 1;
      do {
        function_.maxThreads *= static_cast<uint32_t>(lexer_.integer());
      } while (lexer_.accept(","));
    }
    function_.defined = lexer_.next() == "{";
    if (function_.defined) parseBody();

    const auto [known, added] = functionIndex_.try_emplace(function_.name, module_.functions.size());
    if (added) module_.functions.emplace_back();
    if (added || function_.defined) module_.functions[known->second] = std::move(function_);
  }

  void parseBody() {
    while (scope_ != kNone) {
      const auto space = stateSpaceOf(lexer_.peek());
      if (lexer_.accept("{")) {
        scope_ = append(scopes_, {.parent = scope_});
      } else if (lexer_.accept("}")) {
        scope_ = scopes_[scope_].parent;
      } else if (lexer_.peek() == ".reg" || lexer_.peek().starts_with(".reg.")) {
        parseRegisters();
      } else if (space == StateSpace::Local || space == StateSpace::Parameter) {
        declare(parseDeclaration());
      } else if (space) {
        module_.variables.push_back(parseDeclaration());
      } else if (lexer_.accept(".loc")) {
        location_.file = static_cast<uint32_t>(lexer_.integer());
        location_.line = static_cast<uint32_t>(lexer_.integer());
        location_.column = static_cast<uint32_t>(lexer_.integer());
        if (lexer_.peek() == ",") lexer_.skipLine();
      } else if (lexer_.peek().starts_with('.')) {
        lexer_.skipPast(";");
      } else if (!lexer_.accept(";")) {
        parseStatement();
      }
    }
    resolveLabels();
  }

  void parseRegisters() {
    std::string_view typeName = lexer_.next().substr(4);
    if (typeName.empty()) typeName = lexer_.next();
    // A packed type such as .f16x2 fills 32 bits. An instruction that uses an unknown one is refused later, by name.
    const uint32_t bytes = PtxType::parse(typeName.substr(1)).value_or(PtxType{}).bytes;
    const auto add = [&](const std::string& name) {
      const uint32_t index = append(function_.registers, {name, typeName == ".pred" ? 1 : std::max(bytes, 2U)});
      scopes_[scope_].names[name] = {Term::Kind::Register, index};
    };
    do {
      const std::string name(lexer_.next());
      if (lexer_.accept("<")) {
        const uint64_t count = lexer_.integer();
        if (count > 1'000'000) lexer_.reject("fewer registers");
        for (uint64_t i = 0; i < count; ++i) add(name + std::to_string(i));
        lexer_.expect(">");
      } else {
        add(name);
      }
    } while (lexer_.accept(","));
  }

  [[nodiscard]] const Term* lookUp(std::string_view name, uint32_t scope) const {
    for (; scope != kNone; scope = scopes_[scope].parent) {
      if (const auto found = scopes_[scope].names.find(name); found != scopes_[scope].names.end()) {
        return &found->second;
      }
    }
    return nullptr;
  }

  Term parseTerm() {
    if (lexer_.atNumber() || lexer_.peek() == "-") return parseNumber();
    if (lexer_.accept("_")) return {Term::Kind::Sink};
    const bool negated = lexer_.accept("!");
    const std::string_view name = lexer_.next();
    const Term* known = lookUp(name, scope_);
    Term term =
        known != nullptr && known->kind != Term::Kind::Label ? *known : Term{Term::Kind::Name, 0, std::string(name)};
    term.negated = negated;
    return term;
  }

  Argument parseArgument() {
    Argument argument;
    const std::string_view opening = lexer_.peek();
    if (opening == "[" || opening == "{" || opening == "(") {
      lexer_.next();
      argument.address = opening == "[";
      argument.parenthesised = opening == "(";
      while (!lexer_.accept(opening == "[" ? "]" : opening == "{" ? "}" : ")")) {
        // Texture instructions nest a vector in their address.
        if (lexer_.accept(",") || (argument.address && (lexer_.accept("{") || lexer_.accept("}")))) continue;
        argument.terms.push_back(parseTerm());
        if (argument.address) argument.offset = parseOffset();
      }
      if (argument.terms.empty() && !argument.parenthesised) lexer_.reject("an operand");
      return argument;
    }
    do {
      argument.terms.push_back(parseTerm());
    } while (lexer_.accept("|"));
    argument.offset = parseOffset();
    return argument;
  }

  void parseStatement() {
    Statement statement{.location = location_};
    if (lexer_.accept("@")) statement.guard = parseTerm();
    const std::string word(lexer_.next());
    if (lexer_.accept(":")) {
      scopes_[scope_].names[word] = {Term::Kind::Label, function_.body.size()};
      if (scope_ == 0) function_.labels[word] = size32(function_.body);
    } else {
      statement.mnemonic = word;
      while (!lexer_.accept(";")) {
        statement.arguments.push_back(parseArgument());
        lexer_.accept(",");
      }
    }
    function_.body.push_back(std::move(statement));
    statementScopes_.push_back(scope_);
  }

  void resolveLabels() {
    for (size_t i = 0; i < function_.body.size(); ++i) {
      Statement& statement = function_.body[i];
      if (!statement.is("bra")) continue;
      const bool named = statement.arguments.size() == 1 && statement.arguments[0].terms.size() == 1;
      const Term* label = named ? lookUp(statement.arguments[0].terms[0].name, statementScopes_[i]) : nullptr;
      if (label == nullptr || label->kind != Term::Kind::Label) fail("a branch in {} has no target", function_.name);
      statement.arguments[0].terms[0] = *label;
    }
  }

  Lexer lexer_;
  Syntax module_;
  std::map<std::string, size_t> functionIndex_;
  Function function_;
  std::vector<Scope> scopes_;
  std::vector<uint32_t> statementScopes_;
  uint32_t scope_ = 0;
  Location location_;
};

}  // namespace

Syntax parse(std::string_view text) { return Parser(text).parseModule(); }

}  // namespace warpwalk::ptx
