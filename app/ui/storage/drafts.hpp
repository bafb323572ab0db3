#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "protocol/window_job.hpp"

// A draft is edited text that is saved nowhere else. Each window keeps its draft in a folder of its own, which
// docs/formats.md describes.

namespace warpwalk::ui {

struct Draft {
  std::string text;
  std::optional<std::string> origin;  ///< What the file held when the text came from it, if it did.
  std::string source;                 ///< The absolute path of the file that was being edited.
  protocol::WindowJob place;          ///< Where the window was. Its request does not hold the text.
  std::filesystem::path folder;       ///< The folder that the draft was read from, if it was read.

  /// Returns what to call the source in a message.
  [[nodiscard]] std::string name() const;
};

/// Returns the drafts whose windows have closed, the latest first.
std::vector<Draft> abandonedDrafts();
/// Removes a draft's folder.
void discard(const Draft& draft);

/// The folder of one window's draft, which is locked while this object lives. The draft stays on disk afterwards unless
/// it is cleared.
class DraftFolder {
 public:
  /// Writes the draft in place of the previous one. Throws an Error if it cannot, and then the previous one stays.
  void keep(const Draft& draft);
  void clear();

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
};

}  // namespace warpwalk::ui
