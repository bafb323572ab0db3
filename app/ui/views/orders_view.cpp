#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ui/state/explorer.hpp"
#include "ui/views/guide_link.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using experiments::OrderTable;

constexpr float kOrderLabelWidth = 132;
constexpr float kOrderRowHeight = 30;

std::string verdictOn(const OrderTable& table, bool races) {
  const auto orders = std::ranges::count_if(table.columns, [](const auto& each) { return each.schedule.has_value(); });
  if (table.differing > 0) {
    return fmt::format("The same code and the same input give {} different results in {} orders.", table.outcomes,
                       orders);
  }
  return fmt::format("All {} orders give the same result{}.", orders, races ? ", and that is luck" : "");
}

const char* causeOf(const OrderTable& table, bool races) {
  const bool differs = table.differing > 0;
  if (races) {
    return differs ? "Where threads race, the order decides the result. Click an order to step through it."
                   : "The race is still there: another input, GPU or driver can bring it out.";
  }
  return differs ? "No threads race here, so the order shows only through atomics, or in what threads print."
                 : "No threads race here.";
}

std::string explanationOf(const OrderTable& table, bool races) {
  std::string text = "CUDA promises no order among blocks, among warps, or among the lanes of a warp. ";
  text += causeOf(table, races);
  if (table.unsteady > 0) {
    text += fmt::format(" Left out: {} that the program changes even when the order stays the same.",
                        counted(table.unsteady, "value"));
  }
  return text;
}

/// Cuts a row into its label, a cell for each column, and one for the serial version if there is one.
std::vector<Rect> cellsOf(const OrderTable& table, Rect row) {
  const bool serial = std::ranges::any_of(table.rows, [](const auto& each) { return !each.expected.empty(); });
  std::vector<Rect> cells{row.takeLeft(kOrderLabelWidth, kTightGap)};
  const size_t count = table.columns.size() + (serial ? 1 : 0);
  const float width = row.width / real(count);
  while (cells.size() <= count) cells.push_back(row.takeLeft(width).inset(2, 1));
  return cells;
}

/// Draws a button for each order, and whether its results are right. Returns the column that was clicked, or null.
const OrderTable::Column* drawOrderHeads(const Frame& frame, const OrderTable& table, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const Recording& recording = *frame.walk.recording();

  // The CPU runs forward unless it is told otherwise. The column of a GPU's run has no schedule.
  const std::optional<Schedule> current =
      recording.device == DeviceKind::Cpu ? recording.schedule.value_or(Schedule{}) : recording.schedule;

  const std::vector<Rect> heads = cellsOf(table, room.takeTop(32, kLineGap));
  const bool judged = table.columns[0].right.has_value();
  const std::vector<Rect> verdicts = cellsOf(table, room.takeTop(judged ? 24 : 0, kLineGap));
  const OrderTable::Column* picked = nullptr;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const auto& [title, schedule, right] = table.columns[i];
    if (canvas.labelButton(heads[i + 1], title, schedule == current, "Step through this run")) {
      picked = &table.columns[i];
    }
    if (!right) continue;
    canvas.text(verdicts[i + 1], *right ? "right" : "wrong",
                {Face::Bold, kSecondaryText, *right ? canvas.theme.good : canvas.theme.bad, Align::Centre});
  }

  // A further cell is the serial version's.
  if (heads.size() > table.columns.size() + 1) {
    canvas.text(heads.back(), frame.presenting ? "serial" : "serial version",
                {Face::Bold, kSecondaryText, canvas.theme.soft, Align::Centre}, kShrunkText);
  }
  return picked;
}

