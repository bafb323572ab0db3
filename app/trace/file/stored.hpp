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

namespace warpwalk {

STORED(Dim3, x, y, z)
STORED(Cost, globalLoadRequests, globalLoadSectors, globalStoreRequests, globalStoreSectors, sharedLoadWavefronts,
       sharedStoreWavefronts, branches, divergentBranches, sharedRequests, usedBytes, fewestWavefronts, warpSteps,
       laneSteps, barriers, atomics, globalAtomics)
STORED(Card, name, capability, multiprocessors, threads, sharedBytes, reservedSharedBytes, registers)
STORED(KernelResources, registers, stackBytes, sharedBytes, barriers)
STORED(KernelOnCard, card, resources)

}  // namespace warpwalk
