#include "desktop/desktop.hpp"

#include <X11/Xlib.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <thread>

namespace warpwalk::test {
namespace {

class Connection {
 public:
  explicit Connection(const std::string& name) : display_(XOpenDisplay(name.c_str()), XCloseDisplay) {
    if (!display_) throw std::runtime_error("cannot open display " + name);
  }

  Display* get() const { return display_.get(); }
  Atom atom(const char* name) const { return XInternAtom(get(), name, False); }

  void send(Window to, const char* type, std::initializer_list<unsigned long> data) const {
    XEvent event{.xclient = {.type = ClientMessage, .window = to, .message_type = atom(type), .format = 32}};
    std::ranges::copy(data, event.xclient.data.l);
    XSendEvent(get(), to, False, NoEventMask, &event);
  }

  XEvent waitFor(int type) const {
    XEvent event{};
    while (event.type != type) XNextEvent(get(), &event);
    return event;
  }

 private:
  std::unique_ptr<Display, int (*)(Display*)> display_;
};

}  // namespace

void DesktopWindow::drop(const std::string& uri) const {
  constexpr unsigned long kVersion = 5UL << 24;
  const Connection x(display);
  const Window source = XCreateSimpleWindow(x.get(), XDefaultRootWindow(x.get()), 0, 0, 1, 1, 0, 0, 0);
  XSetSelectionOwner(x.get(), x.atom("XdndSelection"), source, CurrentTime);
  x.send(id, "XdndEnter", {source, kVersion, x.atom("text/uri-list")});
  x.send(id, "XdndDrop", {source, 0, CurrentTime});

  const XSelectionRequestEvent request = x.waitFor(SelectionRequest).xselectionrequest;
  const std::string list = uri + "\r\n";
  XChangeProperty(x.get(), request.requestor, request.property, request.target, 8, PropModeReplace,
                  reinterpret_cast<const unsigned char*>(list.data()), static_cast<int>(list.size()));
  XEvent answer{.xselection = {.type = SelectionNotify,
                               .requestor = request.requestor,
                               .selection = request.selection,
                               .target = request.target,
                               .property = request.property}};
  XSendEvent(x.get(), request.requestor, False, NoEventMask, &answer);
  x.waitFor(ClientMessage);  // XdndFinished, which needs the source to exist still
}

bool DesktopWindow::answers(std::chrono::milliseconds patience) const {
  // The window may be gone, and Xlib would then end this process.
  XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
  const Connection x(display);
  XSelectInput(x.get(), XDefaultRootWindow(x.get()), SubstructureNotifyMask);
  x.send(id, "WM_PROTOCOLS", {x.atom("_NET_WM_PING"), CurrentTime, id});

  const auto deadline = std::chrono::steady_clock::now() + patience;
  XEvent event{};
  while (XCheckTypedEvent(x.get(), ClientMessage, &event) == False) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
  return true;
}

void DesktopWindow::pressCloseButton() const {
  const Connection x(display);
  x.send(id, "WM_PROTOCOLS", {x.atom("WM_DELETE_WINDOW"), CurrentTime});
}

}  // namespace warpwalk::test
