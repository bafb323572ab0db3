#include "ui/panels/kernel_list.hpp"

namespace warpwalk::ui {

const std::vector<source::Signature>& KernelList::of(const std::string& text, const Walk& walk) {
  if (version_ == walk.version() && text_ == text) return kernels_;
  version_ = walk.version();
  text_ = text;

  kernels_ = source::kernelsIn(text_);
  if (walk.replay() == nullptr) return kernels_;
  const std::vector<SourceFile>& sources = walk.replay()->recording().sources;
  for (size_t header = 1; header < sources.size(); ++header) {
    std::ranges::move(source::kernelsIn(sources[header].text), std::back_inserter(kernels_));
  }
  return kernels_;
}

}  // namespace warpwalk::ui
