#pragma once

#include "ui/panels/dialogs.hpp"
#include "ui/panels/launch_fields.hpp"

namespace warpwalk::ui {

/// Lets the user change the launch, the scalar arguments, and each buffer's shape and contents.
class ArgumentsPanel {
 public:
  ArgumentsPanel(const Target& target, RunControl& runs, LaunchFields& launchFields, Dialogs& dialogs)
      : target_(target), runs_(runs), launchFields_(launchFields), dialogs_(dialogs) {}

  void draw(Frame& frame, Rect rect) const;

 private:
  /// Whether a new setting for a buffer also decides how long the buffer is.
  enum class Length : uint8_t { Stays, FromSetting };

  // These run the request with one change. An empty text goes back to the launch file's value, or to the guess.
  void setArgument(const std::string& name, const std::string& setting, Length length = Length::Stays) const;
  void setShape(const std::string& name, const std::string& shape) const;

  void drawScalars(Frame& frame, Rect& room) const;
  // In these, `index` is that of a buffer in `run`.
  void drawBuffer(Frame& frame, Rect& room, const KernelRun& run, size_t index) const;
  void drawContents(Frame& frame, Rect& room, const KernelRun& run, size_t index, const lesson::BufferSpec& spec) const;
  /// `item` is what the user has picked in the menu of contents.
  void chooseContents(const KernelRun& run, size_t index, size_t item) const;

  const Target& target_;
  RunControl& runs_;
  LaunchFields& launchFields_;
  Dialogs& dialogs_;
};

}  // namespace warpwalk::ui
