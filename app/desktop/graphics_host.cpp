#include "desktop/graphics_host.hpp"

#include <glad/glad.h>
// After glad, which replaces the OpenGL header.
#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <cfloat>
#include <span>

#include "base/error.hpp"

namespace warpwalk::ui {
namespace {

/// The side of the hidden window that offscreen drawing needs, and the least that is reported for any window.
constexpr int kTinyWindowSide = 16;
/// While the window animates, each frame waits this long for input.
constexpr double kInputWaitSeconds = 0.004;

/// The toolchain brings a software Mesa, which the OpenGL loader would find before the system's accelerated one. A
/// library that is already loaded wins, so this loads the system's. NVIDIA's driver needs none of this.
void preferSystemDriver() {
  for (const char* folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    for (const char* library : {"libGLX_mesa.so.0", "libEGL_mesa.so.0"}) {
      dlopen(fmt::format("{}/{}", folder, library).c_str(), RTLD_LAZY);
    }
  }
}

[[noreturn]] void failWithReason(std::string_view what) {
  const char* reason = nullptr;
  glfwGetError(&reason);
  const std::string message = fmt::format("{}: {}", what, reason != nullptr ? reason : "no reason was given");
  glfwTerminate();
  throw Error(message);
}

void renderFrame(Point pixels) {
  ImGui_ImplOpenGL3_NewFrame();
  glClear(GL_COLOR_BUFFER_BIT);
  // The back end rounds the frame's size down, which must not lose a row of pixels.
  ImDrawData& frame = *ImGui::GetDrawData();
  frame.FramebufferScale = {(pixels.x + 0.01F) / frame.DisplaySize.x, (pixels.y + 0.01F) / frame.DisplaySize.y};
  ImGui_ImplOpenGL3_RenderDrawData(&frame);
}

GraphicsHost& hostOf(GLFWwindow* window) { return *static_cast<GraphicsHost*>(glfwGetWindowUserPointer(window)); }

int platformFor(GraphicsHost::Kind kind) {
  if (kind == GraphicsHost::Kind::Offscreen) return GLFW_PLATFORM_NULL;
  // The OpenGL loader finds NVIDIA's driver by itself only under X11, which Wayland desktops also offer.
  return std::getenv("DISPLAY") != nullptr ? GLFW_PLATFORM_X11 : GLFW_ANY_PLATFORM;
}

/// A new window fills most of the primary monitor.
Point firstWindowSize() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr) return kSmallestWindow;
  int width = 0;
  int height = 0;
  glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
  return kSmallestWindow * (0.9F * scaleFor({static_cast<float>(width), static_cast<float>(height)}));
}

/// Returns null if the system has no OpenGL 3.3.
GLFWwindow* createWindow(GraphicsHost::Kind kind) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "warpwalk");
  // A presentation must stay on the projector while the teacher clicks on the laptop.
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);

  if (kind == GraphicsHost::Kind::Offscreen) {
    glfwWindowHint(GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
    return glfwCreateWindow(kTinyWindowSide, kTinyWindowSide, "warpwalk", nullptr, nullptr);
  }
  const Point size = firstWindowSize();
  return glfwCreateWindow(static_cast<int>(size.x), static_cast<int>(size.y), "warpwalk", nullptr, nullptr);
}

/// Returns the monitor that shows this point of the desktop, or else the primary one. Returns null if there is none.
GLFWmonitor* monitorAt(int x, int y) {
  GLFWmonitor* found = glfwGetPrimaryMonitor();
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    int left = 0;
    int top = 0;
    glfwGetMonitorPos(monitor, &left, &top);
    const GLFWvidmode& mode = *glfwGetVideoMode(monitor);
    if (x >= left && x < left + mode.width && y >= top && y < top + mode.height) found = monitor;
  }
  return found;
}

}  // namespace

GraphicsHost::GraphicsHost(ImGuiSurface& surface, Kind kind) : kind_(kind) {
  const bool visible = kind == Kind::Window;
  if (visible) preferSystemDriver();
  glfwInitHint(GLFW_PLATFORM, platformFor(kind));
  if (glfwInit() == GLFW_FALSE) {
    failWithReason("there is no display for a window (check, explain, record and render need none)");
  }

  window_ = createWindow(kind);
  if (window_ == nullptr) failWithReason("OpenGL 3.3 is not available");
  glfwMakeContextCurrent(window_);
  if (gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0) {
    failWithReason("OpenGL could not be loaded");
  }

  rasters_.emplace();
  surface.renderRaster = [this](const RasterCall& call) {
    const ImVec2 size = ImGui::GetDrawData()->DisplaySize;
    rasters_->draw(call, {size.x, size.y});
  };

  ImGui::SetCurrentContext(surface.context());
  ImGui_ImplOpenGL3_Init("#version 330");
  if (visible) connectInput();
}

