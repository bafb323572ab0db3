#pragma once

#include "engine/engine.hpp"
#include "protocol/window_job.hpp"
#include "web/server/http.hpp"

// The commands that bring warpwalk to students and to a browser. Each prints what it does, and throws an Error if it
// cannot start.
namespace warpwalk::web {

/// Copies the teacher's folder of lessons for students, without its exercises' solutions.
void writeHandout(const std::filesystem::path& output);

/// Writes the course as static files. An earlier site in the folder is replaced, and other files stay.
void writeSite(const std::filesystem::path& folder, const std::vector<std::string>& playlists, engine::Engine& engine);

/// Serves the course and a confined compiler to anybody.
void serveClass(const Endpoint& endpoint, const std::vector<std::string>& playlists, engine::Engine& engine);

/// Serves the whole product, on loopback, to whoever has the token. The page opens on `job`.
void servePersonally(std::optional<uint16_t> port, const protocol::WindowJob& job);

}  // namespace warpwalk::web
