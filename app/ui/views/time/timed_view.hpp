#pragma once

#include "ui/state/explorer.hpp"
#include "ui/views/view.hpp"

namespace warpwalk::ui {

/// A view of the shown launch's estimate. It has the choices of card and size, and says why if there is no estimate.
class TimedView : public View {
 public:
  TimedView(ViewKind kind, const char* title, const char* hint, const Target& target, Explorer& explorer);

  void draw(Frame& frame, const ViewRoom& room) final;
  void requireRenderable(const protocol::WindowJob& job, const Walk& walk) const final;

 protected:
  /// The first point of `timed` is the shown launch, and has its estimate and its `onCard`.
  virtual void drawEstimate(Frame& frame, const protocol::Sweep& timed, Rect room) = 0;

  [[nodiscard]] Timings& timings() const { return explorer_.timings; }

 private:
  void drawChoices(const Frame& frame, Rect row) const;

  const Target& target_;
  Explorer& explorer_;
};

}  // namespace warpwalk::ui
