#pragma once

#include "runtime/call_places.hpp"
#include "runtime/call_table.hpp"
#include "runtime/device_facts.hpp"
#include "runtime/launcher.hpp"

namespace warpwalk::runtime {

/// All that the runtime's functions work on, and the call that is being answered. Every call has done its work when
/// it returns, which is one of the orders that streams allow.
class Context {
 public:
  Context(const compile::Executable& program, Device& runner, const Settings& runSettings, Console& console);

  /// Answers calls until the program has gone. Throws an Error for one that is not supported.
  void serve();

  template <class T>
  T get(Remote<T> pointer) {
    require(pointer.address != 0);
    T value;
    child.read(&value, pointer.address, sizeof(T));
    return value;
  }
  template <class T>
  void put(Remote<T> pointer, const std::type_identity_t<T>& value) {
    require(pointer.address != 0);
    child.write(pointer.address, &value, sizeof(T));
  }

  HostPlace place() { return places.of(call.frames); }
  /// Adds the call to the program's list. Journal::addCall says what `subjects` are.
  void list(HostCall::Kind kind, std::string text, uint64_t bytes, std::vector<uint32_t> subjects);
  /// A finding about this call. The message follows "Line 12: ".
  void report(FindingKind kind, const std::string& message, std::string hint);
  [[noreturn]] void reject(cudaError_t error, FindingKind kind, const std::string& message, std::string hint);
  /// As when the host waits for the device: what kernels printed arrives, and so does the news that one failed.
  void synchronise();
  void printUnseen();
  /// For a launch, whose own entry and finding say why it fails.
  void markListed() { listed_ = explained_ = true; }
  /// The program calls this function of its own before the call returns.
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

  stand_in::Call call;
  std::string function;
  std::map<uint64_t, cudaError_t> lastErrors;  ///< By host thread.
  LaunchOutcome unseen;                        ///< What launches left that the host has not waited for.
  HostPlace unseenSince;
  cudaError_t fault = cudaSuccess;
  bool started = false;  ///< The program was loaded, and its own code began.
  bool stopped = false;  ///< A kernel did not end, so the program was killed.

 private:
  uint64_t answer(const CallTable& table);

  stand_in::Order reply_;
  bool listed_ = false;
  bool explained_ = false;  ///< The call has a finding that says why it failed.
};

void addMemoryCalls(CallTable& table, Context& context);
void addCopyCalls(CallTable& table, Context& context);
void addKernelCalls(CallTable& table, Context& context);
void addStreamCalls(CallTable& table, Context& context);
void addDeviceCalls(CallTable& table, Context& context);

}  // namespace warpwalk::runtime
