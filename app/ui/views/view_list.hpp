#pragma once

#include <array>
#include <memory>

#include "ui/views/view.hpp"
#include "ui/views/view_parts.hpp"

// The list of views. To add one:
//  1. Give it a ViewKind and a name in lesson/views.hpp.
//  2. Write its source file, and list that in this folder's CMakeLists.txt. The file has a class derived from View,
//     whose constructor states its ViewTraits and takes references to the parts that it uses (const if it only reads
//     them), and a factory that picks those from ViewParts.
//  3. Declare the factory below, and put it into kViewFactories where its tab belongs.
namespace warpwalk::ui {

using ViewFactory = std::unique_ptr<View>(const ViewParts& parts);

ViewFactory makeTimelineView, makeProgramView, makeThreadsView, makeTreeView, makeWarpsView, makeMemoryView,
    makeLadderView, makeSweepView, makeOccupancyView, makeExecutedView, makeCompareView, makeMarksView, makeOrdersView,
    makeFragmentsView, makeRoundsView, makeSparseView, makeGraphView, makeWrongView, makeTimeView, makeRooflineView,
    makeMultiprocessorView;

/// The factories are in the order of the views' tabs.
inline constexpr std::array kViewFactories{
    makeTimelineView, makeProgramView,  makeThreadsView,   makeRoundsView,         makeSparseView,   makeGraphView,
    makeTreeView,     makeWarpsView,    makeMemoryView,    makeFragmentsView,      makeLadderView,   makeSweepView,
    makeTimeView,     makeRooflineView, makeOccupancyView, makeMultiprocessorView, makeExecutedView, makeCompareView,
    makeMarksView,    makeOrdersView,   makeWrongView};
static_assert(kViewFactories.size() == lesson::kViewNames.size());

/// Both the Orders tab and the button on a race's card have this tooltip.
inline constexpr const char* kOrdersHelp = "Run it again on the CPU in other orders, and compare the results (O)";

}  // namespace warpwalk::ui
