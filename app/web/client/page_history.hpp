#pragma once

#include "ui/panels/main_window.hpp"
#include "web/bundle.hpp"
#include "web/client/host.hpp"

namespace warpwalk::web {

/// The place in an entry of the browser's history.
struct Link {
  protocol::WindowJob place;
  bool isOwn = false;  ///< This page wrote the entry, as opposed to somebody who sent the link.
};

/// Reads an `Entry` of script/address_bar.ts. Returns nothing if its address is empty. Throws an Error if that is
/// wrong.
std::optional<Link> linkIn(const val& entry);

/// Keeps the address bar at the window's place.
class PageHistory {
 public:
  PageHistory(const Bundle& bundle, ui::Session& session, ui::MainWindow& window)
      : bundle_(bundle), session_(session), window_(window) {}

  /// Call after a frame. Another target, variant or stop makes a new entry, and any other change rewrites the current
  /// one.
  void update();
  /// Call when the user has gone to another entry, so that the next update writes even an unchanged place.
  void forget() { shown_.reset(); }

 private:
  [[nodiscard]] protocol::WindowJob place() const;

  const Bundle& bundle_;
  ui::Session& session_;
  ui::MainWindow& window_;
  std::optional<protocol::WindowJob> shown_;
};

}  // namespace warpwalk::web
