#pragma once

#include <array>

#include "analysis/observer.hpp"

// Every check and count of a launch. Each is one source file, which shows nothing but its factory.
namespace warpwalk::analysis {

ObserverFactory makeBadAccessCheck;       ///< checks/bad_accesses.cpp
ObserverFactory makeMatrixPointerCheck;   ///< checks/matrix_pointers.cpp
ObserverFactory makeInitialisationCheck;  ///< checks/initialisation.cpp
ObserverFactory makeProgressCheck;        ///< checks/progress.cpp
ObserverFactory makeCostCounter;          ///< cost.cpp
ObserverFactory makePrintOutput;          ///< print_output.cpp
ObserverFactory makeRaceCheck;            ///< races/races.cpp
ObserverFactory makeDivergenceCheck;      ///< checks/divergence.cpp
ObserverFactory makeIndirectCallCheck;    ///< checks/indirect_calls.cpp
ObserverFactory makeSharedAliasCheck;     ///< checks/shared_aliases.cpp
ObserverFactory makeDroppedValueCheck;    ///< checks/dropped_values.cpp
ObserverFactory makeNotANumberCheck;      ///< checks/not_a_number.cpp
ObserverFactory makeSpareThreadCheck;     ///< checks/spare_threads.cpp
ObserverFactory makeTrafficCounter;       ///< traffic.cpp
ObserverFactory makeLayoutSampler;        ///< expected/layout_sampler.cpp
ObserverFactory makeEventKeeper;          ///< event_keeper.cpp

/// Observers consume each batch, and finish, in this order. A check that can find an error belongs before the check for
/// spare threads, which is silent after an error. The event keeper asks the others what they suspect, so it comes last.
inline constexpr std::array kObserverFactories{
    &makeBadAccessCheck,    &makeMatrixPointerCheck, &makeInitialisationCheck, &makeProgressCheck,
    &makeCostCounter,       &makePrintOutput,        &makeRaceCheck,           &makeDivergenceCheck,
    &makeIndirectCallCheck, &makeSharedAliasCheck,   &makeDroppedValueCheck,   &makeNotANumberCheck,
    &makeSpareThreadCheck,  &makeTrafficCounter,     &makeLayoutSampler,       &makeEventKeeper,
};

/// The checks that a block must pass by itself, with no `suspects`, before a digest can stand for it. On a block that
/// takes the same path as one that has passed, with the same addresses in shared memory, they must find nothing either.
inline constexpr std::array kScreenFactories{
    &makeMatrixPointerCheck, &makeInitialisationCheck, &makeRaceCheck, &makeDivergenceCheck, &makeSharedAliasCheck,
};

}  // namespace warpwalk::analysis
