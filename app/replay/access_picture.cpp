#include "replay/access_picture.hpp"

#include <algorithm>

namespace warpwalk::replay {
namespace {

/// Makes one piece for each address in each group of lanes, in the order of their first lanes.
void mergeLanesByAddress(const WarpAccess& access, AccessPicture& picture) {
  for (const uint32_t lane : Lanes{picture.lanes}) {
    const uint32_t group = lane / picture.lanesPerGroup;
    const auto same = std::ranges::find_if(picture.pieces, [&](const AccessPicture::Piece& piece) {
      return piece.address == access.addressOf(lane) && firstLane(piece.lanes) / picture.lanesPerGroup == group;
    });
    if (same != picture.pieces.end()) {
      same->lanes |= laneBit(lane);
    } else {
      picture.pieces.push_back({laneBit(lane), access.addressOf(lane)});
    }
  }
}

/// A bank serves one word in each wavefront, and each group of lanes has wavefronts of its own.
void placeInBanks(const WarpAccess& access, AccessPicture& picture) {
  std::array<std::vector<uint64_t>, kBanks> wordsInBank;
  uint32_t firstRowOfGroup = 0;
  for (AccessPicture::Piece& piece : picture.pieces) {
    const uint32_t lane = firstLane(piece.lanes);
    const uint32_t group = lane / picture.lanesPerGroup;
    if (!picture.groupOfRow.empty() && picture.groupOfRow.back() != group) {
      wordsInBank = {};
      firstRowOfGroup = size32(picture.groupOfRow);
    }

    // The piece's word joins the queue at its bank, unless it is there already.
    piece.column = access.wordOf(lane) % kBanks;
    std::vector<uint64_t>& words = wordsInBank[piece.column];
    const auto turn = static_cast<uint32_t>(std::ranges::find(words, access.wordOf(lane)) - words.begin());
    if (turn == words.size()) words.push_back(access.wordOf(lane));

    piece.row = firstRowOfGroup + turn;
    piece.waits = turn > 0;
    if (piece.row == picture.groupOfRow.size()) picture.groupOfRow.push_back(group);
  }
}

void placeInSectors(AccessPicture& picture) {
  std::vector<uint64_t>& sectors = picture.sectors;
  for (const AccessPicture::Piece& piece : picture.pieces) {
    sectors.push_back(piece.address / kSectorBytes * kSectorBytes);
  }
  std::ranges::sort(sectors);
  sectors.erase(std::ranges::unique(sectors).begin(), sectors.end());

  for (AccessPicture::Piece& piece : picture.pieces) {
    piece.column = static_cast<uint32_t>(std::ranges::upper_bound(sectors, piece.address) - sectors.begin() - 1);
  }
}

}  // namespace

AccessPicture::AccessPicture(const Replay& replay, const Event& event, Space in)
    : site(&replay.program().sites[event.site]), space(in) {
  const WarpAccess access(replay.map(), *site, replay.record().log, event);
  lanes = access.lanesIn(space);
  if (space == Space::Shared) lanesPerGroup = access.lanesPerGroup();

  mergeLanesByAddress(access, *this);
  if (space == Space::Shared) {
    placeInBanks(access, *this);
  } else {
    placeInSectors(*this);
  }
}

std::vector<AccessPicture> accessesAt(const Replay& replay, ThreadId thread, uint32_t step) {
  std::vector<AccessPicture> pictures;
  for (const Piece& piece : replay.timeline().piecesOf(step)) {
    const Event& event = replay.eventOf(piece);
    const bool ofThisWarp = event.block == thread.block && event.warp == thread.thread / kWarpSize;
    if (!ofThisWarp || !replay.program().sites[event.site].isAccess()) continue;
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
  uint64_t mostTransactions = 0;
  uint32_t step = 0;
  for (const Piece& piece : replay.timeline().piecesOfWarp(thread.block, thread.thread / kWarpSize)) {
    const Event& event = replay.eventOf(piece);
    const Site& site = replay.program().sites[event.site];
    if (!site.isAccess()) continue;

    Cost cost;
    WarpAccess(replay.map(), site, replay.record().log, event).addTo(cost);
    const uint64_t transactions = cost.sectors() + cost.wavefronts();
    if (transactions > mostTransactions) {
      mostTransactions = transactions;
      step = piece.step;
    }
  }
  return step;
}

}  // namespace warpwalk::replay
