#pragma once

#include "protocol/request.hpp"
#include "web/bundle.hpp"

namespace warpwalk::web {

/// Returns a request as a page sends it to whatever runs it.
protocol::Request asPageSendsIt(protocol::Request request, Hosting hosting);

}  // namespace warpwalk::web
