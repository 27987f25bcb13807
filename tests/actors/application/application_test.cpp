#include "actors/application/application.hpp"

#include "tests/support/asks.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// A Running gang of one, with its placeholder on n1.
struct GangOfOne {
  GangOfOne() {
    placeholder->placeholder = true;
    placeholder->task_group = real->task_group = "workers";
    apply({to_application::Admit{}, to_application::Put{placeholder, node}});
  }

  ApplicationReport apply(std::vector<ApplicationEvent> events) {
    return application.apply({.now = now, .events = std::move(events)});
  }

  Time now{1000s};
  NodeRef node = named_node("n1");
  std::shared_ptr<Ask> placeholder = numbered_ask(1, "memory:4");
  std::shared_ptr<Ask> real = numbered_ask(2, "memory:3");
  Application application{ApplicationId{1},
                          std::make_shared<const ApplicationSpec>(
                              ApplicationSpec{.name = "job", .gang = amounts("memory:4"), .placeholder_timeout = 60s}),
                          "root.a",
                          {.completing_timeout = 30s},
                          now};
};

}  // namespace

TEST_CASE_FIXTURE(GangOfOne, "a replacement in flight is neither pending nor used, and is handed over on the node") {
  const ApplicationReport started = apply({to_application::Put{real}});
  CHECK(std::get<Released>(started.notices.at(0)).type == Termination::PlaceholderReplaced);
  CHECK(started.offer->resources.pending.empty());
  CHECK(started.offer->resources.allocated == amounts("memory:4"));

  const ApplicationReport done = apply({to_application::Release{"k1", Termination::PlaceholderReplaced}});
  CHECK(done.offer->resources.allocated == amounts("memory:3"));
  REQUIRE(done.node_changes.size() == 2);
  CHECK(std::get<to_node::Vacate>(done.node_changes[0].event).ask == placeholder->id);
  CHECK(std::get<to_node::Occupy>(done.node_changes[1].event).allocation.ask == real);
  CHECK(application.deadline() == never);
}

TEST_CASE_FIXTURE(GangOfOne, "a timer does nothing before its time") {
  CHECK(application.deadline() == now + 60s);
  now += 59s;
  CHECK(apply({to_application::RunTimers{}}).notices.empty());
  now += 1s;
  CHECK(std::get<Released>(apply({to_application::RunTimers{}}).notices.at(0)).type == Termination::Timeout);
}

TEST_CASE_FIXTURE(GangOfOne, "an ask that comes and goes within one round starts the completing timeout anew") {
  apply({to_application::Release{"k1"}});
  now += 20s;
  const ApplicationReport report = apply({to_application::Put{real}, to_application::Release{"k2"}});
  CHECK(report.offer->state == ApplicationState::Completing);
  CHECK_FALSE(report.awaits_planning);
  CHECK(application.deadline() == now + 30s);
}

}  // namespace troupe
