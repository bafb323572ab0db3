#pragma once

// The type scale, the gaps and the corner radii of the whole window, in layout units.
namespace warpwalk::ui {

inline constexpr float kLargestCellText = 26;  ///< The value in a large cell.
inline constexpr float kHeadlineText = 25;     ///< The verdict that a whole view is about.
inline constexpr float kLargestTileText = 24;  ///< The name on a thread's large tile.
inline constexpr float kTitleText = 23;        ///< Titles of the window and of dialogs, and the step's sentence.
inline constexpr float kFigureText = 22;       ///< A launch or a value that must catch the eye.
inline constexpr float kLeadText = 21;         ///< The sentence that opens a view, and names of arrays.
inline constexpr float kSubtitleText = 20;     ///< The title of a panel, or of a part of a view.
inline constexpr float kBodyText = 19;         ///< Lessons, buttons and menus.
inline constexpr float kDetailText = 18;       ///< Rows of tables and lists, and messages.
inline constexpr float kSecondaryText = 17;    ///< Explanations, tooltips and the labels of rows.
inline constexpr float kNoteText = 16;         ///< Remarks beside or below the main text.
inline constexpr float kCaptionText = 15;      ///< Legends and footnotes.
inline constexpr float kLabelText = 14;        ///< Headings in capitals, axes and indices.
inline constexpr float kIndexText = 13;        ///< Numbers of lanes, and the small lines within a cell.

// Text shrinks to these sizes when it would not fit otherwise.
inline constexpr float kShrunkText = 12;    ///< The limit for words.
inline constexpr float kShrunkDigits = 11;  ///< The limit for numbers and short names.
inline constexpr float kCrampedText = 10;   ///< The limit in the rows of a dense diagram.
inline constexpr float kMarginDigits = 9;   ///< The limit for a count in a narrow margin.

/// The height of a line of text, as a multiple of its size.
inline constexpr float kLineSpacing = 1.3F;

inline constexpr float kLineGap = 2;      ///< Between lines that are read as one.
inline constexpr float kTightGap = 4;     ///< Between a heading and its contents, or a pair of buttons.
inline constexpr float kControlGap = 6;   ///< Between neighbouring controls or rows.
inline constexpr float kItemGap = 8;      ///< Between paragraphs, or a label and its value.
inline constexpr float kGroupGap = 10;    ///< Between groups within a panel.
inline constexpr float kSectionGap = 12;  ///< Between panels, and between their sections.

inline constexpr float kSliverRadius = 2;  ///< Thin bars and marks.
inline constexpr float kChipRadius = 3;    ///< Swatches, chips and the bars of plots.
inline constexpr float kRowRadius = 4;     ///< Highlighted rows, and cells of tables.
inline constexpr float kFieldRadius = 5;   ///< Text fields and cards.
inline constexpr float kButtonRadius = 6;  ///< Buttons and tooltips.
inline constexpr float kPanelRadius = 7;   ///< Panels, menus and dialogs.

/// A scrolling region gives up this much of its right edge while its contents are too tall.
inline constexpr float kScrollbarWidth = 10;

}  // namespace warpwalk::ui
