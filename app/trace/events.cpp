#include "trace/events.hpp"

namespace warpwalk {

void EventLog::clear() {
  events.clear();
  words.clear();
}

void EventFan::consume(const EventLog& batch) {
  for (EventSink* sink : sinks_) sink->consume(batch);
}

}  // namespace warpwalk
