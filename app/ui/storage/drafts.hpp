#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "protocol/window_job.hpp"

// Text that is saved nowhere else. Each window keeps its own in a folder of its own, which docs/formats.md describes.

namespace warpwalk::ui {

struct Draft {
  std::string text;
  std::optional<std::string> origin;  ///< What the file held when the text came from it, if it did.
  std::string source;                 ///< The whole path of the file that was being edited.
  protocol::WindowJob place;          ///< Without the text.
  std::filesystem::path folder;       ///< Only of one that was read.

  [[nodiscard]] std::string name() const;
};

/// Those whose window has gone, the latest first.
std::vector<Draft> abandonedDrafts();
void discard(const Draft& draft);

/// One window's draft. It outlives this object unless it is cleared.
class DraftFolder {
 public:
  /// Throws an Error if it cannot write. The draft before then stays.
  void keep(const Draft& draft);
  void clear();

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
};

}  // namespace warpwalk::ui
