#include "ui/closeup/sheet_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpwalk::ui {
namespace {

/// A matrix gets no room for more rows or columns than this, since more would be too many to take in.
constexpr int64_t kMostMatrixSide = 16;
/// A sheet is of no use with room for fewer rows or columns than this, unless it has no more.
constexpr float kLeastUsefulSide = 3.6F;
constexpr float kLeastStripPitch = 50;
constexpr float kNarrowestStripPitch = 26;

constexpr float kMostColumnPitch = 78;
constexpr float kGapBetweenSheets = 26;

// Each of these pairs is what the layout needs, and what it takes if there is room to spare.
struct Stretch {
  float least;
  float most;

  [[nodiscard]] float at(float part) const { return std::lerp(least, most, part); }
};
constexpr Stretch kStripCellPitch{34, 50};
constexpr Stretch kShelfGap{8, 26};
constexpr Stretch kArrowGap{38, 104};

using Shelf = std::span<Sheet>;

bool isThreadStrip(const Sheet& sheet) { return sheet.shows == Sheet::Shows::Threads && sheet.isStrip(); }
float sumOf(const std::vector<float>& lengths) { return std::accumulate(lengths.begin(), lengths.end(), 0.0F); }

/// The rows and the columns that a matrix could use, with one more for an access out of bounds.
Point claimOf(const Sheet& sheet) {
  const int64_t strays = sheet.stray ? 1 : 0;
  return {real(std::min(sheet.extent.columns.size(), kMostMatrixSide)),
          real(std::min(sheet.extent.rows.size() + strays, kMostMatrixSide))};
}

float headHeightOf(const Sheet& sheet) {
  return kMatrixLabelHeight + (sheet.shows == Sheet::Shows::Threads ? 4 : kIndexRowHeight);
}

float leastMatrixPitchOf(const Sheet& sheet) {
  const float forIndices = real(sheet.columnName(sheet.extent.columns.last).size()) * kIndexDigitWidth + kCellGap.x;
  return std::max({sheet.leastPitch, sheet.shows == Sheet::Shows::Threads ? 0 : forIndices, 40.0F});
}

/// Puts each run of matrices on `matrixShelves` shelves, and `stripsPerShelf` strips side by side.
std::vector<Shelf> shelvesOf(std::span<Sheet> sheets, size_t matrixShelves, size_t stripsPerShelf) {
  std::vector<Shelf> shelves;
  while (!sheets.empty()) {
    const auto differs = [&](const Sheet& sheet) {
      return sheet.isStrip() != sheets[0].isStrip() || isThreadStrip(sheet);
    };
    const size_t run = std::max<size_t>(std::ranges::find_if(sheets, differs) - sheets.begin(), 1);
    const size_t perShelf = sheets[0].isStrip() ? stripsPerShelf : divideRoundingUp(run, matrixShelves);
    for (size_t first = 0; first < run; first += perShelf) {
      shelves.push_back(sheets.subspan(first, std::min(perShelf, run - first)));
    }
    sheets = sheets.subspan(run);
  }
  return shelves;
}

void placeMatrix(Sheet& sheet, Rect room) {
  const Point claim = claimOf(sheet);
  const float least = leastMatrixPitchOf(sheet);
  const Point size{room.width - sheet.gutterWidth() + kCellGap.x, room.height - headHeightOf(sheet) + kCellGap.y};
  sheet.pitch = {std::clamp(size.x / claim.x, least, std::max(least, kMostColumnPitch)),
                 std::clamp(size.y / claim.y, kLeastRowPitch, kMostRowPitch)};
  sheet.pitch.y = std::min(sheet.pitch.y, sheet.pitch.x * 0.9F);
  sheet.columnRoom = {std::min(size.x / sheet.pitch.x, claim.x), kDotsInMatrix};
  sheet.rowRoom = {std::min(size.y / sheet.pitch.y, claim.y), kDotsInMatrix};

  // It stands in the middle of its room, and its name may reach to the room's edge.
  room.takeLeft(std::max(size.x - sheet.columnRoom.cells * sheet.pitch.x, 0.0F) / 2);
  sheet.origin = {room.x + sheet.gutterWidth(), room.y + headHeightOf(sheet)};
  sheet.label = {sheet.origin.x, room.y, room.right() - sheet.origin.x + kGapBetweenSheets / 2, kMatrixLabelHeight};
}

void placeMatrices(Shelf shelf, Rect room) {
  std::vector<float> claims;
  for (const Sheet& sheet : shelf) claims.push_back(sheet.gutterWidth() + claimOf(sheet).x * leastMatrixPitchOf(sheet));
  const float width = room.width - kGapBetweenSheets * real(shelf.size() - 1);
  const std::vector<float> shares = shareOut(claims, width);
  const float spare = (width - sumOf(shares)) / real(shelf.size());
  for (size_t index = 0; index < shelf.size(); ++index) {
    placeMatrix(shelf[index], room.takeLeft(shares[index] + spare, kGapBetweenSheets));
  }
}

/// Lays out one arrangement of shelves.
class Shelving {
 public:
  Shelving(std::span<Sheet> sheets, std::vector<Shelf> shelves, Rect room, bool packsStrips)
      : sheets_(sheets), shelves_(std::move(shelves)), room_(room), packsStrips_(packsStrips) {}

