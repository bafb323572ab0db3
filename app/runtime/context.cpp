#include "runtime/context.hpp"

#include "base/error.hpp"
#include "trace/features.hpp"

namespace warpwalk::runtime {

Context::Context(const compile::Executable& program, Device& runner, const Settings& runSettings, Console& console)
    : settings(runSettings),
      device(settings),
      places(program),
      child(program.path(), settings.arguments, settings.folder, console, [this] { return progress.status(); }),
      memory(child, device.capacity()),
      modules(child, memory, program.files()),
      journal(memory),
      launcher(runner, settings, memory, child, journal, progress) {}

void Context::serve() {
  CallTable table;
  for (const auto add : {addMemoryCalls, addCopyCalls, addKernelCalls, addStreamCalls, addDeviceCalls}) {
    add(table, *this);
  }
  try {
    while (!stopped) {
      call = child.nextCall();
      function = call.function.data();
      // The forms for a default stream of each thread's own.
      if (function.ends_with("_ptsz") || function.ends_with("_ptds")) function.erase(function.rfind('_'));
      reply_ = {};
      listed_ = explained_ = false;
      const uint64_t result = answer(table);
      reply_.bytes = result;
      if (!stopped) child.give(reply_);
    }
    child.kill();
  } catch (const ProgramGone&) {
    return;
  }
}

uint64_t Context::answer(const CallTable& table) {
  const CallTable::Entry* entry = table.find(function);
  if (entry == nullptr) fail("{}: warpwalk does not support {}", place().text(), unsupportedText("the call", function));
  try {
    require(fault == cudaSuccess || entry->needs == CallTable::Needs::Nothing, fault);
    return entry->function(call.words);
  } catch (const Rejected& rejection) {
    const char* name = cudaGetErrorName(rejection.error);
    if (function == "__cudaLaunchKernel") function = "a launch";
    if (!listed_) {
      journal.addCall(
          call.frames,
          {.function = function, .place = place(), .text = cudaGetErrorString(rejection.error), .error = name});
    }
    if (!explained_ && rejection.error != fault) {
      report(FindingKind::FailedCall, fmt::format("{} returned {}.", function, name),
             "Check what each call returns, or the program goes on as if it had worked.");
    }
    return lastErrors[call.thread] = rejection.error;
  } catch (const ErrorAtLine& error) {
    if (settings.limits.isCancelled()) throw ProgramGone();
    if (error.line() != 0) throw;
    // A library's kernel has no line of the user's, so the error names the call that launched it.
    fail("{}: {}", place().text(), error.reason());
  } catch (const Error&) {
    // Ctrl+C also ends any tool that the call had started.
    if (settings.limits.isCancelled()) throw ProgramGone();
    throw;
  }
}

void Context::list(HostCall::Kind kind, std::string text, uint64_t bytes, std::vector<uint32_t> subjects) {
  journal.addCall(call.frames, {kind, function, place(), std::move(text), "", bytes}, std::move(subjects));
}

void Context::report(FindingKind kind, const std::string& message, std::string hint) {
  explained_ = true;
  journal.addFinding(call.frames, findingAt(place(), kind, message, std::move(hint)));
}

void Context::reject(cudaError_t error, FindingKind kind, const std::string& message, std::string hint) {
  report(kind, fmt::format("{} The call returns {}, and does nothing.", message, cudaGetErrorName(error)),
         std::move(hint));
  throw Rejected(error);
}

void Context::printUnseen() {
  const LaunchOutcome outcome = std::exchange(unseen, {});
  child.print(outcome.output, false);
  child.print(outcome.failedAssertions, true);
  if (outcome.trapped) fault = outcome.failedAssertions.empty() ? cudaErrorLaunchFailure : cudaErrorAssert;
}

void Context::synchronise() {
  printUnseen();
  require(fault == cudaSuccess, fault);
}

void Context::callBack(uint64_t address, std::array<uint64_t, 3> arguments) {
  require(address != 0);
  reply_.address = address;
  reply_.arguments = arguments;
}

}  // namespace warpwalk::runtime
