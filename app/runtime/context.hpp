#pragma once

#include "runtime/call_places.hpp"
#include "runtime/calls/call_table.hpp"
#include "runtime/device_facts.hpp"
#include "runtime/launch/launcher.hpp"

namespace warpwalk::runtime {

/// The state that the runtime's functions work on, and the call that is being answered. Every call has finished its
/// work when it returns, even an asynchronous one. That is one of the orders that streams allow.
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
    child.read(&value, pointer.address, sizeof(T));
    return value;
  }

  /// Writes a value to the program's memory. A null pointer makes the call fail.
  template <class T>
  void put(Remote<T> pointer, const std::type_identity_t<T>& value) {
    require(pointer.address != 0);
    child.write(pointer.address, &value, sizeof(T));
  }

  /// The line of the user's code that made the current call.
  HostPlace place() { return places.of(call.frames); }
  /// Adds the current call to the journal. Journal::addCall says what `subjects` are.
  void list(HostCall::Kind kind, std::string text, uint64_t bytes, std::vector<uint32_t> subjects);
  /// Adds a finding about the current call. The message is worded to follow "Line 12: ".
  void report(FindingKind kind, const std::string& message, std::string hint);
  /// Adds a finding like `report`, and makes the call return `error`.
  [[noreturn]] void reject(cudaError_t error, FindingKind kind, const std::string& message, std::string hint);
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
  Allocations memory;
  Modules modules;
  Journal journal;
  Launcher launcher;

  stand_in::Call call;   ///< The call that is being answered.
  std::string function;  ///< The name of that call's function.

  std::map<uint64_t, cudaError_t> lastErrors;  ///< What cudaGetLastError returns, for each host thread.
  LaunchOutcome pending;                  ///< The output and failures of launches that the host has not waited for.
  HostPlace pendingSince;                 ///< The launch that printed the first of the pending output.
  cudaError_t stickyError = cudaSuccess;  ///< Set once the host learns of a failed kernel, until cudaDeviceReset.
  bool started = false;                   ///< Whether the program was loaded, and its own code began.
  bool stopped = false;                   ///< Whether a kernel did not finish, for which the program is killed.

 private:
  /// Carries out the current call, and returns its result.
  uint64_t answer(const CallTable& table);
  /// Lists the current call as failed, and reports that unless another finding explains it.
  void noteFailure(cudaError_t error);

  stand_in::Command reply_;
  bool listed_ = false;     ///< Whether a failure of the current call needs no journal entry of its own.
  bool explained_ = false;  ///< Whether the current call has a finding that says why it failed.
};

}  // namespace warpwalk::runtime