  /// Returns false if the strips alone are too high.
  bool place() {
    // Matrices get all the rows that they claim before anything is stretched.
    std::vector<float> claims;
    for (const Shelf shelf : shelves_) claims.push_back(matrixHeightOf(shelf, kLeastRowPitch));
    const float forMatrices = room_.height - heightAt(0, false);
    const std::vector<float> shares = shareOut(claims, forMatrices);
    const float spare = forMatrices - sumOf(shares);
    const float stretch = std::clamp(spare / (heightAt(1, true) - heightAt(0, true)), 0.0F, 1.0F);

    Rect room = room_;
    room.takeTop(std::max(room.height - heightAt(1, true), 0.0F) / 2);
    bool isBelowThreads = false;
    for (size_t index = 0; index < shelves_.size(); ++index) {
      const Shelf shelf = shelves_[index];
      if (shelf[0].isStrip()) {
        placeStrips(shelf, room.takeTop(stripHeightOf(shelf, stretch)), stretch, isBelowThreads);
      } else {
        const float growth = matrixHeightOf(shelf, std::lerp(kLeastRowPitch, kMostRowPitch, stretch)) - claims[index];
        placeMatrices(shelf, room.takeTop(shares[index] + growth));
      }
      room.takeTop(gapAfter(index, stretch));
      isBelowThreads = isBelowThreads || isThreadStrip(shelf[0]);
    }
    return forMatrices >= 0;
  }

 private:
  static float matrixHeightOf(Shelf shelf, float pitch) {
    float height = 0;
    for (const Sheet& sheet : shelf) {
      if (!sheet.isStrip()) height = std::max(height, headHeightOf(sheet) + claimOf(sheet).y * pitch);
    }
    return height;
  }

  static float stripHeightOf(Shelf shelf, float stretch) {
    if (!shelf[0].isStrip()) return 0;
    return kStripCellPitch.at(stretch) + (isThreadStrip(shelf[0]) ? 4 + kThreadCaptionHeight : kIndexRowHeight);
  }

  [[nodiscard]] float gapAfter(size_t index, float stretch) const {
    if (index + 1 == shelves_.size()) return 0;
    const Sheet& above = shelves_[index][0];
    const Sheet& below = shelves_[index + 1][0];
    const bool hasArrows = (isThreadStrip(above) && below.isStrip()) || (isThreadStrip(below) && above.isStrip());
    return (hasArrows ? kArrowGap : kShelfGap).at(stretch);
  }

  [[nodiscard]] float heightAt(float stretch, bool withMatrices) const {
    float height = 0;
    for (size_t index = 0; index < shelves_.size(); ++index) {
      height += stripHeightOf(shelves_[index], stretch) + gapAfter(index, stretch);
      if (withMatrices) height += matrixHeightOf(shelves_[index], std::lerp(kLeastRowPitch, kMostRowPitch, stretch));
    }
    return height;
  }

  /// All strips have the same pitch, so that a thread stands in line with its cells.
  [[nodiscard]] float stripPitchIn(float width) const {
    float least = packsStrips_ ? kNarrowestStripPitch : kLeastStripPitch;
    int64_t longest = 1;
    for (const Sheet& sheet : sheets_) {
      if (!sheet.isStrip()) continue;
      longest = std::max(longest, sheet.extent.columns.size() + (sheet.stray ? 2 : 0));
      if (sheet.extent.columns.size() > 1) least = std::max(least, sheet.leastPitch);
      if (packsStrips_ || sheet.shows == Sheet::Shows::Threads) continue;
      least = std::max(least, real(sheet.columnName(sheet.extent.columns.last).size()) * kIndexDigitWidth + kCellGap.x);
    }

    const float columns = std::clamp(std::floor(width / least + 0.01F), 1.0F, real(longest));
    return std::min(width / columns, std::max(least, kMostColumnPitch));
  }

