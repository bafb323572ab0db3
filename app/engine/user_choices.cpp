#include "engine/user_choices.hpp"

#include <algorithm>

#include "lesson/formula.hpp"
#include "source/tokens.hpp"

namespace warpwalk::engine {
namespace {

/// Gives a launch another block. Where a side of the block was a parameter that is also a template argument, such as a
/// tile's size, the parameter takes the new side.
void chooseBlock(lesson::LaunchFile& file, lesson::LaunchSpec& launch, const std::vector<std::string>& block) {
  for (size_t axis = 0; axis < std::min(block.size(), launch.formulas.block.size()); ++axis) {
    const auto parameter = file.parameters.find(launch.formulas.block[axis]);
    if (parameter == file.parameters.end()) continue;

    const bool isTemplateArgument = source::has(source::tokenise(launch.kernel), parameter->first);
    const auto side = Value::parse(Scalar::U16, block[axis]);
    if (isTemplateArgument && side && side->bits > 0) parameter->second.value = block[axis];
  }
  launch.formulas.block = block;
}

}  // namespace

void chooseLaunch(lesson::LaunchFile& file, const protocol::Request& request) {
  for (size_t index = 0; index < file.launches.size(); ++index) {
    lesson::LaunchSpec& launch = file.launches[index];
    const protocol::LaunchChoice choice = request.choiceFor(index);
    if (choice.kernel) launch.kernel = *choice.kernel;
    if (choice.grid) launch.formulas.grid = lesson::splitDimensions(*choice.grid);
    if (choice.block) chooseBlock(file, launch, lesson::splitDimensions(*choice.block));
    if (choice.shared) launch.formulas.shared = *choice.shared;
  }

  std::ranges::copy(request.includeFolders, std::back_inserter(file.includeFolders));
  std::ranges::copy(request.defines, std::back_inserter(file.defines));
  if (request.sourceFile) file.source = *request.sourceFile;
  if (request.arch) file.arch = *request.arch;
}

RunLimits limitsOf(const protocol::Request& request) {
  // A limit that the user has set is final.
  constexpr uint64_t kExtraPasses = uint64_t{1} << 27;
  // Reading a GPU's log takes far longer than the interpreter needs to run the same blocks with its shortcuts.
  const uint64_t mostLogBytes = request.device == DeviceKind::Gpu ? UINT64_MAX : 512 * kMiB;
  return {.passesPerBlock = request.maxPasses,
          .schedule = request.schedule.value_or(Schedule{}),
          .extraPasses = request.maxPasses == RunLimits{}.passesPerBlock ? kExtraPasses : 0,
          .mostLogBytes = mostLogBytes};
}

}  // namespace warpwalk::engine