GraphicsHost::~GraphicsHost() {
  if (kind_ == Kind::Window) ImGui_ImplGlfw_Shutdown();
  ImGui_ImplOpenGL3_Shutdown();
  rasters_.reset();
  glfwTerminate();
}

/// ImGui's back end takes the keys and buttons. The pointer's position is ours to give, in layout units.
void GraphicsHost::connectInput() {
  glfwSwapInterval(1);
  glfwSetWindowSizeLimits(window_, 640, 360, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSetWindowUserPointer(window_, this);

  ImGui_ImplGlfw_InitForOpenGL(window_, false);
  glfwSetKeyCallback(window_, ImGui_ImplGlfw_KeyCallback);
  glfwSetCharCallback(window_, ImGui_ImplGlfw_CharCallback);
  glfwSetMouseButtonCallback(window_, ImGui_ImplGlfw_MouseButtonCallback);
  glfwSetScrollCallback(window_, ImGui_ImplGlfw_ScrollCallback);
  glfwSetWindowFocusCallback(window_, ImGui_ImplGlfw_WindowFocusCallback);

  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    int width = 0;
    int height = 0;
    glfwGetWindowSize(window, &width, &height);
    const float scale = static_cast<float>(width) / std::max(ImGui::GetIO().DisplaySize.x, 1.0F);
    ImGui::GetIO().AddMousePosEvent(static_cast<float>(x) / scale, static_cast<float>(y) / scale);
  });
  glfwSetCursorEnterCallback(window_, [](GLFWwindow*, int entered) {
    if (entered == GLFW_FALSE && !ImGui::IsAnyMouseDown()) ImGui::GetIO().AddMousePosEvent(-FLT_MAX, -FLT_MAX);
  });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0 && hostOf(window).onFileDropped) hostOf(window).onFileDropped(paths[0]);
  });
}

Point GraphicsHost::pixels() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  return {static_cast<float>(std::max(width, kTinyWindowSide)), static_cast<float>(std::max(height, kTinyWindowSide))};
}

std::string GraphicsHost::rendererName() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

bool GraphicsHost::takeCloseRequest() {
  const bool wanted = glfwWindowShouldClose(window_) != 0;
  glfwSetWindowShouldClose(window_, GLFW_FALSE);
  return wanted;
}

void GraphicsHost::takeInput(bool wait) {
  if (wait) {
    glfwWaitEvents();
  } else {
    glfwWaitEventsTimeout(kInputWaitSeconds);
  }
}

bool GraphicsHost::takeInputWithin(double seconds) {
  const double deadline = glfwGetTime() + seconds;
  glfwWaitEventsTimeout(seconds);
  return glfwGetTime() < deadline;
}

void GraphicsHost::wake() { glfwPostEmptyEvent(); }

void GraphicsHost::present(const std::string& title) {
  renderFrame(pixels());
  glfwSwapBuffers(window_);
  if (title != title_) glfwSetWindowTitle(window_, title.c_str());
  title_ = title;
}

exporting::Image GraphicsHost::capture(Point pixels) {
  const auto width = static_cast<int>(pixels.x);
  const auto height = static_cast<int>(pixels.y);

  // The picture gets a framebuffer of its own, since it may be larger than the window.
  GLuint frame = 0;
  GLuint colours = 0;
  glGenFramebuffers(1, &frame);
  glBindFramebuffer(GL_FRAMEBUFFER, frame);
  glGenRenderbuffers(1, &colours);
  glBindRenderbuffer(GL_RENDERBUFFER, colours);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGB8, width, height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colours);
  const bool complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;

  exporting::Image image{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  image.pixels.resize(size_t{image.width} * image.height);
  if (complete) {
    renderFrame(pixels);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  }

  glDeleteRenderbuffers(1, &colours);
  glDeleteFramebuffers(1, &frame);
  if (!complete) fail("this OpenGL driver cannot draw a picture of {}x{}", width, height);

  // OpenGL's rows run from the bottom, so turn the image over.
  const auto row = [&](int y) { return image.pixels.begin() + ptrdiff_t{y} * width; };
  for (int y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
  return image;
}

void GraphicsHost::setFullScreen(bool wanted) {
  if (wanted == (glfwGetWindowMonitor(window_) != nullptr)) return;
  auto& [x, y, width, height] = windowedPlace_;
  if (!wanted) return glfwSetWindowMonitor(window_, nullptr, x, y, width, height, GLFW_DONT_CARE);

  glfwGetWindowPos(window_, &x, &y);
  glfwGetWindowSize(window_, &width, &height);
  GLFWmonitor* chosen = monitorAt(x + width / 2, y + height / 2);
  if (chosen == nullptr) return;
  const GLFWvidmode& mode = *glfwGetVideoMode(chosen);
  glfwSetWindowMonitor(window_, chosen, 0, 0, mode.width, mode.height, mode.refreshRate);
}

}  // namespace warpwalk::ui
