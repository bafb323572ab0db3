#pragma once

#include "web/server/http.hpp"

namespace warpwalk::web {

/// Lets a page list, read and write this user's files, as the window would. script/server_files.ts is the other end.
/// The server must guard every request.
void addFileRoutes(HttpServer& server);

}  // namespace warpwalk::web
