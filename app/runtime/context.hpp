#pragma once

#include "runtime/call_places.hpp"
#include "runtime/calls/call_table.hpp"
#include "runtime/checks/leaks.hpp"
#include "runtime/checks/memset_values.hpp"
#include "runtime/checks/unread_results.hpp"
#include "runtime/checks/untimed_work.hpp"
#include "runtime/device_facts.hpp"
#include "runtime/host/host_memory.hpp"
#include "runtime/host/host_variables.hpp"
#include "runtime/launch/launcher.hpp"
#include "runtime/program_constants.hpp"
#include "runtime/results/result_watch.hpp"
#include "runtime/streams/handles.hpp"

namespace warpwalk::runtime {

/// The state that the runtime's functions work on, and the call that is being answered. Every call has finished its
/// work when it returns, even an asynchronous one. That is one of the orders that streams allow, and `streams`
/// checks that the others would give the same result.
class Context {
 public:
  Context(const compile::Executable& program, Device& runner, const Settings& runSettings, Console& console);

  /// Answers calls until the program ends. Throws an Error for a call that is not supported.
  void serve();

  /// Reads a value from the program's memory. A null pointer makes the call fail.
  template <class T>
  T get(Remote<T> pointer) {
    require(pointer.address != 0);
    T value;
    read(&value, pointer.address, sizeof(T));
    return value;
  }

  /// Writes a value to the program's memory. A null pointer makes the call fail.
  template <class T>
  void put(Remote<T> pointer, const std::type_identity_t<T>& value) {
    require(pointer.address != 0);
    write(pointer.address, &value, sizeof(T));
  }

  /// Reads an argument from the program's memory.
  void read(void* into, uint64_t address, uint64_t bytes);
  /// Stores a call's result in the program's memory.
  void write(uint64_t address, const void* from, uint64_t bytes);

  /// The line of the user's code that made the current call.
  HostPlace place() { return places.of(call.frames); }
  /// Adds the current call to the journal. Journal::addCall says what `subjects` are.
  void list(HostCall::Kind kind, std::string text, uint64_t bytes, std::vector<uint32_t> subjects);
  /// Adds a finding about the current call. The message is worded to follow "Line 12: ".
  void report(FindingKind kind, const std::string& message, std::string hint);
  /// Adds a finding like `report`, and makes the call return `error`.
  [[noreturn]] void reject(cudaError_t error, FindingKind kind, const std::string& message, std::string hint);
  /// Adds a finding that explains why the call fails, and makes it return `error`.
  [[noreturn]] void reject(cudaError_t error, Finding finding);
  /// Says that the call already has its journal entry and a finding that explains its failure, as a refused launch has.
  void markListed() { listed_ = explained_ = true; }

  /// Prints what kernels have printed, and sets `stickyError` if one of them has failed.
  void deliverPending();
  /// Does what a wait for the device does: delivers what is pending, and makes the call fail if a kernel has.
  void synchronise();
  /// Makes the program call the function at `address` before the current call returns.
  void callBack(uint64_t address, std::array<uint64_t, 3> arguments);

  const Settings& settings;
  const DeviceFacts device;
  CallPlaces places;
  RunProgress progress;
  Child child;
  ProgramConstants constants{child};
  Allocations memory;
  Modules modules;
  Journal journal;
  Handles handles;
  Streams streams;
  HostMemory hostMemory;
  HostVariables variables;
  HostSource source;
  Launcher launcher;

  // The checks of host code that follow a program from call to call.
  MemsetValues memsets;
  UnreadResults unreadResults;
  UntimedWork untimedWork;
  Leaks leaks;
  ResultWatch results;
  std::vector<Finding> leaksBeforeReset;
  std::set<std::pair<HostPlace, HostPlace>> unorderedLines;  ///< The pairs of lines that have a missing-sync finding.
  /// Each piece of work, by its number, with each stream that was found not to wait for it. The host is kNone.
  std::set<std::pair<uint64_t, uint32_t>> missingWaits;
  /// The calls that `checkPointerSize` has looked at, by place and function, with what it found.
  std::map<std::pair<HostPlace, std::string>, std::optional<SizeMistake>> sizesChecked;
  std::optional<SizeMistake> wrongSizeOfCall;  ///< What it found in the call that is being answered.

  std::map<uint32_t, uint32_t> solveBuffers;  ///< The allocation of each of solve's buffers that is not empty.
  bool solveReturned = false;

  stand_in::Call call;              ///< The call that is being answered.
  std::string function;             ///< The name of that call's function.
  bool defaultIsPerThread = false;  ///< Whether that call was compiled with nvcc's --default-stream per-thread.

  bool mayUseStreams = false;  ///< Whether any work may go into a stream other than the legacy default one.
  /// For each host thread that is running a callback, the work that the callback comes after.
  std::map<uint64_t, Frontier> callbacks;
  bool sleptSinceWork = false;   ///< Whether the host has slept since it last gave work to a stream.
  bool timedWithEvents = false;  ///< Whether the program has measured a time with events.

  std::map<uint64_t, cudaError_t> lastErrors;  ///< What cudaGetLastError returns, for each host thread.
  LaunchOutcome pending;                  ///< The output and failures of launches that the host has not waited for.
  HostPlace pendingSince;                 ///< The launch that printed the first of the pending output.
  cudaError_t stickyError = cudaSuccess;  ///< Set once the host learns of a failed kernel, until cudaDeviceReset.
  bool started = false;                   ///< Whether the program was loaded, and its own code began.
  bool stopped = false;                   ///< Whether a kernel did not finish, for which the program is killed.

 private:
  /// If the address is in managed, pinned or registered memory, prepares that for a transfer and returns it.
  Allocation* prepareTransferAt(uint64_t address);
  /// Carries out the current call, and returns its result.
  uint64_t answer(const CallTable& table);
  /// Lists the current call as failed, and reports that unless another finding explains it.
  void noteFailure(cudaError_t error);

  stand_in::Command reply_;
  bool listed_ = false;     ///< Whether a failure of the current call needs no journal entry of its own.
  bool explained_ = false;  ///< Whether the current call has a finding that says why it failed.
};

}  // namespace warpwalk::runtime
