#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/cost.hpp"
#include "trace/device/card.hpp"
#include "trace/device/schedule.hpp"
#include "trace/recording.hpp"

// The serialisation that recordings and the worker's messages share.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(nlohmann::json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
  static void from_json(const nlohmann::json& json, std::optional<T>& value) {
    if (!json.is_null()) value = json.get<T>();
  }
};

namespace warpwalk {

/// Stores a vector of plain numbers or events as one binary string.
template <class Item>
struct AsBinary {
  static void to_json(nlohmann::json& json, const std::vector<Item>& items) {
    const auto* first = reinterpret_cast<const uint8_t*>(items.data());
    json = nlohmann::json::binary(warpwalk::Bytes(first, first + items.size() * sizeof(Item)));
  }

  static void from_json(const nlohmann::json& json, std::vector<Item>& items) {
    const warpwalk::Bytes& bytes = json.get_binary();
    items.resize(bytes.size() / sizeof(Item));
    std::copy_n(bytes.data(), items.size() * sizeof(Item), reinterpret_cast<uint8_t*>(items.data()));
  }
};

}  // namespace warpwalk

// Every file that converts these two types must see this, or the linker would pick one file's conversion for all. JSON
// text has no binary strings, so a message must write such a vector itself.
template <>
struct nlohmann::adl_serializer<warpwalk::Bytes> : warpwalk::AsBinary<uint8_t> {};
template <>
struct nlohmann::adl_serializer<std::vector<uint64_t>> : warpwalk::AsBinary<uint64_t> {};

// The members' names are the keys in users' files. Renaming one needs a new format version and a migration. A key that
// a file lacks keeps its default, so one may be added.
#define STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

// A type whose members are not named like their keys has a function `storedKeys(key, value)` instead. That calls
// `key("name", value.member)` for each member, and serves both for writing, with a KeyWriter, and for reading.

namespace warpwalk {

/// A `Type` that may be const.
template <class T, class Type>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Type>;

/// The `key` that `storedKeys` is given for writing: it puts each member into a JSON object.
struct KeyWriter {
  nlohmann::json& json;

  template <class T>
  void operator()(const char* key, const T& member) const {
    json[key] = member;
  }

  /// Files hold an absent text as an empty one.
  void operator()(const char* key, const std::optional<std::string>& text) const { json[key] = text.value_or(""); }

  void operator()(const char* key, const std::optional<Schedule>& schedule) const {
    json[key] = schedule ? schedule->text() : "";
  }
};

/// The `key` that `storedKeys` is given for reading. A member whose key is missing keeps its default.
struct KeyReader {
  const nlohmann::json& json;

  template <class T>
  void operator()(const char* key, T& member) const {
    if (json.contains(key)) json[key].get_to(member);
  }

  void operator()(const char* key, std::optional<std::string>& text) const { text = unlessEmpty(json.value(key, "")); }

  void operator()(const char* key, std::optional<Schedule>& schedule) const {
    const std::string text = json.value(key, "");
    schedule = Schedule::parse(text);
    if (!schedule && !text.empty()) fail("a schedule is {}, not '{}'", kScheduleForms, text);
  }
};

STORED(Dim3, x, y, z)
STORED(Cost, globalLoadRequests, globalLoadSectors, globalStoreRequests, globalStoreSectors, sharedLoadWavefronts,
       sharedStoreWavefronts, branches, divergentBranches, sharedRequests, usedBytes, fewestWavefronts, warpSteps,
       laneSteps, barriers, atomics, globalAtomics)
STORED(Card, name, capability, multiprocessors, threads, sharedBytes, reservedSharedBytes, registers)
STORED(KernelResources, registers, stackBytes, sharedBytes, barriers)
STORED(LaunchFormulas, grid, block, shared)
STORED(KernelOnCard, card, resources)
STORED(WarpStretch, issueNs, wait, waitNs)
STORED(TypicalWarp, stretches, isWhole, memoryNs, turnoverNs, startNs)
STORED(Estimate, card, cardWasMeasured, milliseconds, bound, boundMilliseconds, flops, memoryBytes, staysInL2,
       peakGflops, peakGBs, warp)

// These are in recording_file.cpp.
void to_json(nlohmann::json& json, const Finding& finding);
void from_json(const nlohmann::json& json, Finding& finding);

}  // namespace warpwalk
