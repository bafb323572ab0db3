#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace warpwalk::ptx {
namespace {

/// A declaration such as `.reg .b32 %r<100>` may not make more registers than this.
constexpr uint64_t kMostRegistersDeclared = 1'000'000;

std::optional<StateSpace> stateSpaceOf(std::string_view directive) {
  if (directive == ".global") return StateSpace::Global;
  if (directive == ".const") return StateSpace::Constant;
  if (directive == ".shared") return StateSpace::Shared;
  if (directive == ".local") return StateSpace::Local;
  if (directive == ".param") return StateSpace::Parameter;
  return std::nullopt;
}

/// Returns the bracket that closes this token, or an empty string if the token is not an opening bracket.
std::string_view closingBracketOf(std::string_view token) {
  if (token == "[") return "]";
  if (token == "{") return "}";
  if (token == "(") return ")";
  return {};
}

/// A recursive-descent parser for one module. It checks only syntax, and does not know what instructions mean.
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
        // A linkage applies to the declaration that follows it.
        external = lexer_.next() == ".extern";
        continue;
      } else if (word == ".func" || word == ".entry") {
        parseFunction();
      } else if (stateSpaceOf(word)) {
        module_.variables.push_back(parseDeclaration());
        module_.variables.back().external = external;
        lexer_.expect(";");
      } else if (lexer_.accept(".file")) {
        parseFileName();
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

  /// Parses the rest of a `.file` directive.
  void parseFileName() {
    const auto number = static_cast<uint32_t>(lexer_.integer());
    const std::string_view quoted = lexer_.peek();
    // A quotation mark within the name is written as an octal escape.
    module_.files[number] = replaced(quoted.substr(1, quoted.size() - 2), "\\042", "\"");
    lexer_.skipLine();
  }

  [[nodiscard]] bool atSignedNumber() const { return lexer_.atNumber() || lexer_.peek() == "-"; }

  /// Parses a floating-point literal: the hexadecimal bits of a float after "0f" or of a double after "0d", or a
  /// decimal fraction, which is a double. For any other token, it consumes nothing and returns nothing.
  std::optional<Term> parseFloat() {
    const std::string_view text = lexer_.peek();
    const char* end = text.data() + text.size();
    const bool floatBits = text.starts_with("0f") || text.starts_with("0F");
    const bool doubleBits = text.starts_with("0d") || text.starts_with("0D");

    Term term{floatBits ? Term::Kind::Float32 : Term::Kind::Float64};
    if (text.size() > 2 && (floatBits || doubleBits)) {
      if (std::from_chars(text.data() + 2, end, term.value, 16).ptr != end) lexer_.reject("a number");
    } else if (text.find('.') != std::string_view::npos) {
      double number = 0;
      if (fast_float::from_chars(text.data(), end, number).ptr != end) lexer_.reject("a number");
      term.value = std::bit_cast<uint64_t>(number);
    } else {
      return std::nullopt;
    }
    lexer_.next();
    return term;
  }

  Term parseNumber() {
    const bool negative = lexer_.accept("-");
    if (std::optional<Term> term = parseFloat()) {
      const uint64_t signBit = uint64_t{1} << (term->kind == Term::Kind::Float32 ? 31 : 63);
      if (negative) term->value ^= signBit;
      return *term;
    }
    const uint64_t magnitude = lexer_.integer();
    return {Term::Kind::Integer, negative ? 0 - magnitude : magnitude};
  }

  /// Parses an offset such as `+4`, `+-4` or `-4`. Returns 0 if there is none.
  int64_t parseOffset() {
    const bool present = lexer_.accept("+") || lexer_.peek() == "-";
    return present ? static_cast<int64_t>(lexer_.integer()) : 0;
  }

  /// Parses a number or the address of a name, and appends it to `data` as a value of this size.
  void parseDatum(Data& data, uint32_t bytes) {
    uint64_t bits = 0;
    if (atSignedNumber()) {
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
      // Each line is a label, or a type such as `.b8` and a list of values.
      const auto type = PtxType::parse(lexer_.next().substr(1));
      if (lexer_.accept(":")) continue;
      if (!type) lexer_.reject("data");
      do {
        parseDatum(data, type->bytes);
      } while (lexer_.accept(","));
    }
  }

  /// Parses a declaration such as `.shared .align 4 .b8 tile[1024]`, without its semicolon.
  Declaration parseDeclaration() {
    const auto space = stateSpaceOf(lexer_.peek());
    if (!space) lexer_.reject("a state space");
    lexer_.next();
    Declaration declaration{.space = *space};
    parseElementType(declaration);
    declaration.name = lexer_.next();

    while (lexer_.accept("[")) {
      declaration.bytes *= lexer_.peek() == "]" ? 0 : lexer_.integer();
      lexer_.expect("]");
    }

    // An initialiser is read as a flat list, whatever its braces.
    if (lexer_.accept("=")) {
      Data& data = declaration.initialiser.emplace();
      while (lexer_.peek() != ";") {
        const bool punctuation = lexer_.accept("{") || lexer_.accept("}") || lexer_.accept(",");
        if (!punctuation) parseDatum(data, declaration.type.bytes);
      }
    }
    return declaration;
  }

  /// Parses the directives before a declaration's name. Sets its type and alignment, and its size to that of one
  /// element.
  void parseElementType(Declaration& declaration) {
    uint32_t vectorLength = 1;
    bool isPointer = false;
    while (lexer_.peek().starts_with('.')) {
      const std::string_view word = lexer_.next();
      if (word == ".align") {
        // After `.ptr`, the alignment is that of the memory that the pointer points to.
        const auto alignment = static_cast<uint32_t>(lexer_.integer());
        if (!isPointer) declaration.alignment = alignment;
      } else if (word == ".ptr") {
        isPointer = true;
      } else if (word == ".v2" || word == ".v4") {
        vectorLength = word == ".v2" ? 2 : 4;
      } else if (word == ".attribute") {
        lexer_.skipPast(")");
      } else if (const auto type = PtxType::parse(word.substr(1))) {
        declaration.type = *type;
      }
    }

    const uint32_t elementBytes = declaration.type.bytes * vectorLength;
    declaration.bytes = elementBytes;
    declaration.alignment = std::max(declaration.alignment, elementBytes);
  }

  /// Adds a declaration to the current function and scope, and returns its index.
  uint32_t declare(Declaration declaration) {
    scopes_[scope_].names[declaration.name] = {Term::Kind::Declared, function_.declarations.size()};
    return append(function_.declarations, std::move(declaration));
  }

  /// Parses a list in round brackets, if there is one, and returns the indices of its declarations.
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
    parseFunctionDirectives();
    function_.defined = lexer_.next() == "{";
    if (function_.defined) parseBody();

    // A function may be declared before it is defined. The definition then takes the declaration's place.
    const auto [known, added] = functionIndex_.try_emplace(function_.name, module_.functions.size());
    if (added) module_.functions.emplace_back();
    if (added || function_.defined) module_.functions[known->second] = std::move(function_);
  }

  /// Parses the directives between a function's parameters and its body. Only the limits on its block size are kept.
  void parseFunctionDirectives() {
    while (lexer_.peek() != "{" && lexer_.peek() != ";") {
      const std::string_view word = lexer_.next();
      if (word == ".pragma") {
        lexer_.skipPast(";");
      } else if (word == ".maxntid" || word == ".reqntid") {
        function_.maxThreads = 1;
        do {
          function_.maxThreads *= static_cast<uint32_t>(lexer_.integer());
        } while (lexer_.accept(","));
      }
    }
  }

  /// Parses the rest of a `.loc` directive. What follows the column, such as `inlined_at`, is ignored.
  void parseLocation() {
    location_.file = static_cast<uint32_t>(lexer_.integer());
    location_.line = static_cast<uint32_t>(lexer_.integer());
    location_.column = static_cast<uint32_t>(lexer_.integer());
    if (lexer_.peek() == ",") lexer_.skipLine();
  }

  /// Parses a function's body, from just after its opening brace.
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
        parseLocation();
      } else if (lexer_.peek().starts_with('.')) {
        lexer_.skipPast(";");
      } else if (!lexer_.accept(";")) {
        parseStatement();
      }
    }
    resolveLabels();
  }

  /// Parses a `.reg` declaration, in which `%r<3>` stands for `%r0`, `%r1` and `%r2`.
  void parseRegisters() {
    // The type may follow without a space, as in `.reg.b32`.
    std::string_view typeName = lexer_.next().substr(std::string_view(".reg").size());
    if (typeName.empty()) typeName = lexer_.next();

    // A packed type such as .f16x2 fills 32 bits. An instruction that uses an unknown type is refused later, by name.
    const uint32_t typeBytes = PtxType::parse(typeName.substr(1)).value_or(PtxType{}).bytes;
    const uint32_t bytes = typeName == ".pred" ? 1 : std::max(typeBytes, 2U);
    const auto add = [&](const std::string& name) {
      const uint32_t index = append(function_.registers, {name, bytes});
      scopes_[scope_].names[name] = {Term::Kind::Register, index};
    };

    do {
      const std::string name(lexer_.next());
      if (lexer_.accept("<")) {
        const uint64_t count = lexer_.integer();
        if (count > kMostRegistersDeclared) lexer_.reject("fewer registers");
        for (uint64_t i = 0; i < count; ++i) add(name + std::to_string(i));
        lexer_.expect(">");
      } else {
        add(name);
      }
    } while (lexer_.accept(","));
  }

  /// Looks for a name in a scope and then in those around it. Returns null if none declares it.
  [[nodiscard]] const Term* lookUp(std::string_view name, uint32_t scope) const {
    for (; scope != kNone; scope = scopes_[scope].parent) {
      if (const auto found = scopes_[scope].names.find(name); found != scopes_[scope].names.end()) {
        return &found->second;
      }
    }
    return nullptr;
  }

  Term parseTerm() {
    if (atSignedNumber()) return parseNumber();
    if (lexer_.accept("_")) return {Term::Kind::Sink};
    const bool negated = lexer_.accept("!");
    const std::string_view name = lexer_.next();

    // A label stays a name until the whole body is read, and resolveLabels() can find it.
    const Term* known = lookUp(name, scope_);
    const bool resolved = known != nullptr && known->kind != Term::Kind::Label;
    Term term = resolved ? *known : Term{Term::Kind::Name, 0, std::string(name)};
    term.negated = negated;
    return term;
  }

  Argument parseBracketedArgument() {
    const std::string_view opening = lexer_.next();
    const std::string_view closing = closingBracketOf(opening);
    Argument argument{.address = opening == "[", .parenthesised = opening == "("};
    while (!lexer_.accept(closing)) {
      if (lexer_.accept(",")) continue;
      // Texture instructions nest a vector in their address.
      if (argument.address && (lexer_.accept("{") || lexer_.accept("}"))) continue;
      argument.terms.push_back(parseTerm());
      if (argument.address) argument.offset = parseOffset();
    }
    if (argument.terms.empty() && !argument.parenthesised) lexer_.reject("an operand");
    return argument;
  }

  Argument parseArgument() {
    if (!closingBracketOf(lexer_.peek()).empty()) return parseBracketedArgument();
    Argument argument;
    do {
      argument.terms.push_back(parseTerm());
    } while (lexer_.accept("|"));
    argument.offset = parseOffset();
    return argument;
  }

  /// Parses an instruction or a label.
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

  /// Replaces the name in each branch by its label, which may come later in the body.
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
  std::map<std::string, size_t> functionIndex_;  ///< Each function's position in Syntax::functions, by name.

  // The state of the function that is being parsed.
  Function function_;
  std::vector<Scope> scopes_;
  std::vector<uint32_t> statementScopes_;  ///< The scope of each statement of the body.
  uint32_t scope_ = 0;                     ///< The current scope, or kNone after the body's closing brace.
  Location location_;                      ///< The position that the latest `.loc` gave.
};

}  // namespace

Syntax parse(std::string_view text) { return Parser(text).parseModule(); }

}  // namespace warpwalk::ptx
