#pragma once

#include "ui/state/session.hpp"
#include "ui/views/stage.hpp"

namespace warpwalk::ui {

/// Throws an Error unless the session shows just what the job asks for. A window may settle for the nearest launch or
/// step, but a picture must not.
void requireShown(const protocol::WindowJob& job, const Session& session, const Stage& stage);

}  // namespace warpwalk::ui
