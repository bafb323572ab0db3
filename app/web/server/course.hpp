#pragma once

#include "engine/engine.hpp"
#include "lesson/catalogue.hpp"
#include "web/bundle.hpp"

namespace warpwalk::web {

/// What a teacher publishes.
struct Course {
  Bundle bundle;
  Files onDemand;  ///< Recordings and pictures, each of which a page fetches only when it needs it.
  std::vector<protocol::Request> playlistsLessons;  ///< The runs of lessons that the playlists' stops ask for.
  std::vector<std::string> remarks;                 ///< Sentences for the teacher on what was left out.
};

/// Returns a bundle with the lessons that come with warpwalk, and without their pictures.
Bundle bundleOfOwnLessons(Hosting hosting);

/// Collects our lessons, those in the folders of --lessons, and these playlists. Of a teacher's folder, it takes only
/// the files that the lessons need. `engine` records the lessons that are programs, and the stops that are in no
/// lesson. Throws an Error for a lesson or a stop that has a mistake.
Course courseOf(Hosting hosting, const std::vector<std::string>& playlists, engine::Engine& engine);

/// Returns the lessons that `courseOf` collects.
std::vector<lesson::Lesson> publishedLessons();

}  // namespace warpwalk::web
