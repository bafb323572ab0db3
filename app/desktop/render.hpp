#pragma once

#include "protocol/window_job.hpp"

namespace warpwalk::ui {

/// Writes the job's output with no display. Throws an Error unless it can show just what was asked for.
void render(const protocol::WindowJob& job);

}  // namespace warpwalk::ui