/// Draws what one element, or one line of output, comes to in each order.
void drawOrderRow(const Canvas& canvas, const OrderTable& table, const OrderTable::Row& row, Rect& room) {
  const Theme& theme = canvas.theme;
  if (row.printed) {
    canvas.text(room.takeTop(26).inset(4, 0), row.label, {Face::Code, kDetailText, theme.text}, kIndexText);
  }
  const std::vector<Rect> cells = cellsOf(table, room.takeTop(kOrderRowHeight));
  if (!cells[0].overlaps(canvas.clipRect())) return;
  canvas.text(cells[0].inset(4, 0), row.printed ? "prints" : row.label,
              {row.printed ? Face::Plain : Face::Code, kDetailText, theme.soft}, kShrunkText);

  const auto paint = [&](Rect rect, const std::string& value, Colour tint) {
    canvas.fill(rect, mix(theme.well, tint, 0.3F), kRowRadius);
    canvas.text(rect.inset(4, 0), value, {Face::Code, kBodyText, theme.text, Align::Centre}, kShrunkText);
    canvas.tooltipOver(rect, [&] { return value; });
  };

  if (row.expected.empty()) {
    // With nothing to go by, no value is marked as the right one: equal values just share a colour.
    std::vector<std::string_view> distinct;
    for (size_t i = 0; i < row.values.size(); ++i) {
      const size_t rank = std::ranges::find(distinct, row.values[i]) - distinct.begin();
      if (rank == distinct.size()) distinct.emplace_back(row.values[i]);
      paint(cells[i + 1], row.values[i], theme.ofBlock(static_cast<uint32_t>(rank)));
    }
    return;
  }

  for (size_t i = 0; i < row.values.size(); ++i) {
    const bool right = row.values[i] == row.expected || table.columns[i].right.value_or(false);
    paint(cells[i + 1], row.values[i], right ? theme.good : theme.bad);
  }
  paint(cells.back(), row.expected, theme.good);
}

/// Runs the code again on the CPU with its threads in other orders, and compares the results.
class OrdersView final : public View {
 public:
  OrdersView(const Target& target, RunControl& runs, Explorer& explorer, const GuideLink& guide)
      : View({.kind = ViewKind::Orders, .title = "Orders", .hint = kOrdersHelp}),
        target_(target),
        runs_(runs),
        explorer_(explorer),
        guide_(guide) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  /// A race's card or the O key leads here, so the view has a tab only while it is shown.
  [[nodiscard]] bool isOffered(const Walk& walk) const override { return View::isOffered(walk) && isShown(walk); }

  void takeKeys(const Input& input, Walk& walk) const override {
    if (input.pressed(Key::O) && !guide_.asking() && !target_.isRecording()) walk.view = traits.kind;
  }

  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& /*walk*/) const override {
    if (target_.isRecording()) fail("--view orders runs the code again, which a recording cannot");
  }

 private:
  const Target& target_;
  RunControl& runs_;
  Explorer& explorer_;
  const GuideLink& guide_;
};

void OrdersView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;

  const OrderTable* table = target_.isRecording() ? nullptr : explorer_.orders();
  body.takeTop(kItemGap);
  if (table == nullptr) {
    if (!explorer_.ordersError().empty()) {
      return canvas.paragraph(body, explorer_.ordersError(), {Face::Plain, kDetailText, theme.bad});
    }
    return canvas.notice(body, target_.isRecording()
                                   ? "A recording cannot be run again. Open its source to try other orders."
                                   : "Running it on the CPU in other orders…");
  }

  const bool races = frame.walk.recording()->has(FindingKind::Race);
  canvas.paragraph(body, verdictOn(*table, races), {Face::Bold, kLeadText, races ? theme.warning : theme.text},
                   kTightGap);
  canvas.paragraph(body, explanationOf(*table, races), {Face::Plain, kSecondaryText, theme.soft}, kSectionGap);

  Rect foot = body.takeBottom(30, kControlGap).moved({0, -4});
  if (target_.request.schedule && canvas.button(foot.takeRight(190, kItemGap), "Back to the usual order")) {
    runs_.showOrder(std::nullopt);
  }
  if (table->differing > table->rows.size()) {
    canvas.text(foot,
                fmt::format("The first {} of {} that differ.", table->rows.size(), counted(table->differing, "value")),
                {Face::Plain, kNoteText, theme.faint});
  }

  canvas.scrolling(body.inset(-14, 0), "orders", [&](Rect& rest) {
    if (const OrderTable::Column* clicked = drawOrderHeads(frame, *table, rest)) runs_.showOrder(clicked->schedule);
    for (const OrderTable::Row& row : table->rows) drawOrderRow(canvas, *table, row, rest);
  });
}

}  // namespace

std::unique_ptr<View> makeOrdersView(const ViewParts& parts) {
  return std::make_unique<OrdersView>(parts.target, parts.runs, parts.explorer, parts.guide);
}

}  // namespace warpwalk::ui
