#include "desktop/imgui_surface.hpp"

#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <cfloat>

#include "base/error.hpp"
#include "base/files.hpp"
#include "desktop/imgui_input.hpp"

namespace warpwalk::ui {
namespace {

/// ImGui gives a text field the keyboard a frame or two after it asks.
constexpr uint32_t kFramesToTakeKeyboard = 4;
/// The interface places everything itself, and has its own keyboard navigation.
constexpr ImGuiWindowFlags kFixedWindow = ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav;

ImVec2 toImGui(Point point) { return {point.x, point.y}; }
ImVec2 farCorner(Rect rect) { return {rect.right(), rect.bottom()}; }
ImDrawList& drawList() { return *ImGui::GetWindowDrawList(); }

void placeNextWindow(Rect rect) {
  ImGui::SetNextWindowPos(toImGui(rect.corner()));
  ImGui::SetNextWindowSize({rect.width, rect.height});
}

/// Styles the parts that ImGui draws itself: backgrounds, text fields and scrollbars.
void applyTheme(const Theme& theme) {
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {0, 0};
  style.WindowBorderSize = 0;
  style.PopupRounding = kPanelRadius;
  style.ChildRounding = kPanelRadius;
  style.FrameRounding = kFieldRadius;
  style.ScrollbarSize = kScrollbarWidth;

  const auto set = [&](ImGuiCol use, Colour colour) { style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour); };
  set(ImGuiCol_WindowBg, theme.window);
  set(ImGuiCol_PopupBg, theme.panel);
  set(ImGuiCol_ModalWindowDimBg, faded(theme.ink, 0.6F));
  set(ImGuiCol_Border, theme.line);
  set(ImGuiCol_Text, theme.text);
  set(ImGuiCol_FrameBg, theme.well);
  set(ImGuiCol_InputTextCursor, theme.text);
  set(ImGuiCol_TextSelectedBg, faded(theme.accent, 0.6F));
  set(ImGuiCol_ScrollbarBg, 0);
  set(ImGuiCol_ScrollbarGrab, theme.line);
  set(ImGuiCol_ScrollbarGrabHovered, theme.faint);
  set(ImGuiCol_ScrollbarGrabActive, theme.soft);
}

}  // namespace

ImGuiSurface::ImGuiSurface() : context_(ImGui::CreateContext(), ImGui::DestroyContext) {
  // The OpenGL back end sets these flags too. With them, ImGui loads glyphs on demand even when there is no back end.
  ImGuiIO& io = ImGui::GetIO();
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
  io.IniFilename = nullptr;
  io.UserData = this;

  for (size_t face = 0; face < kTypefaces.size(); ++face) {
    const std::filesystem::path path = dataFolder() / "fonts" / kTypefaces[face].file;
    if (!exists(path)) fail("the font {} is missing", path.string());
    fonts_[face] = io.Fonts->AddFontFromFileTTF(path.c_str(), kBodyText);
  }
}

bool ImGuiSurface::inputPending() const { return !context_->InputEventsQueue.empty(); }

float ImGuiSurface::widthOf(std::string_view words, Font font) const {
  if (words.empty()) return 0;
  return fontOf(font.face)->CalcTextSizeA(font.size, FLT_MAX, 0, words.data(), words.data() + words.size()).x;
}

size_t ImGuiSurface::bytesThatFit(std::string_view words, Font font, float width) const {
  if (words.empty()) return 0;
  const char* end = words.data();
  fontOf(font.face)->CalcTextSizeA(font.size, width, 0, words.data(), words.data() + words.size(), &end);
  return end - words.data();
}

void ImGuiSurface::beginFrame(const FrameSetup& setup, const Theme& theme) {
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = farCorner(setup.bounds());
  io.DisplayFramebufferScale = {setup.scale, setup.scale};
  io.DeltaTime = std::max(setup.seconds, 1e-4F);
  applyTheme(theme);
  rasterCalls_.clear();

  if (!setup.takesInput) discardInput();
  beginFrameWithOnePress();
  input_ = inputOfFrame();

  placeNextWindow(setup.bounds());
  ImGui::Begin("warpwalk", nullptr, kFixedWindow | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoScrollWithMouse);
}

void ImGuiSurface::endFrame() {
  ImGui::End();
  ImGui::Render();
}

void ImGuiSurface::fill(Rect rect, Colour colour, float radius) {
  drawList().AddRectFilled(toImGui(rect.corner()), farCorner(rect), colour, radius);
}

void ImGuiSurface::outline(Rect rect, Colour colour, float radius, float thickness) {
  drawList().AddRect(toImGui(rect.corner()), farCorner(rect), colour, radius, 0, thickness);
}

void ImGuiSurface::stroke(std::span<const Point> points, Colour colour, float thickness) {
  ImDrawList& list = drawList();
  for (const Point point : points) list.PathLineTo(toImGui(point));
  list.PathStroke(colour, 0, thickness);
}

void ImGuiSurface::triangle(Point a, Point b, Point c, Colour colour) {
  drawList().AddTriangleFilled(toImGui(a), toImGui(b), toImGui(c), colour);
}

void ImGuiSurface::circle(Point centre, float radius, Colour colour) {
  drawList().AddCircleFilled(toImGui(centre), radius, colour);
}

