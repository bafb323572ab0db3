#include "support/scenes.hpp"

#include "base/text.hpp"

namespace warpwalk::test {

Request scene(std::vector<std::string> arguments, DeviceKind device) {
  return {.target = inCheckout("tests/data/programs/scenes.cu"), .device = device, .arguments = std::move(arguments)};
}

uint32_t sceneLine(const std::string& comment) {
  const std::vector<std::string> lines = linesOf(readFile(scene({}).target));
  const auto line =
      std::ranges::find_if(lines, [&](const std::string& text) { return text.ends_with("// " + comment); });
  return static_cast<uint32_t>(line - lines.begin()) + 1;
}

}  // namespace warpwalk::test
