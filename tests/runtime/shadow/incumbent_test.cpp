#include "runtime/shadow/incumbent.hpp"

#include <doctest/doctest.h>

#include "runtime/shadow/sightings.hpp"

namespace troupe::shadow {

TEST_CASE("shadow: victims are read from the other scheduler's event log, each once") {
  PreemptionReader reader;
  CHECK(reader.next_route() == "events/batch?count=1");
  CHECK(reader
            .take(R"({"InstanceUUID": "a", "LowestID": 0, "HighestID": 9,
                      "EventRecords": [{"objectID": "old", "message": "Preempted by x"}]})")
            .empty());
  CHECK(reader.next_route() == "events/batch?start=10");

  SUBCASE("new events") {
    const auto found = reader.take(R"({"InstanceUUID": "a", "LowestID": 0, "HighestID": 20, "EventRecords": [
        {"objectID": "n1"}, {"objectID": "uid", "message": "Preempted by x from application y in root.a"}]})");
    REQUIRE(found.size() == 1);
    CHECK(found[0].victim == "uid");
    CHECK(found[0].message == "Preempted by x from application y in root.a");
    CHECK(reader.next_route() == "events/batch?start=12");
  }
  SUBCASE("no new event") {
    reader.take(R"({"InstanceUUID": "a", "LowestID": 0, "HighestID": 9, "EventRecords": null})");
    CHECK(reader.next_route() == "events/batch?start=10");
  }
  SUBCASE("the log has overtaken the reader") {
    reader.take(R"({"InstanceUUID": "a", "LowestID": 50, "HighestID": 90, "EventRecords": null})");
    CHECK(reader.next_route() == "events/batch?start=50");
  }
  SUBCASE("the scheduler has restarted") {
    reader.take(R"({"InstanceUUID": "b", "LowestID": 0, "HighestID": 3, "EventRecords": null})");
    CHECK(reader.next_route() == "events/batch?start=0");
  }
}

TEST_CASE("shadow: a scheduler that answers gets the time that YuniKorn needs to start a gang") {
  using namespace std::chrono_literals;
  Look look{.incumbent = Incumbent()};
  look.outcome.started.push_back({.subject = {.key = "uid", .pod = "ns/pod", .queue = "root.a"}, .node = "n1"});
  Differences differences;
  for (const Duration after : {0s, 7s}) differences.take(sightings_in(look), Time() + after);
  CHECK(differences.list().empty());
  differences.take(sightings_in(look), Time() + 10s);
  CHECK(differences.list().size() == 1);
}

}  // namespace troupe::shadow