void ImGuiSurface::raster(Rect rect, const std::shared_ptr<const Raster>& raster, const RasterStyle& style) {
  const Rect visible = rect.intersection(clipRect());
  if (visible.isEmpty()) return;

  const auto render = [](const ImDrawList* /*list*/, const ImDrawCmd* command) {
    const auto& surface = *static_cast<const ImGuiSurface*>(ImGui::GetIO().UserData);
    surface.renderRaster(*static_cast<const RasterCall*>(command->UserCallbackData));
  };
  drawList().AddCallback(render, &rasterCalls_.emplace_back(raster, style, rect, visible));
  drawList().AddCallback(ImDrawCallback_ResetRenderState, nullptr);  // NOLINT(performance-no-int-to-ptr): ImGui's macro
}

void ImGuiSurface::text(Rect place, std::string_view words, const TextStyle& style) {
  if (words.empty()) return;
  drawList().AddText(fontOf(style.face), style.size, toImGui(place.corner()), style.colour, words.data(),
                     words.data() + words.size());
}

void ImGuiSurface::clipped(Rect rect, const std::function<void()>& draw) {
  ImGui::PushClipRect(toImGui(rect.corner()), farCorner(rect), true);
  draw();
  ImGui::PopClipRect();
}

Rect ImGuiSurface::clipRect() const {
  const ImVec2 low = drawList().GetClipRectMin();
  const ImVec2 high = drawList().GetClipRectMax();
  return {low.x, low.y, high.x - low.x, high.y - low.y};
}

void ImGuiSurface::scrolling(const char* name, Rect rect, const std::function<float()>& draw) {
  ImGui::SetCursorScreenPos(toImGui(rect.corner()));
  ImGui::BeginChild(name, {rect.width, rect.height}, ImGuiChildFlags_None, ImGuiWindowFlags_NoNav);
  scrollOffsets_[name] = ImGui::GetScrollY();

  // ImGui learns how tall the contents are from an empty item at their end.
  const float end = draw();
  ImGui::SetCursorScreenPos({rect.x, end});
  ImGui::Dummy({0, 0});
  ImGui::EndChild();
}

float ImGuiSurface::scrollOffset() const { return ImGui::GetScrollY(); }
void ImGuiSurface::scrollTo(float offset) { ImGui::SetScrollY(offset); }

bool ImGuiSurface::hasMouse() const { return ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem); }

Interaction ImGuiSurface::control(const std::string& name, int instance, Rect rect) {
  ImGui::SetCursorScreenPos(toImGui(rect.corner()));
  ImGui::PushID(instance);
  const bool clicked = ImGui::InvisibleButton(name.c_str(), {std::max(rect.width, 1.0F), std::max(rect.height, 1.0F)});
  ImGui::PopID();
  return {.hovered = ImGui::IsItemHovered(), .held = ImGui::IsItemActive(), .clicked = clicked};
}

bool ImGuiSurface::textField(const std::string& name, const TextField& field, std::string& contents) {
  if (field.starts) {
    ImGui::SetKeyboardFocusHere();
    framesOfTextField_ = 0;
  }
  ++framesOfTextField_;

  ImGui::PushID(name.c_str());
  ImGui::PushFont(fontOf(field.font.face), field.font.size);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, toImGui(field.padding));
  ImGui::SetCursorScreenPos(toImGui(field.rect.corner()));
  ImGui::SetNextItemWidth(field.rect.width);
  if (field.manyLines) {
    ImGui::InputTextMultiline("##field", &contents, {field.rect.width, field.rect.height},
                              ImGuiInputTextFlags_AutoSelectAll);
  } else {
    ImGui::InputText("##field", &contents, ImGuiInputTextFlags_AutoSelectAll);
  }
  const bool active = ImGui::IsItemActive();
  ImGui::PopStyleVar();
  ImGui::PopFont();
  ImGui::PopID();

  return active || framesOfTextField_ < kFramesToTakeKeyboard;
}

std::string ImGuiSurface::clipboard() {
  const char* contents = ImGui::GetClipboardText();
  return contents != nullptr ? contents : "";
}

void ImGuiSurface::setClipboard(const std::string& contents) { ImGui::SetClipboardText(contents.c_str()); }

void ImGuiSurface::openPopup(const std::string& name) { ImGui::OpenPopup(name.c_str()); }
bool ImGuiSurface::isPopupOpen(const std::string& name) const { return ImGui::IsPopupOpen(name.c_str()); }
bool ImGuiSurface::anyPopupOpen() const { return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup); }

void ImGuiSurface::popup(const std::string& name, PopupKind kind, Rect rect,
                         const std::function<void(PopupState&)>& draw) {
  placeNextWindow(rect);
  const bool open = kind == PopupKind::Menu
                        ? ImGui::BeginPopup(name.c_str(), kFixedWindow)
                        : ImGui::BeginPopupModal(name.c_str(), nullptr, kFixedWindow | ImGuiWindowFlags_NoDecoration);
  if (!open) return;

  const ImGuiID rowKey = ImGui::GetID("highlighted row");
  PopupState state{.justOpened = ImGui::IsWindowAppearing(),
                   .highlightedRow = ImGui::GetStateStorage()->GetInt(rowKey, -1)};
  draw(state);
  ImGui::GetStateStorage()->SetInt(rowKey, state.highlightedRow);
  if (state.closes) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void ImGuiSurface::tooltip(Point size, const std::function<void(Rect)>& draw) {
  ImGui::SetNextWindowSize(toImGui(size));
  if (!ImGui::BeginTooltip()) return;
  draw({ImGui::GetWindowPos().x, ImGui::GetWindowPos().y, size.x, size.y});
  ImGui::EndTooltip();
}

}  // namespace warpwalk::ui
