#pragma once

#include <future>
#include <map>

#include "runtime/call_places.hpp"
#include "runtime/host/dwarf_entry.hpp"
#include "runtime/host/pointee.hpp"
#include "source/tokens.hpp"

namespace warpwalk::runtime {

/// The variables of the host code, from its debug information: the global ones, and those of the functions on the
/// stack of a call.
class HostVariables {
 public:
  /// Where a variable is.
  struct Extent {
    std::string name;
    uint64_t address = 0;
    uint64_t bytes = 0;
  };

  /// A pointer or a handle that is a variable, or part of one.
  struct Pointer {
    std::string name;  ///< Such as "d_in", "streams[2]" or "matrix.elements".
    Pointee pointee;
  };

  /// What a name is declared as.
  struct Declaration {
    bool isPointer = false;
    bool isVector = false;  ///< It is a std::vector.
    Pointee pointee;        ///< What it points to, or for an array, its elements.
  };

  /// A variable of the user's that exists during a call.
  struct InScope {
    enum class Form : uint8_t { Array, Vector, Other };  ///< A std::array is an Array, and a std::vector a Vector.

    std::string name;
    uint64_t address = 0;
    uint64_t bytes = 0;
    Form form = Form::Other;
  };

  /// Begins to read the debug information in the background.
  HostVariables(const std::filesystem::path& executable, CallPlaces& places);

  /// Returns the variable that holds the byte at this address.
  std::optional<Extent> extentAt(uint64_t address, const stand_in::Call& call);
  /// Returns the pointer that is stored at this address, unless it belongs to a function of a library's header.
  std::optional<Pointer> pointerAt(uint64_t address, const stand_in::Call& call);
  /// Returns the variables of the user's functions on the stack, the outermost first, and then the global ones.
  std::vector<InScope> inScope(const stand_in::Call& call);
  /// Looks up a name, or a member such as `a.b->c`, as the user's function that makes the call would.
  std::optional<Declaration> lookUp(source::TokenSpan path, const stand_in::Call& call);

 private:
  struct Variable {
    std::string name;
    DwarfEntry type;
    uint64_t bytes = 0;
    bool inFrame = false;
    uint64_t place = 0;  ///< Its address, or if it is in a frame, its distance from the frame's base.
    InScope::Form form = InScope::Form::Other;
  };
  struct Function {
    uint64_t first = 0;
    DwarfEntry entry;
  };
  struct Index {
    std::map<uint64_t, Function> functions;  ///< By the end of their code.
    std::vector<Variable> globals;
  };
  struct Found {
    const Variable* variable = nullptr;
    uint64_t address = 0;
    uint64_t frame = 0;  ///< The return address of the frame that it is in, or 0 for a global variable.
  };

  static Index indexOf(const std::filesystem::path& executable);
  static void addVariable(std::vector<Variable>& variables, const DwarfEntry& entry);
  static void addVariablesOfScope(std::vector<Variable>& variables, const DwarfEntry& scope, uint64_t instruction);

  /// The local variables that are in scope at a return address, from the outermost scope to the innermost.
  const std::vector<Variable>& variablesAt(uint64_t returnAddress);
  std::optional<DwarfEntry> typeOfName(std::string_view name, uint64_t returnAddress);
  Found find(uint64_t address, const stand_in::Call& call);
  bool isUsersCode(uint64_t returnAddress) { return places_.of({returnAddress}).line != 0; }

  CallPlaces& places_;
  std::shared_future<Index> index_;
  std::map<uint64_t, std::vector<Variable>> scopes_;  ///< What `variablesAt` has returned so far.
};

}  // namespace warpwalk::runtime
