#pragma once

namespace warpwalk::notebook {

/// Does the work of a notebook's viewers until standard input closes. Each line of that is a question in JSON, and gets
/// one line as its answer. docs/architecture.md describes them, and web/script/notebook_link.ts asks them.
void relayForViewers();

}  // namespace warpwalk::notebook
