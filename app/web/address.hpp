#pragma once

#include "protocol/window_job.hpp"

namespace warpwalk::web {

/// The place in a page's address, after the #. Each value has the name of its option on the command line, and `code` is
/// the editor's text. Code with no target is a pasted kernel.
using Address = std::vector<std::pair<std::string, std::string>>;

/// Leaves out what no link should choose, such as the compiler's flags, a program's arguments and the limits.
Address addressOf(const protocol::WindowJob& place);
/// Throws an Error for a name or a value that it does not know.
protocol::WindowJob placeAt(const Address& address);

/// Whether a request has code of its own, besides that in the files which it names.
inline bool bringsCode(const protocol::Request& request) { return request.editedSource || request.kernel; }

}  // namespace warpwalk::web
