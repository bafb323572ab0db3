#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/mnemonic.hpp"

// A PTX module as it was written, with the names inside each function resolved.
namespace warpwalk::ptx {

struct Term {
  enum class Kind : uint8_t {
    Register,  ///< Index into Function::registers.
    Declared,  ///< Index into Function::declarations.
    Label,     ///< Index into Function::body.
    Name,      ///< A module's variable or function, or a special register.
    Integer,
    Float32,
    Float64,
    Sink,
  };

  Kind kind = Kind::Integer;
  uint64_t value = 0;
  std::string name;
  bool negated = false;

  [[nodiscard]] uint32_t index() const { return static_cast<uint32_t>(value); }
};

/// One operand: a term, `[term + offset]`, or several terms as in `{a, b}`, `(a, b)` and `a|b`.
struct Argument {
  std::vector<Term> terms;
  int64_t offset = 0;
  bool address = false;
  bool parenthesised = false;
};

struct Location {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;  ///< 0 in a function's prologue.

  bool operator==(const Location&) const = default;
};

struct Statement {
  std::string mnemonic;  ///< Empty for a label.
  std::optional<Term> guard;
  std::vector<Argument> arguments;
  Location location;

  [[nodiscard]] bool isLabel() const { return mnemonic.empty(); }
  [[nodiscard]] bool is(std::string_view base) const { return mnemonic.substr(0, mnemonic.find('.')) == base; }
};

/// A place in a variable or a debug section that holds the address of a name.
struct Relocation {
  std::string name;
  int64_t addend = 0;
};

struct Data {
  Bytes bytes;
  std::map<uint64_t, Relocation> relocations;
};

enum class StateSpace : uint8_t { Global, Constant, Shared, Local, Parameter };

struct Declaration {
  std::string name;
  StateSpace space = StateSpace::Global;
  PtxType type;
  uint32_t alignment = 1;
  uint64_t bytes = 0;
  bool external = false;
  std::optional<Data> initialiser;
};

struct Register {
  std::string name;
  uint32_t bytes = 4;
};

struct Function {
  std::string name;
  bool entry = false;
  bool defined = false;
  uint32_t maxThreads = 0;
  std::vector<Declaration> declarations;  ///< Its parameters, its local memory and the parameters of its calls.
  std::vector<uint32_t> parameters;
  std::vector<uint32_t> results;
  std::vector<Register> registers;
  std::vector<Statement> body;
  std::map<std::string, uint32_t, std::less<>> labels;  ///< Those outside any braces, which debug information names.
};

struct Syntax {
  std::vector<Declaration> variables;
  std::vector<Function> functions;
  std::map<uint32_t, std::string> files;
  std::map<std::string, Data, std::less<>> sections;
};

Syntax parse(std::string_view text);

}  // namespace warpwalk::ptx
