#pragma once

#include "lesson/formula.hpp"
#include "setup/build.hpp"

namespace warpwalk::setup {

/// A buffer that the launches need: a variable of the module, or the target of a pointer argument.
struct BufferUse {
  Array array;          ///< Without a size, unless it is the module's.
  uint32_t launch = 0;  ///< The first that takes it.
  const ptx::ModuleVariable* variable = nullptr;
};

std::vector<BufferUse> buffersOf(const lesson::LaunchFile& file, const Build& build);

/// The types of the scalar arguments that take their values from parameters of the same names.
std::map<std::string, Scalar> scalarsOf(const lesson::LaunchFile& file, const Build& build);

std::vector<Setting> settingsOf(const lesson::LaunchFile& file, const Build& build);

/// Lays out a program's arguments from the recording's buffers and settings.
Bytes packArguments(const Launch& launch, const lesson::LaunchSpec& spec, const Recording& recording);

/// Works out every formula of a complete launch file and fills the buffers: a recording of which nothing has run yet.
Recording setUp(const lesson::LaunchFile& file, const Build& build);

}  // namespace warpwalk::setup
