#pragma once

#include "source/signature.hpp"
#include "ui/state/walk.hpp"

namespace warpwalk::ui {

/// The kernels that can be launched. Finding them tokenises the sources, so it is done only when those change.
class KernelList {
 public:
  /// Returns the kernels in the editor's text, and then those in the headers of the walk's recording.
  const std::vector<source::Signature>& of(const std::string& text, const Walk& walk);

 private:
  std::string text_;
  std::optional<uint64_t> version_;  ///< The walk's version when the list was made.
  std::vector<source::Signature> kernels_;
};

}  // namespace warpwalk::ui
