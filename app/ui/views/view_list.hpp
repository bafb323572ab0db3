#pragma once

#include <array>
#include <memory>

#include "ui/views/view.hpp"

// The list of views. A new view needs its source file, its factory here, its ViewKind, and its name in
// lesson/views.hpp.
namespace warpwalk::ui {

using ViewFactory = std::unique_ptr<View>();

ViewFactory makeProgramView, makeThreadsView, makeTreeView, makeWarpsView, makeMemoryView, makeLadderView,
    makeSweepView, makeOccupancyView, makeExecutedView, makeCompareView, makeMarksView, makeOrdersView;

/// In the order of their tabs.
inline constexpr std::array kViewFactories{makeProgramView,  makeThreadsView, makeTreeView,  makeWarpsView,
                                           makeMemoryView,   makeLadderView,  makeSweepView, makeOccupancyView,
                                           makeExecutedView, makeCompareView, makeMarksView, makeOrdersView};
static_assert(kViewFactories.size() == lesson::kViewNames.size());

/// Both the Orders tab and the button on a race's card have this tooltip.
inline constexpr const char* kOrdersHelp = "Run it again on the CPU in other orders, and compare the results (O)";

}  // namespace warpwalk::ui
