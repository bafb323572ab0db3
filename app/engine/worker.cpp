#include "engine/worker.hpp"

#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <thread>

#include "engine/engine.hpp"
#include "engine/worker_protocol.hpp"
#include "trace/recording_file.hpp"

namespace warpwalk::engine {

void serveRequests() {
  // However the window ends, its end of the pipe closes, and that must also stop a run in progress.
  std::thread([] {
    pollfd input{STDIN_FILENO, 0, 0};
    while (poll(&input, 1, -1) <= 0) {
    }
    _exit(0);
  }).detach();

  Engine engine;
  for (std::string line; !engine.needsRestart() && std::getline(std::cin, line);) {
    ReplyHeader header;
    std::string reply;
    try {
      reply = encodeRecording(engine.run(requestFromJson(line), Engine::Keep::Events));
      const std::string launchFile =
          engine.launchFile().source.empty() ? "" : lesson::launchFileText(engine.launchFile());
      header.launchFileBytes = launchFile.size();
      reply += launchFile;
    } catch (const std::exception& error) {
      reply = error.what();
      header.failed = 1;
    }
    header.bytes = reply.size();
    header.last = engine.needsRestart() ? 1 : 0;
    std::fwrite(&header, sizeof(header), 1, stdout);
    std::fwrite(reply.data(), 1, reply.size(), stdout);
    std::fflush(stdout);
  }
}

}  // namespace warpwalk::engine
