#pragma once

#include "ui/panels/kernel_list.hpp"
#include "ui/state/running/run_control.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The fields that change the shown launch: its kernel, its template arguments and its sizes. A change runs it again.
class LaunchFields {
 public:
  LaunchFields(const Target& target, const Document& document, RunControl& runs)
      : target_(target), document_(document), runs_(runs) {}

  /// Draws all the fields under a heading, from the top of `room`.
  void draw(Frame& frame, Rect& room);
  /// Draws only a field for each of the kernel's template arguments, from the top of `room`.
  void drawTemplateArguments(Frame& frame, Rect& room);

 private:
  /// Returns what the shown launch was run with, guesses included.
  [[nodiscard]] lesson::LaunchSpec completedLaunch(const Walk& walk) const;
  /// Returns the kernel that the user chose, or else the one that ran, with any template arguments.
  [[nodiscard]] std::string kernelInstance(const Walk& walk) const;
  const std::vector<source::Signature>& kernels(const Walk& walk) { return kernels_.of(document_.buffer.text(), walk); }
  /// Returns the name of the kernel that the user picks, if it is not the current one.
  std::optional<std::string> drawKernelChoice(const Frame& frame, Rect& room);

  const Target& target_;
  const Document& document_;
  RunControl& runs_;
  KernelList kernels_;
};

/// Takes a row from the top of `room`, writes the label into it, and returns what is left for a control.
Rect labelledRow(const Canvas& canvas, Rect& room, std::string_view label);
/// Whether the shown run had to guess this part of the launch, or this argument.
bool isGuessed(const Walk& walk, std::string_view subject);

}  // namespace warpwalk::ui
