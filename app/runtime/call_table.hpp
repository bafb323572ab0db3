#pragma once

#include <cuda_runtime_api.h>

#include <cstring>
#include <functional>
#include <map>
#include <tuple>

#include "base/basics.hpp"
#include "runtime/stand_in/protocol.hpp"

namespace warpwalk::runtime {

/// A pointer of the program's, which means nothing in this process.
template <class T>
struct Remote {
  uint64_t address = 0;
};

/// Thrown by a call that is to return an error.
class Rejected : public std::exception {
 public:
  explicit Rejected(cudaError_t code) : error(code) {}

  cudaError_t error;
};

inline void require(bool holds, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!holds) throw Rejected(otherwise);
}

/// The runtime's functions by name. Each is a lambda whose parameters are those of the real one, as far as it needs
/// them. It returns cudaSuccess unless it throws, or has a result of its own. An enumeration comes as a number,
/// since a program may pass any.
class CallTable {
 public:
  using Words = std::array<uint64_t, stand_in::kArgumentWords>;
  /// A failed kernel spoils the device, and every function that uses it then fails.
  enum class Needs : uint8_t { Device, Nothing };

  struct Entry {
    std::function<uint64_t(const Words&)> function;
    Needs needs = Needs::Device;
  };

  template <class Function>
  void add(std::initializer_list<const char*> names, const Function& function, Needs needs = Needs::Device) {
    for (const char* name : names) entries_[name] = {bind(function, &Function::operator()), needs};
  }

  /// Null for a function that warpwalk does not have.
  [[nodiscard]] const Entry* find(const std::string& name) const {
    const auto entry = entries_.find(name);
    return entry != entries_.end() ? &entry->second : nullptr;
  }

 private:
  /// Follows x86-64: up to 16 bytes go in registers while those last, and all else on the stack.
  struct Unpacker {
    const Words& words;
    size_t registers = 0;
    size_t stack = stand_in::kRegisterWords;

    template <class T>
    T next() {
      const size_t count = divideRoundingUp(sizeof(T), 8);
      size_t& place = count <= 2 && registers + count <= stand_in::kRegisterWords ? registers : stack;
      T value;
      std::memcpy(static_cast<void*>(&value), &words.at(place + count - 1) - (count - 1), sizeof(T));
      place += count;
      return value;
    }
  };

  template <class Function, class Result, class... Parameters>
  static std::function<uint64_t(const Words&)> bind(const Function& function,
                                                    Result (Function::*)(Parameters...) const) {
    return [function](const Words& words) -> uint64_t {
      [[maybe_unused]] Unpacker unpacker{words};
      const std::tuple<Parameters...> arguments{unpacker.next<Parameters>()...};
      if constexpr (std::is_void_v<Result>) {
        std::apply(function, arguments);
        return cudaSuccess;
      } else {
        return std::apply(function, arguments);
      }
    };
  }

  std::map<std::string, Entry> entries_;
};

}  // namespace warpwalk::runtime
