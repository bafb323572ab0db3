#pragma once

#include "protocol/message_backend.hpp"
#include "web/bundle.hpp"

namespace warpwalk::web {

/// The Backend of the window in a page. The script passes its jobs to Web Workers, to `warpwalk serve`, or to a
/// notebook's kernel.
class PageBackend final : public protocol::MessageBackend {
 public:
  explicit PageBackend(const Bundle& bundle)
      : hosting_(bundle.hosting), startedWithProgram_(bundle.startsWithProgram) {}

  std::optional<protocol::Outcome> run(const protocol::Request& request, const protocol::GiveUp& giveUp,
                                       Console* console) override;
  bool isWholeProgram(const protocol::Request& request) override;
  std::vector<protocol::Message> exchange(const protocol::Message& job, const protocol::GiveUp& giveUp,
                                          Console* console) override;

 private:
  Hosting hosting_;
  bool startedWithProgram_;
};

}  // namespace warpwalk::web
