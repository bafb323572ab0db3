#pragma once

#include "protocol/window_job.hpp"
#include "web/server/http.hpp"

namespace warpwalk::cli {

enum class Command : uint8_t {
  Window,  ///< No command was named.
  Lessons,
  Exercises,
  Check,
  Explain,
  Record,
  Render,
  Estimate,
  Sweep,
  Handout,
  Site,
  Serve,
  Doctor,
  Worker,            ///< The process behind a protocol::WorkerBackend. --help does not list it.
  ConfinedCompiler,  ///< The process behind a web::ConfinedCompiler. Nor does it list this.

  // For python/warpwalk. They are not listed either.
  Cell,       ///< Runs a notebook's cell.
  CellView,   ///< Prepares to show a cell that has run.
  CellRelay,  ///< Does the work of a notebook's viewers.
};

/// What the command line asks for.
struct Invocation {
  Command command = Command::Window;
  protocol::WindowJob job;                        ///< What to run, and which part of the run to show.
  std::string exercise;                           ///< The id from --exercise, or empty.
  std::map<std::string, std::string> timedSizes;  ///< From --time-at.
  std::map<std::string, std::string> saves;       ///< From --save: the file for each buffer.
  std::vector<std::string> playlists;             ///< For a site or a class.
  std::filesystem::path cellFolder;               ///< Where a notebook's cell keeps its files.
  uint32_t pictureStep = kNone;                   ///< The step of a cell's picture.
  bool choosesPicture = false;                    ///< Whether an option of a cell says what to show.
  web::Endpoint endpoint;
  bool servesClass = false;
  bool json = false;
  bool csv = false;
  bool strict = false;  ///< A warning counts as an error.

  /// Whether the command opens the window, on the desktop, in a browser or in a notebook.
  [[nodiscard]] bool opensWindow() const {
    return command == Command::Window || command == Command::Serve || command == Command::Cell;
  }
};

/// Fills in `invocation`. Returns an exit status if there is nothing left to do, as after --help or an unknown option.
/// Throws an Error for options that make no sense together. `invocation.json` then says how to report it.
std::optional<int> parseCommandLine(int argc, char** argv, Invocation& invocation);

}  // namespace warpwalk::cli
