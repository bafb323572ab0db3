#pragma once

#include <map>
#include <optional>
#include <string>

#include "lesson/ready_values.hpp"
#include "protocol/window_job.hpp"

namespace warpwalk::web {

/// Where a page comes from, which decides where its code is compiled and run. script/module.ts has the same names.
enum class Hosting : uint8_t {
  File,      ///< `render`: it plays recordings.
  Site,      ///< `site`: kernels run in the browser, from PTX that was compiled ahead.
  Class,     ///< `serve --class`: kernels run in the browser, and the server compiles them.
  Personal,  ///< `serve`: the server does everything, and has the files.
  Notebook,  ///< A cell's output: the notebook's kernel runs everything, and the page has the cell's files.
};

/// Whether a page's jobs are done by the user's own warpwalk, with its compiler and its GPU.
inline bool runsNatively(Hosting hosting) { return hosting == Hosting::Personal || hosting == Hosting::Notebook; }

/// Contents by their names or paths.
using Files = std::map<std::string, std::string>;

// Where things are in a page's own file system.
inline constexpr const char* kPageDataFolder = "/warpwalk";
inline constexpr const char* kPageWorkFolder = "/work";

/// All that a page starts with, besides the viewer.
struct Bundle {
  Hosting hosting = Hosting::Site;
  Files files;  ///< For the page's file system. A relative path is in `folder`.
  std::string folder = kPageWorkFolder;
  std::string dropFolder = kPageWorkFolder;  ///< Where the files go that the user drops on the page.
  std::map<std::string, std::string> environment;
  lesson::ReadyValues readyValues;
  std::optional<protocol::WindowJob> start;  ///< Where the page opens if its address does not say.
  bool startsWithProgram =
      false;  ///< Whether `start` is a whole program. A notebook's page cannot wait for the answer.
};

// A pack is compressed CBOR. Reading throws an Error if it is damaged.

std::string packOf(const Bundle& bundle);
Bundle bundleIn(std::string_view pack);
std::string packOf(const Files& files);
Files filesIn(std::string_view pack);

/// Returns 32 hexadecimal digits that stand for these bytes.
std::string digestOf(std::string_view bytes);

}  // namespace warpwalk::web
