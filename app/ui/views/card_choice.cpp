#include "ui/views/card_choice.hpp"

#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

void drawCardChoice(const Frame& frame, Explorer& explorer, Rect rect) {
  const Recording& recording = *frame.walk.recording();
  const std::string current = explorer.card();
  const auto labelOf = [](const std::string& name) { return name == kPresentCard ? "this GPU" : name; };
  const auto list = [&] {
    Menu menu;
    const auto add = [&](const std::string& name) {
      if (name == current) menu.current = menu.items.size();
      menu.items.push_back({.label = labelOf(name), .action = [&explorer, name] { explorer.options.card = name; }});
    };
    if (recording.device == DeviceKind::Gpu || current == kPresentCard) add(std::string(kPresentCard));
    for (const Card& card : knownCards()) add(card.name);
    return menu;
  };

  const bool known = current == kPresentCard || std::ranges::count(knownCards(), current, &Card::name) != 0;
  drawChoice(frame.canvas, rect, "card", "card: " + (known ? labelOf(current) : usualCard().name), list);
}

}  // namespace warpwalk::ui
