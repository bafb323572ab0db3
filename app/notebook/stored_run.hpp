#pragma once

#include <filesystem>

#include "protocol/outcome.hpp"
#include "protocol/window_job.hpp"
#include "protocol/worker_protocol.hpp"

namespace warpwalk::notebook {

/// What a cell has run, kept in the cell's folder. The picture and the viewer show this very run, and do not repeat it.
class StoredRun {
 public:
  explicit StoredRun(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Keeps the outcome of a request, as the replies that a worker would have given to a page.
  void keep(const protocol::Request& request, bool isProgram, const protocol::Outcome& outcome) const;
  void keepPlaces(const protocol::WindowJob& start, uint32_t pictureStep) const;

  /// Where the viewer opens.
  [[nodiscard]] protocol::WindowJob start() const;
  /// What the picture shows.
  [[nodiscard]] protocol::WindowJob pictured() const;
  [[nodiscard]] bool isProgram() const;
  /// Whether a job asks for this run.
  [[nodiscard]] bool answers(const protocol::Message& job) const;
  [[nodiscard]] std::vector<protocol::Message> replies() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace warpwalk::notebook
