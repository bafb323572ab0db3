#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "trace/card.hpp"
#include "trace/cost.hpp"

// How the types that both recordings and the worker's messages hold are stored.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(nlohmann::json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
  static void from_json(const nlohmann::json& json, std::optional<T>& value) {
    if (!json.is_null()) value = json.get<T>();
  }
};

// The members' names are the keys in users' files. Renaming one needs a new format version and a migration. A key that
// a file lacks keeps its default, so one may be added.
#define STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

// For a type whose members are not named like their keys. It needs a function `storedKeys(key, value)` that calls
// `key("name", value.member)` for each member, and which serves both for writing and for reading.
#define STORED_BY_KEYS(Type)                                                                                       \
  inline void to_json(nlohmann::json& json, const Type& value) { storedKeys(::warpwalk::KeyWriter{json}, value); } \
  inline void from_json(const nlohmann::json& json, Type& value) { storedKeys(::warpwalk::KeyReader{json}, value); }

namespace warpwalk {

/// A `Type` that may be const.
template <class T, class Type>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Type>;

struct KeyWriter {
  nlohmann::json& json;

  template <class T>
  void operator()(const char* key, const T& member) const {
    json[key] = member;
  }
};

struct KeyReader {
  const nlohmann::json& json;

  template <class T>
  void operator()(const char* key, T& member) const {
    if (json.contains(key)) json[key].get_to(member);
  }
};

STORED(Dim3, x, y, z)
STORED(Cost, globalLoadRequests, globalLoadSectors, globalStoreRequests, globalStoreSectors, sharedLoadWavefronts,
       sharedStoreWavefronts, branches, divergentBranches, sharedRequests, usedBytes, fewestWavefronts, warpSteps,
       laneSteps, barriers, atomics, globalAtomics)
STORED(Card, name, capability, multiprocessors, threads, sharedBytes, reservedSharedBytes, registers)
STORED(KernelResources, registers, stackBytes, sharedBytes, barriers)
STORED(KernelOnCard, card, resources)

}  // namespace warpwalk
