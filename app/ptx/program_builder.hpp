#pragma once

#include <string>
#include <vector>

#include "trace/program.hpp"

namespace warpwalk::ptx {

/// The size that marks a register as a predicate.
inline constexpr uint32_t kPredicateBytes = 1;

/// How a value is widened.
enum class Extension : uint8_t { Zero, Sign };

/// Appends instructions to a Program, numbers its sites, and decides which sites make one step together.
class ProgramBuilder {
 public:
  /// The target of jumps. A label can be used before it is placed.
  using Label = uint32_t;

  /// Where in the source the next instructions come from.
  struct Origin {
    SourceLine line;
    uint32_t scope = kNone;
    bool library = false;  ///< Whether the code is the toolkit's or the compiler's, run on behalf of that line.

    [[nodiscard]] Origin asLibrary() const { return {line, scope, true}; }
  };

  /// Whether a branch decides its condition, or the next branch goes on with it, as after the left side of `&&`.
  enum class Condition : uint8_t { Complete, Continues };

  Program& program() { return program_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  void setOrigin(Origin origin) { origin_ = origin; }

  uint32_t newRegister(uint32_t bytes);
  /// Returns the size of a register, which is kPredicateBytes for a predicate.
  [[nodiscard]] uint32_t bytesOf(uint32_t index) const { return program_.registerBytes[index]; }
  Label newLabel() { return append(labels_, kNone); }
  /// Makes a label stand for the next instruction.
  void place(Label label);

  /// Appends an instruction that logs nothing.
  void emit(Instruction instruction);
  /// Appends an instruction that logs an event at `site`. Unless the site only serves replay or printf, any assignment
  /// before it is logged first.
  void emit(Instruction instruction, Site site);
  /// Appends an instruction with a site, but leaves the current statement open. This suits one that seldom logs, such
  /// as an access that probably goes to the thread's own memory, and so is logged only when it is invalid.
  void emitQuiet(Instruction instruction, Site site);

  /// Appends an arithmetic instruction whose result is a new register of this size, and returns that register.
  Operand compute(std::string mnemonic, uint32_t bytes, std::vector<Operand> inputs);
  void computeInto(uint32_t result, std::string mnemonic, std::vector<Operand> inputs);
  /// Copies an operand into a register of any width.
  void copy(uint32_t result, Operand source, Extension extension = Extension::Zero);

  void jump(Label label);
  /// Appends a conditional jump that logs nothing.
  void jumpIf(Operand predicate, Label label);
  /// Compares a value with a constant by a `setp` mnemonic, and jumps, logging nothing, if the comparison holds.
  void compareAndJump(std::string comparison, Operand value, uint64_t constant, Label label);
  /// Appends a conditional jump of the user's code, which logs the lanes that take it.
  void branch(Operand predicate, Label label, Site site, Condition condition);

  /// Appends an instruction that only logs an event.
  void mark(SiteKind kind, std::string text = "");
  /// Appends an instruction that logs the thread's last event and ends the thread.
  void stop(SiteKind reason, std::string text = "");
  /// Makes the run fail if a thread gets here. It is for unsupported code that may never be reached.
  void refuse(std::string what);

  /// Opens a loop. The sites up to the matching endLoop() are inside it.
  void beginLoop(bool library);
  /// Closes the innermost loop with its back edge, which counts a pass and jumps to `header`.
  void endLoop(Label header);

  /// Notes that the user's code has assigned a variable. Returns whether that completes the latest site's statement.
  /// If it does not, the statement gets a site of its own when it ends.
  bool noteAssignment();
  /// Ends a statement of the source, and gives it a site if it has an assignment that no other site covers.
  void endStatement();

  /// Resolves the labels, removes needless jumps, and hands over the program.
  Program finish();

 private:
  uint32_t addSite(Site site);
  /// Whether a new site belongs to the same step as the latest one.
  [[nodiscard]] bool joinsLatestStep(const Site& site) const;

  Program program_;
  Origin origin_;
  std::vector<uint32_t> labels_;             ///< The instruction that each label stands for.
  uint32_t loop_ = kNone;                    ///< The innermost open loop.
  std::optional<Origin> pendingAssignment_;  ///< Set while the current statement needs a site of its own.
  bool valueAwaited_ = false;                ///< The latest site gave a value that its statement may still assign.
  bool joinable_ = false;                    ///< No label or unlogged conditional jump has followed the latest site.
  bool conditionOpen_ = false;               ///< The latest site is a branch whose condition continues.
};

}  // namespace warpwalk::ptx
