#include "runtime/context.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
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
      hostMemory(child, memory, streams),
      variables(program.path(), places),
      source(program.files()),
      launcher(runner, settings, memory, child, hostMemory, journal, progress),
      memsets(memory, streams, journal),
      unreadResults(memory, streams),
      untimedWork(streams, places, source),
      results({settings, child, memory, hostMemory, variables, journal, call}),
      mayUseStreams(source.mentions({"cudaStream", "CUstream", "cuda::stream"})) {}

void Context::serve() {
  CallTable table;
  for (const auto add : {addMemoryCalls, addCopyCalls, addMemsetCalls, addKernelCalls, addStreamCalls, addDeviceCalls,
                         addHostCalls, addCublasCalls, addCurandCalls}) {
    add(table, *this);
  }
  addSolveCalls(table, *this);

  try {
    while (!stopped) {
      call = child.nextCall();
      function = call.function.data();
      // nvcc's --default-stream per-thread adds these suffixes to the functions' names.
      defaultIsPerThread = function.ends_with("_ptsz") || function.ends_with("_ptds");
      if (defaultIsPerThread) function.erase(function.rfind('_'));
      mayUseStreams = mayUseStreams || defaultIsPerThread;

      reply_ = {};
      listed_ = false;
      explained_ = false;
      results.beforeCall(function);
      const uint64_t result = answer(table);
      results.afterCall(function);
      progress.noteFindings(journal.findings());
      reply_.bytes = result;
      hostMemory.protect();
      if (!stopped) child.sendCommand(reply_);
    }
    child.kill();
  } catch (const ProgramGone&) {
    return;
  }
}

uint64_t Context::answer(const CallTable& table) {
  const CallTable::Entry* entry = table.find(function);
  if (entry == nullptr) {
    // A header adds _v2 to many of the names that users write.
    fail("{}: warpwalk does not support {}", place().text(),
         unsupportedText("the call", replaced(function, "_v2", "")));
  }

  wrongSizeOfCall.reset();
  try {
    require(stickyError == cudaSuccess || entry->needs == CallTable::Needs::Nothing, stickyError);
    return entry->function(call.words);
  } catch (const Rejected& rejection) {
    noteFailure(rejection.error);
    return rejection.error;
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

void Context::noteFailure(cudaError_t error) {
  const char* errorName = cudaGetErrorName(error);
  // The user wrote <<<...>>>, and would not know the function that the compiler turns it into.
  if (function == "__cudaLaunchKernel") function = "a launch";

  if (!listed_) {
    journal.addCall(call.frames,
                    {.function = function, .place = place(), .text = cudaGetErrorString(error), .error = errorName});
  }
  // A sticky error is explained by the finding of the kernel that caused it.
  if (!explained_ && error != stickyError) {
    report(FindingKind::FailedCall, fmt::format("{} returned {}.", function, errorName),
           "Check what each call returns, or the program goes on as if it had worked.");
  }
  lastErrors[call.thread] = error;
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

void Context::reject(cudaError_t error, Finding finding) {
  explained_ = true;
  journal.addFinding(call.frames, std::move(finding));
  throw Rejected(error);
}

Allocation* Context::prepareTransferAt(uint64_t address) {
  Allocation* allocation = isHostAddress(address) ? memory.at(address) : nullptr;
  if (allocation != nullptr) hostMemory.prepareTransfer(*allocation);
  return allocation;
}

void Context::read(void* into, uint64_t address, uint64_t bytes) {
  prepareTransferAt(address);
  child.read(into, address, bytes);
}

void Context::write(uint64_t address, const void* from, uint64_t bytes) {
  if (const Allocation* allocation = prepareTransferAt(address)) {
    const uint64_t offset = address - allocation->pointer();
    hostMemory.noteWritten(*allocation, {offset, offset + bytes});
  }
  child.write(address, from, bytes);
}

void Context::deliverPending() {
  const LaunchOutcome outcome = std::exchange(pending, {});
  child.print(outcome.output, OutputStream::Output);
  child.print(outcome.failedAssertions, OutputStream::Error);
  if (outcome.trapped) stickyError = outcome.failedAssertions.empty() ? cudaErrorLaunchFailure : cudaErrorAssert;
}

void Context::synchronise() {
  deliverPending();
  require(stickyError == cudaSuccess, stickyError);
}

void Context::callBack(uint64_t address, std::array<uint64_t, 3> arguments) {
  require(address != 0);
  reply_.address = address;
  reply_.arguments = arguments;
}

}  // namespace warpwalk::runtime
