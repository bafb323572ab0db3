#include "protocol/pipes.hpp"

namespace warpwalk::protocol {

void writeTo(reproc::process& child, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const auto [count, error] = child.write(reinterpret_cast<const uint8_t*>(&bytes[done]), bytes.size() - done);
    if (error && error != std::errc::interrupted) return;
    done += error ? 0 : count;
  }
}

PipeRead readFrom(reproc::process& child, void* into, size_t bytes, const std::function<bool()>& giveUp) {
  constexpr reproc::milliseconds kBetweenChecks(20);
  for (size_t done = 0; done < bytes;) {
    const auto [events, pollError] = child.poll(reproc::event::out, kBetweenChecks);
    if (events == 0 && (!pollError || pollError == std::errc::interrupted)) {
      if (giveUp()) return PipeRead::GaveUp;
      continue;
    }

    const auto [count, error] = child.read(reproc::stream::out, static_cast<uint8_t*>(into) + done, bytes - done);
    if (error) return PipeRead::ChildDied;
    done += count;
  }
  return PipeRead::Done;
}

bool isAlive(reproc::process& child) { return child.poll(reproc::event::exit, reproc::milliseconds(0)).first == 0; }

}  // namespace warpwalk::protocol
