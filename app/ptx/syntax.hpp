#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/basics.hpp"
#include "trace/mnemonic.hpp"

// A PTX module as it was written, with the names inside each function resolved.
namespace warpwalk::ptx {

/// A single name or number in an operand.
struct Term {
  enum class Kind : uint8_t {
    Register,  ///< `value` is an index into Function::registers.
    Declared,  ///< `value` is an index into Function::declarations.
    Label,     ///< `value` is an index into Function::body.
    Name,      ///< `name` is a variable or a function of the module, or a special register.
    Integer,
    Float32,
    Float64,
    Sink,  ///< The operand `_`, which discards a result.
  };

  Kind kind = Kind::Integer;
  uint64_t value = 0;  ///< An index, or the bits of a number.
  std::string name;
  bool negated = false;  ///< Whether a predicate is written as `!p`.

  [[nodiscard]] uint32_t index() const { return static_cast<uint32_t>(value); }
};

/// One operand: a term, `[term + offset]`, or several terms as in `{a, b}`, `(a, b)` and `a|b`.
struct Argument {
  std::vector<Term> terms;
  int64_t offset = 0;
  bool address = false;        ///< Whether it is in square brackets.
  bool parenthesised = false;  ///< Whether it is in round brackets, as the arguments and results of a call are.
};

/// A position in the source code, as a `.loc` directive gives it.
struct Location {
  uint32_t file = 0;  ///< A key of Syntax::files.
  uint32_t line = 0;
  uint32_t column = 0;  ///< The column is 0 in a function's prologue.

  bool operator==(const Location&) const = default;
};

/// An instruction or a label.
struct Statement {
  std::string mnemonic;       ///< Empty for a label.
  std::optional<Term> guard;  ///< The predicate of `@p` or `@!p`.
  std::vector<Argument> arguments;
  Location location;

  [[nodiscard]] bool isLabel() const { return mnemonic.empty(); }
  /// Whether the mnemonic without its modifiers and types is `base`.
  [[nodiscard]] bool is(std::string_view base) const { return mnemonic.substr(0, mnemonic.find('.')) == base; }
  /// Whether the mnemonic has `.shared`, with or without a qualifier such as `::cta`.
  [[nodiscard]] bool namesSharedSpace() const { return mnemonic.find(".shared") != std::string::npos; }
};

/// Says that some bytes of a variable or a debug section stand for the address of `name`, plus `addend`.
struct Relocation {
  std::string name;
  int64_t addend = 0;
};

/// The contents of a variable or a debug section.
struct Data {
  Bytes bytes;
  std::map<uint64_t, Relocation> relocations;  ///< By offset into `bytes`, which are zero there.
};

enum class StateSpace : uint8_t { Global, Constant, Shared, Local, Parameter };

/// A variable or a parameter in memory.
struct Declaration {
  std::string name;
  StateSpace space = StateSpace::Global;
  PtxType type;
  uint32_t alignment = 1;
  uint64_t bytes = 0;     ///< The size is 0 for an array without a bound.
  bool external = false;  ///< Whether it is declared `.extern`, as dynamic shared memory is.
  std::optional<Data> initialiser;
};

struct Register {
  std::string name;
  uint32_t bytes = 4;  ///< A predicate has 1, and any other register at least 2.
};

/// A kernel or a device function.
struct Function {
  std::string name;                       ///< The mangled name.
  bool entry = false;                     ///< Whether it is a kernel.
  bool defined = false;                   ///< Whether it has a body, and is not just declared.
  uint32_t maxThreads = 0;                ///< The block size from `.maxntid` or `.reqntid`, or 0 without them.
  std::vector<Declaration> declarations;  ///< Its parameters, its local memory and the parameters of its calls.
  std::vector<uint32_t> parameters;       ///< Indices into `declarations`.
  std::vector<uint32_t> results;          ///< Indices into `declarations`.
  std::vector<Register> registers;
  std::vector<Statement> body;
  /// The index in `body` of each label outside any inner braces. Debug information refers to these labels.
  std::map<std::string, uint32_t, std::less<>> labels;

  /// Where each parameter is in a launch's arguments, followed by the end of the last one.
  [[nodiscard]] std::vector<uint32_t> parameterOffsets() const {
    std::vector<uint32_t> offsets;
    uint32_t end = 0;
    for (const uint32_t index : parameters) {
      // The parameters of a device function are loaded in whole words, so they are padded to the largest word.
      const Declaration& parameter = declarations[index];
      offsets.push_back(alignUp(end, parameter.alignment));
      end = offsets.back() + static_cast<uint32_t>(entry ? parameter.bytes : alignUp(parameter.bytes, 8));
    }
    offsets.push_back(end);
    return offsets;
  }
};

/// A whole module.
struct Syntax {
  std::vector<Declaration> variables;  ///< All global, constant and shared variables, even those inside functions.
  std::vector<Function> functions;
  std::map<uint32_t, std::string> files;              ///< The names of source files, by their numbers in `.file`.
  std::map<std::string, Data, std::less<>> sections;  ///< The debug sections, by name.
};

/// Throws an Error, with the line of the PTX, if the text cannot be read.
Syntax parse(std::string_view text);

}  // namespace warpwalk::ptx
