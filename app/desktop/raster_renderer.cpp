#include "desktop/raster_renderer.hpp"

#include <glad/glad.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

/// A list wraps into rows of 2 to this power of texels.
constexpr int kTextureRowBits = 12;
// ImGui's back end keeps texture unit 0 for itself.
constexpr int kStartsUnit = 1;
constexpr int kStatesUnit = 2;

/// How the items of a list lie in a texture.
struct TexelFormat {
  GLint stored;
  GLenum given;
};

void attachShader(GLuint program, GLenum stage, const char* name) {
  const std::filesystem::path path = dataFolder() / "shaders" / name;
  const std::string source = readFile(path);
  const char* text = source.c_str();
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);

  GLint compiled = GL_FALSE;
  std::array<char, 1024> log{};
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  if (compiled == GL_FALSE) fail("this OpenGL driver cannot compile {}: {}", path.string(), trim(log.data()));
}

/// Makes a texture of a list, and leaves it bound to the active unit.
template <class Item>
GLuint textureOfList(const std::vector<Item>& items, TexelFormat format) {
  constexpr GLsizei kRow = 1 << kTextureRowBits;
  const auto count = static_cast<GLsizei>(items.size());
  const GLsizei fullRows = count / kRow;

  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  // A texture of integers reads as zeros with any other filter.
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, format.stored, kRow, fullRows + 1, 0, format.given, GL_UNSIGNED_INT, nullptr);

  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, kRow, fullRows, format.given, GL_UNSIGNED_INT, items.data());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, fullRows, count % kRow, 1, format.given, GL_UNSIGNED_INT,
                  items.data() + fullRows * kRow);
  return texture;
}

void setColourUniform(GLint location, Colour colour) {
  const auto [red, green, blue, alpha] = channelsOf(colour);
  glUniform4f(location, real(red) / 255, real(green) / 255, real(blue) / 255, real(alpha) / 255);
}

}  // namespace

RasterRenderer::RasterRenderer() : program_(glCreateProgram()) {
  attachShader(program_, GL_VERTEX_SHADER, "raster.vert");
  attachShader(program_, GL_FRAGMENT_SHADER, "raster.frag");
  glLinkProgram(program_);

  GLint linked = GL_FALSE;
  std::array<char, 1024> log{};
  glGetProgramiv(program_, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
  if (linked == GL_FALSE) fail("this OpenGL driver cannot link the shaders: {}", trim(log.data()));
  glGenVertexArrays(1, &vertexArray_);
}

RasterRenderer::~RasterRenderer() {
  for (auto& [raster, textures] : textures_) textures.raster.reset();
  deleteUnusedTextures();
  glDeleteVertexArrays(1, &vertexArray_);
  glDeleteProgram(program_);
}

int RasterRenderer::uniform(const char* name) const { return glGetUniformLocation(program_, name); }

void RasterRenderer::deleteUnusedTextures() {
  std::erase_if(textures_, [](const auto& entry) {
    const Textures& textures = entry.second;
    if (!textures.raster.expired()) return false;
    glDeleteTextures(1, &textures.starts);
    glDeleteTextures(1, &textures.states);
    return true;
  });
}

void RasterRenderer::bindTextures(const std::shared_ptr<const Raster>& raster) {
  // This comes first, since a new raster may have the address of one that is gone.
  deleteUnusedTextures();
  const auto [entry, added] = textures_.try_emplace(raster.get(), Textures{raster});
  Textures& textures = entry->second;

  glActiveTexture(GL_TEXTURE0 + kStartsUnit);
  if (added) textures.starts = textureOfList(raster->starts, {GL_R32UI, GL_RED_INTEGER});
  glBindTexture(GL_TEXTURE_2D, textures.starts);
  glActiveTexture(GL_TEXTURE0 + kStatesUnit);
  if (added) textures.states = textureOfList(raster->states, {GL_RGBA32UI, GL_RGBA_INTEGER});
  glBindTexture(GL_TEXTURE_2D, textures.states);
  glActiveTexture(GL_TEXTURE0);

  glUniform1i(uniform("starts"), kStartsUnit);
  glUniform1i(uniform("states"), kStatesUnit);
  glUniform1i(uniform("rowBits"), kTextureRowBits);
  glUniform2i(uniform("size"), static_cast<GLint>(raster->columns), static_cast<GLint>(raster->rows));
}

void RasterRenderer::setStyle(const RasterStyle& style) const {
  glUniform1i(uniform("shading"), static_cast<GLint>(style.shading));
  glUniform1ui(uniform("moment"), style.moment);
  glUniform1ui(uniform("freshFrom"), style.freshFrom);

  for (size_t stop = 0; stop < style.stops.size(); ++stop) {
    setColourUniform(uniform(fmt::format("stops[{}]", stop).c_str()), style.stops[stop]);
  }
  glUniform1f(uniform("lowest"), style.lowest);
  glUniform1f(uniform("highest"), style.highest);
  glUniform1f(uniform("earlierTint"), style.earlierTint);
  glUniform1f(uniform("freshTint"), style.freshTint);
  glUniform1i(uniform("marksWrong"), style.marksWrong ? 1 : 0);

  setColourUniform(uniform("backdrop"), style.backdrop);
  setColourUniform(uniform("untouched"), style.untouched);
  setColourUniform(uniform("unset"), style.unset);
  setColourUniform(uniform("notANumber"), style.notANumber);
  setColourUniform(uniform("bad"), style.bad);
}

void RasterRenderer::draw(const RasterCall& call, Point frameSize) {
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);
  glDisable(GL_SCISSOR_TEST);
  bindTextures(call.raster);
  setStyle(call.style);

  // Only the part in view is drawn, which keeps the coordinates small however far the picture is magnified.
  const auto setEdges = [&](const char* name, Rect rect) {
    glUniform4f(uniform(name), rect.x, rect.y, rect.right(), rect.bottom());
  };
  const Lens toClipCoordinates{.scale = {2 / frameSize.x, -2 / frameSize.y}, .offset = {-1, 1}};
  const Lens toSquares{
      .scale = {real(call.raster->columns) / call.rect.width, real(call.raster->rows) / call.rect.height}};
  setEdges("screenRect", toClipCoordinates(call.visible));
  setEdges("squareRect", toSquares(call.visible.moved(call.rect.corner() * -1)));
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace warpwalk::ui
