#include "trace/events.hpp"

#include <algorithm>

namespace warpwalk {

uint64_t* EventLog::add(Event event) {
  event.firstWord = size32(words);
  events.push_back(event);
  words.resize(words.size() + event.wordCount());
  return words.data() + event.firstWord;
}

void EventLog::addCopy(const EventLog& from, const Event& event) {
  std::copy_n(from.wordsOf(event), event.wordCount(), add(event));
}

void EventLog::clear() {
  events.clear();
  words.clear();
}

void EventFan::consume(const EventLog& batch) {
  for (EventSink* sink : sinks_) sink->consume(batch);
}

}  // namespace warpwalk
