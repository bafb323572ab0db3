#pragma once

#include <string>
#include <vector>

#include "trace/program.hpp"

namespace warpwalk::ptx {

/// Appends instructions to a Program, numbers its sites, and decides which sites make one step together.
class ProgramBuilder {
 public:
  using Label = uint32_t;

  /// Where in the source the next instructions come from.
  struct Origin {
    SourceLine line;
    uint32_t scope = kNone;
    bool library = false;
  };

  Program& program() { return program_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  void setOrigin(Origin origin) { origin_ = origin; }

  uint32_t newRegister(uint32_t bytes);
  [[nodiscard]] uint32_t bytesOf(uint32_t index) const { return program_.registerBytes[index]; }
  Label newLabel() { return append(labels_, kNone); }
  void place(Label label);

  void emit(Instruction instruction);
  void emit(Instruction instruction, Site site);
  /// For an access that probably goes to the thread's own memory, and so is logged only when it is bad.
  void emitQuiet(Instruction instruction, Site site);
  /// Computes into a new register.
  Operand compute(std::string mnemonic, uint32_t bytes, std::vector<Operand> inputs);
  void computeInto(uint32_t result, std::string mnemonic, std::vector<Operand> inputs);
  /// Copies between operands of any width, extending with the sign or with zeros.
  void copy(uint32_t result, Operand source, bool isSigned = false);
  void jump(Label label);
  void jumpIf(Operand predicate, Label label);
  /// `continues` says that the next branch finishes the same condition, as after the left side of `&&`.
  void branch(Operand predicate, Label label, Site site, bool continues);
  void mark(SiteKind kind, std::string text = "");
  /// Logs the thread's last event and ends it.
  void stop(SiteKind reason, std::string text = "");
  /// For what is not supported, where only the run can tell whether a thread gets there.
  void refuse(std::string what);

  void beginLoop(bool library);
  void endLoop(Label header);

  /// Notes that the user's code has assigned a variable. Returns whether that completes the latest site's statement;
  /// if not, the statement gets a site of its own when it ends.
  bool noteAssignment();
  void endStatement();

  Program finish();

 private:
  uint32_t addSite(Site site);

  Program program_;
  Origin origin_;
  std::vector<uint32_t> labels_;
  uint32_t loop_ = kNone;
  std::optional<Origin> assigned_;
  bool valueAwaited_ = false;  ///< The latest site gave a value that its statement may still assign.
  bool joinable_ = false;      ///< The next site may join the latest one's step.
  bool conditionOpen_ = false;
};

}  // namespace warpwalk::ptx
