#include <absl/strings/str_split.h>
#include <doctest/doctest.h>

#include "runtime/records/event_log.hpp"
#include "tests/support/case_player.hpp"

namespace troupe {
namespace {

using Ids = std::vector<std::uint64_t>;

// One event for each letter, of the node with that name.
void add_node_events(EventLog& log, std::string_view nodes) {
  std::vector<EventBatch> event_batches(1);
  for (const char& node : nodes) event_batches[0].add({.kind = EventRecord::Kind::NodeRemoved, .place = {&node, 1}});
  log.append("default", std::move(event_batches));
}

Ids event_ids(const EventPage& page) {
  Ids ids;
  for (const Event& event : page.events) ids.push_back(event.id);
  return ids;
}

struct Streaming {
  explicit Streaming(const std::string& settings = "") { play("register " + settings + "\nnode n1 memory:4"); }

  void play(const std::string& steps) { REQUIRE(player.play(steps) == ""); }
  HttpResponse open(const std::string& query = "") const { return scheduler.get("/ws/v1/events/stream" + query); }
  std::vector<std::string> lines_of(const HttpResponse& response) {
    std::string text;
    goes_on = response.stream(text);
    return absl::StrSplit(text, '\n', absl::SkipEmpty());
  }

  VirtualScheduler scheduler;
  CasePlayer player{scheduler};
  bool goes_on = true;
};

bool mentions(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("every kind of occurrence has events, and each of them a sentence") {
  EventBatch event_batch;
  event_batch.subject = std::make_shared<const EventSubject>(EventSubject{"job", "root.a", "ann", "staff"});
  for (std::size_t number = 0; number < EventRecord::kinds; ++number) {
    const auto kind = static_cast<EventRecord::Kind>(number);
    const bool is_for_the_history = kind >= EventRecord::Kind::Waits && kind <= EventRecord::Kind::EvictedFor;
    CHECK_MESSAGE(forms_of(kind).empty() == is_for_the_history, number);
    for (const EventForm& form : forms_of(kind)) {
      const Event event{.form = &form, .event_batch = &event_batch, .event_record = {kind, "key", "place", "note"}};
      CHECK_FALSE(event.object().empty());
      CHECK(event.sentence().size() > 10);
    }
  }
}

TEST_CASE("a name is not read as a format, and a long message is cut between characters") {
  std::string name = "{app}";
  while (name.size() < 2000) name += "é";
  const EventBatch event_batch;
  const auto kind = EventRecord::Kind::Asked;
  const Event event{.form = forms_of(kind).data(), .event_batch = &event_batch, .event_record = {kind, name}};
  CHECK(event.message() == name.substr(0, 1023));
}

TEST_CASE("the log keeps the newest events with their IDs, across batches and resizes") {
  EventLog log;
  log.configure({.capacity = 6});
  for (const char* nodes : {"ab", "aba", "bab"}) add_node_events(log, nodes);
  CHECK(event_ids(log.oldest(log.range(), 9, {})) == Ids{2, 3, 4, 5, 6, 7});
  CHECK(event_ids(log.oldest({4, 8}, 2, {})) == Ids{4, 5});
  CHECK(event_ids(log.newest(log.range(), 4, {})) == Ids{4, 5, 6, 7});
  CHECK(event_ids(log.newest(log.range(), 9, {.object = "a"})) == Ids{2, 4, 6});
  CHECK(log.oldest(log.range(), 2, {.object = "b"}).next == 6);
  log.configure({.capacity = 2});
  log.configure({.enabled = false});
  add_node_events(log, "c");
  log.configure({});
  add_node_events(log, "d");
  CHECK(event_ids(log.newest(log.range(), 9, {})) == Ids{6, 7, 8});
  CHECK(log.oldest({0, 9}, 9, {}).overtaken);
}

TEST_CASE("an event setting that cannot be read, or a size of 0, means the default") {
  const EventSettings settings = event_settings_of({{"event.trackingEnabled", "perhaps"},
                                                    {"event.ringBufferCapacity", "0"},
                                                    {"event.RESTResponseSize", "7"},
                                                    {"event.maxStreams", "-1"},
                                                    {"event.maxStreamsPerHost", "0"}});
  CHECK(settings.enabled);
  CHECK(settings.capacity == 100'000);
  CHECK(settings.response_size == 7);
  CHECK(settings.streams == 100);
  CHECK(settings.streams_per_client == 0);
}

TEST_CASE("streams are limited in all and for each client") {
  EventLog log;
  log.configure({.streams = 2, .streams_per_client = 1});
  auto first = log.admit({"a"});
  CHECK_FALSE(log.admit({"a"}));
  const auto second = log.admit({"b"});
  CHECK(second);
  CHECK_FALSE(log.admit({"c"}));
  first.reset();
  CHECK(log.admit({"a"}));
}

TEST_CASE("a stream gives past events, then live ones, and can be resumed") {
  Streaming test("event.maxStreams=2");
  const HttpResponse stream = test.open("?count=1&type=node");
  auto lines = test.lines_of(stream);
  REQUIRE(lines.size() == 2);
  CHECK(mentions(lines[0], "InstanceUUID"));
  CHECK(lines[1].starts_with(R"({"id":2,"type":3,"objectID":"n1","message":"schedulable: true")"));
  test.play("drain n1\nsleep 1");
  lines = test.lines_of(stream);
  REQUIRE(lines.size() == 1);
  CHECK(mentions(lines[0], "schedulable: false"));
  CHECK(test.open("?start=99").status == 400);
  const HttpResponse resumed = test.open("?start=4");
  CHECK(test.lines_of(resumed).at(1) == lines[0]);
  CHECK(test.open().status == 503);
  test.play("get /troupe/v1/events/streams length=2");
}

// A stream that words events itself takes all that are new, and one that shares lines takes them as they were written.
TEST_CASE("streams without a filter share each event's line") {
  Streaming test;
  const HttpResponse first = test.open();
  const HttpResponse second = test.open();
  const HttpResponse filtered = test.open("?type=node");
  for (const HttpResponse* stream : {&first, &second, &filtered}) test.lines_of(*stream);
  std::vector<std::vector<std::string>> written;
  for (const char* nodes : {"ab", "c"}) {
    add_node_events(test.scheduler.core().events(), nodes);
    written.push_back(test.lines_of(first));
  }
  REQUIRE(written[0].size() == 2);
  for (const auto& lines : written) CHECK(test.lines_of(second) == lines);
  CHECK(test.lines_of(second).empty());
  CHECK(test.lines_of(filtered).size() == 3);
}

TEST_CASE("records in a row about one ask keep their own texts") {
  const std::vector<EventRecord> records{{.name = "key", .place = "n1", .pod = "ns/p"},
                                         {.name = "key", .note = "why", .pod = "ns/p"},
                                         {.name = "key", .place = "n2", .pod = "ns/p"},
                                         {.name = "keyn", .pod = "s/p"},
                                         {.name = "keyn"},
                                         {.place = "n3"},
                                         {.place = "n4"}};
  EventBatch batch;
  for (const EventRecord& record : records) batch.add(record);
  batch.compact();
  const auto texts_of = [](const EventRecord& record) {
    return std::array{record.name, record.place, record.note, record.pod};
  };
  std::size_t seen = 0;
  batch.visit([&](const EventRecord& record, const Shape& /*resource*/) {
    CHECK((texts_of(record) == texts_of(records.at(seen++))));
  });
  CHECK(seen == records.size());
}

TEST_CASE("a stream outlasts a small ring, but not its backlog") {
  Streaming test("event.ringBufferCapacity=1");
  CHECK(test.open("?start=0").status == 410);
  const HttpResponse stream = test.open();
  EventLog& log = test.scheduler.core().events();
  for (const char* nodes : {"ab", "c"}) add_node_events(log, nodes);
  CHECK(test.lines_of(stream).size() == 4);
  CHECK(test.goes_on);
  add_node_events(log, "d");
  add_node_events(log, std::string(EventLog::stream_backlog, 'e'));
  CHECK(mentions(test.lines_of(stream).at(0), R"("status_code":410)"));
  CHECK_FALSE(test.goes_on);
}

}  // namespace troupe
