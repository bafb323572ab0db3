#include "replay/sentences/cooperation_words.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::replay {

StepWords cooperationWordsAt(const Site& site) {
  switch (site.operation.role) {
    case SyncRole::CommitCopies:
      return {"commit", " the copies started since the last commit, as one group.", "commit"};
    case SyncRole::WaitForGroups:
      if (const uint32_t left = site.operation.groupsLeft; left != 0) {
        return {"wait",
                fmt::format(" for committed copies, except the latest {}. Each waits only for its own.",
                            left == 1 ? "group" : counted(left, "group")),
                "wait"};
      }
      return {"wait", " for all committed copies. Each waits only for its own.", "wait"};
    case SyncRole::WaitForAllCopies: return {"wait", " for all copies. Each waits only for its own.", "wait"};

    case SyncRole::ArriveAtObject:
    case SyncRole::ArriveOnly: return {"arrive", " at the barrier, which is not yet a wait.", "arrive"};
    case SyncRole::TieCopies:
    case SyncRole::ArriveWithCopies:
      return {"tell", " the barrier to stay shut until the copies started so far have ended.", "copies"};
    case SyncRole::TestObject:
      return {"wait", " for the barrier, which opens once all its arrivals and copies are there.", "wait"};

    case SyncRole::ArriveAtGrid: return {"reach", " the barrier of the whole grid.", "grid.sync"};
    case SyncRole::WaitForGrid: return {"wait", " until every block of the grid has reached the barrier.", "grid.sync"};
    case SyncRole::LacksCooperativeLaunch: return {"stop", ": grid.sync() needs a cooperative launch.", "stopped"};

    case SyncRole::Copy:
    case SyncRole::None: break;
  }
  if (site.kind != SiteKind::PartialBarrier) return {};
  return {"reach", " a barrier for part of the block, which opens once its count of threads is there.", "barrier"};
}

std::string_view asyncCopyRemark(const Site& site) {
  if (!site.isAsyncCopy()) return "";
  return site.kind == SiteKind::Load ? " This starts an asynchronous copy."
                                     : " The copy is asynchronous: the values are sure to be there only after a wait.";
}

}  // namespace warpwalk::replay