  void placeStrips(Shelf shelf, Rect room, float stretch, bool isBelowThreads) const {
    const float width = (room.width + kCellGap.x) / real(shelf.size());
    for (Sheet& sheet : shelf) {
      Rect own = room.takeLeft(width);
      if (isThreadStrip(sheet)) {
        own.takeBottom(kThreadCaptionHeight);
      } else if (isBelowThreads) {
        own.takeBottom(kIndexRowHeight);
      } else {
        own.takeTop(kIndexRowHeight);
      }

      sheet.hasIndicesBelow = isBelowThreads;
      sheet.label = own.takeLeft(kStripLabelWidth - kCellGap.x, kCellGap.x);
      sheet.origin = own.corner();
      sheet.pitch = {stripPitchIn(room_.width + kCellGap.x - kStripLabelWidth),
                     kStripCellPitch.at(stretch) + (isThreadStrip(sheet) ? 4 : 0)};
      if (sheet.extent.columns.size() == 1) sheet.pitch.x = std::max(sheet.pitch.x, sheet.leastPitch);
      sheet.rowRoom = {1};
      sheet.columnRoom = {std::floor(own.width / sheet.pitch.x + 0.01F)};
    }
  }

  std::span<Sheet> sheets_;
  std::vector<Shelf> shelves_;
  Rect room_;
  bool packsStrips_;
};

/// The first rows and columns of a sheet are worth the most, and a cramped sheet spoils the picture.
float worthOf(std::span<const Sheet> sheets, bool& isCramped) {
  constexpr float kEnoughCells = 12;
  constexpr float kCostOfCramping = 10;
  float worth = 0;
  for (const Sheet& sheet : sheets) {
    for (const auto& [room, extent] :
         {std::pair(sheet.rowRoom, sheet.extent.rows), {sheet.columnRoom, sheet.extent.columns}}) {
      const float size = real(extent.size());
      worth += std::log(std::clamp(room.cells, 0.1F, std::clamp(size, 1.0F, kEnoughCells)));
      if (room.cells + 0.01F >= std::min(size, kLeastUsefulSide)) continue;
      isCramped = true;
      worth -= kCostOfCramping;
    }
  }
  return worth;
}

}  // namespace

std::vector<float> shareOut(const std::vector<float>& claims, float length) {
  std::vector<float> ascending = claims;
  std::ranges::sort(ascending);
  float limit = 0;
  for (size_t index = 0; index < ascending.size(); ++index) {
    limit = std::max(length, 0.0F) / real(ascending.size() - index);
    if (ascending[index] >= limit) break;
    length -= ascending[index];
  }

  std::vector<float> shares = claims;
  for (float& share : shares) share = std::min(share, limit);
  return shares;
}

bool placeSheets(std::span<Sheet> sheets, Rect room, bool packsStrips) {
  constexpr size_t kMostMatrixShelves = 3;
  constexpr size_t kMostStripsPerShelf = 3;
  constexpr float kCostOfOverflow = 1000;
  // Strips side by side no longer line up with the threads.
  constexpr float kCostOfSharingShelves = 1;

  std::vector<Shelf> best;
  std::optional<float> bestWorth;
  bool bestFits = false;
  for (size_t stripsPerShelf = 1; stripsPerShelf <= kMostStripsPerShelf; ++stripsPerShelf) {
    for (size_t matrixShelves = 1; matrixShelves <= kMostMatrixShelves; ++matrixShelves) {
      std::vector<Shelf> shelves = shelvesOf(sheets, matrixShelves, stripsPerShelf);
      const bool overflows = !Shelving(sheets, shelves, room, packsStrips).place();
      bool isCramped = false;
      const float worth =
          worthOf(sheets, isCramped) - (overflows ? kCostOfOverflow : 0) - kCostOfSharingShelves * real(stripsPerShelf);
      if (bestWorth && worth <= *bestWorth) continue;
      best = std::move(shelves);
      bestWorth = worth;
      bestFits = !overflows && !isCramped;
    }
  }
  Shelving(sheets, best, room, packsStrips).place();
  return bestFits;
}

}  // namespace warpwalk::ui
