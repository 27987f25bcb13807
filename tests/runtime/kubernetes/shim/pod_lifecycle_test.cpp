#include "runtime/kubernetes/shim/pod_lifecycle.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <tuple>

#include <doctest/doctest.h>

namespace troupe::kube {
namespace {

PodLifecycle life_after(std::initializer_list<BindEvent> events) {
  PodLifecycle life;
  for (const BindEvent event : events) REQUIRE(life.apply(event, "n1"));
  return life;
}

auto snapshot_of(const PodLifecycle& life) {
  return std::tuple(life.bind_state(), life.core_state(), life.end_state(), life.target(), life.bind_serial());
}

// Tries every event in every state that a new pod can reach, and returns a pod in each of those states.
template <class State, class Event, std::size_t Rows>
std::map<State, PodLifecycle> explore_table(const std::array<PodTransition<State, Event>, Rows>& rows,
                                            State (PodLifecycle::*state_of)() const) {
  std::map<State, PodLifecycle> reached{{(PodLifecycle().*state_of)(), {}}};
  for (std::size_t known = 0; known != reached.size();) {
    known = reached.size();
    for (const auto& [state, before] : std::map(reached)) {
      for (const auto& tried : rows) {
        const auto applies = [&, from = state](const auto& row) {
          return row.from == from && row.event == tried.event;
        };
        PodLifecycle life = before;
        const bool moved = life.apply(tried.event);
        REQUIRE(std::ranges::count_if(rows, applies) == (moved ? 1 : 0));
        if (!moved) CHECK((snapshot_of(life) == snapshot_of(before)));
        reached.emplace((life.*state_of)(), life);
      }
    }
  }
  for (const auto& row : rows) CHECK(reached.contains(row.from));
  return reached;
}

TEST_CASE("pod lifecycle: every state is reachable, no rows compete, and an event without a row changes nothing") {
  CHECK(explore_table(bind_transitions, &PodLifecycle::bind_state).size() == 10);
  CHECK(explore_table(core_transitions, &PodLifecycle::core_state).size() == 5);
  CHECK(explore_table(end_transitions, &PodLifecycle::end_state).size() == 5);
}

TEST_CASE("pod lifecycle: a bind can be cancelled until the API server may have applied it") {
  using enum BindEvent;
  CHECK(life_after({Placed, Cancelled}).target().empty());
  CHECK(life_after({Placed, ClaimsReady, Cancelled}).target().empty());
  CHECK(life_after({Placed, ClaimsReady, Sent, TurnedAway, Cancelled}).bind_state() == BindState::Waiting);

  PodLifecycle life = life_after({Placed, ClaimsReady, Sent});
  CHECK_FALSE(life.apply(Cancelled));
  CHECK(life.target() == "n1");
  CHECK(life.apply(Confirmed, "n2"));
  for (const auto& row : bind_transitions) CHECK_FALSE(life.apply(row.event, "n3"));
  CHECK(life.bind_state() == BindState::Bound);
  CHECK(life.target() == "n2");
}

TEST_CASE("pod lifecycle: the serial tells one bind from the next, and lasts through its retries") {
  using enum BindEvent;
  const std::uint32_t first = life_after({Placed}).bind_serial();
  CHECK(life_after({Placed, ClaimsReady, Sent, TurnedAway, Sent, Sent}).bind_serial() == first);
  CHECK(life_after({Placed, Failed}).bind_serial() != first);
  CHECK(life_after({Placed, Cancelled}).bind_serial() != first);
  CHECK(life_after({Placed, Cancelled, Placed}).bind_serial() != first);
}

TEST_CASE("pod lifecycle: a pod is placed again only when both its back-off and its rejection are over") {
  using enum BindEvent;
  for (const auto& [first, second] : {std::pair(Retried, BackOffOver), std::pair(BackOffOver, Retried)}) {
    PodLifecycle life = life_after({Placed, Failed, ApplicationRejected, first});
    CHECK(life.rejected() == (first == BackOffOver));
    CHECK(life.backing_off() == (first == Retried));
    CHECK_FALSE(life.apply(Placed, "n2"));
    CHECK(life.apply(second));
    CHECK(life.apply(Placed, "n2"));
  }
}

TEST_CASE("pod lifecycle: whatever the core has must be released before it is added again") {
  for (auto [state, life] : explore_table(core_transitions, &PodLifecycle::core_state)) {
    if (state == CoreState::Absent) continue;
    CHECK_FALSE(life.apply(CoreEvent::Added));
    life.apply(CoreEvent::Invalidated);
    CHECK_FALSE(life.apply(CoreEvent::ReleaseRequested));
    CHECK_FALSE(life.in_core());
    CHECK(life.apply(CoreEvent::Released));
    CHECK(life.apply(CoreEvent::Added));
  }
}

TEST_CASE("pod lifecycle: the shim ends a pod at most once, and a pod that is gone stays gone") {
  for (const EndEvent first : {EndEvent::Delete, EndEvent::Fail}) {
    for (const EndEvent second : {EndEvent::Delete, EndEvent::Fail}) {
      PodLifecycle life;
      CHECK(life.apply(first));
      CHECK_FALSE(life.apply(second));
      CHECK(life.apply(EndEvent::Disappeared));
      CHECK_FALSE(life.apply(second));
      CHECK(life.gone());
    }
  }
}

}  // namespace
}  // namespace troupe::kube
