#include "replay/access_picture.hpp"

#include <algorithm>

namespace warpwalk::replay {

AccessPicture::AccessPicture(const Replay& replay, const Event& event, Space in)
    : site(&replay.program().sites[event.site]), space(in) {
  const WarpAccess access(replay.map(), *site, replay.record().log, event);
  lanes = access.lanesIn(space);
  if (space == Space::Shared) lanesPerGroup = access.lanesPerGroup();
  std::array<std::vector<uint64_t>, kBanks> wordsInBank;
  uint32_t firstRow = 0;
  for (const uint32_t lane : Lanes{lanes}) {
    const uint32_t group = lane / lanesPerGroup;
    const auto same = std::ranges::find_if(pieces, [&](const Piece& piece) {
      return piece.address == access.addressOf(lane) && firstLane(piece.lanes) / lanesPerGroup == group;
    });
    if (same != pieces.end()) {
      same->lanes |= laneBit(lane);
      continue;
    }
    Piece& piece = pieces.emplace_back(laneBit(lane), access.addressOf(lane));
    if (space != Space::Shared) {
      sectors.push_back(piece.address / kSectorBytes * kSectorBytes);
      continue;
    }
    if (!groupOfRow.empty() && groupOfRow.back() != group) {
      wordsInBank = {};
      firstRow = size32(groupOfRow);
    }
    piece.column = access.wordOf(lane) % kBanks;
    std::vector<uint64_t>& words = wordsInBank[piece.column];
    const auto turn = static_cast<uint32_t>(std::ranges::find(words, access.wordOf(lane)) - words.begin());
    if (turn == words.size()) words.push_back(access.wordOf(lane));
    piece.row = firstRow + turn;
    piece.waits = turn > 0;
    if (piece.row == groupOfRow.size()) groupOfRow.push_back(group);
  }
  std::ranges::sort(sectors);
  sectors.erase(std::ranges::unique(sectors).begin(), sectors.end());
  if (space == Space::Shared) return;
  for (Piece& piece : pieces) {
    piece.column = static_cast<uint32_t>(std::ranges::upper_bound(sectors, piece.address) - sectors.begin() - 1);
  }
}

std::vector<AccessPicture> accessesAt(const Replay& replay, ThreadId thread, uint32_t step) {
  std::vector<AccessPicture> pictures;
  for (const Piece& piece : replay.timeline().piecesOf(step)) {
    const Event& event = replay.eventOf(piece);
    if (event.block != thread.block || event.warp != thread.thread / kWarpSize ||
        !replay.program().sites[event.site].isAccess()) {
      continue;
    }
    for (const Space space : {Space::Global, Space::Shared, Space::Constant}) {
      if (AccessPicture picture(replay, event, space); picture.lanes != 0) pictures.push_back(std::move(picture));
    }
  }
  return pictures;
}

std::vector<uint32_t> stepsWithAccesses(const Replay& replay, ThreadId thread) {
  std::vector<uint32_t> steps;
  for (const Piece& piece : replay.timeline().piecesOfWarp(thread.block, thread.thread / kWarpSize)) {
    const Event& event = replay.eventOf(piece);
    const bool accesses = replay.program().sites[event.site].isAccess() && event.flagged != event.lanes;
    if (accesses && (steps.empty() || steps.back() != piece.step)) steps.push_back(piece.step);
  }
  return steps;
}

uint32_t stepOfCostliestAccess(const Replay& replay, ThreadId thread) {
  uint64_t most = 0;
  uint32_t step = 0;
  for (const Piece& piece : replay.timeline().piecesOfWarp(thread.block, thread.thread / kWarpSize)) {
    const Site& site = replay.program().sites[replay.eventOf(piece).site];
    Cost cost;
    if (site.isAccess()) WarpAccess(replay.map(), site, replay.record().log, replay.eventOf(piece)).addTo(cost);
    if (cost.sectors() + cost.wavefronts() > most) {
      std::tie(most, step) = std::pair(cost.sectors() + cost.wavefronts(), piece.step);
    }
  }
  return step;
}

}  // namespace warpwalk::replay
