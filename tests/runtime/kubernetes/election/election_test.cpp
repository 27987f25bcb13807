#include "runtime/kubernetes/election/election.hpp"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// Replicas with the default timing, and the API server's rules for their Lease.
struct Poll {
  Answer serve(const Call& call) {
    if (call.method == Method::Get) return stored.is_null() ? Answer{404} : Answer{200, stored.dump()};
    ++puts;
    nlohmann::json sent = nlohmann::json::parse(call.body);
    const bool current = stored.is_null()
                             ? call.method == Method::Post
                             : sent["metadata"]["resourceVersion"] == stored["metadata"]["resourceVersion"];
    if (!current) return {409};
    store(std::move(sent));
    return {200, stored.dump()};
  }
  void store(nlohmann::json lease) {
    stored = std::move(lease);
    stored["metadata"]["resourceVersion"] = std::to_string(++versions);
  }
  Call call_of(Election& replica) const { return replica.step(now, Time()).value_or(Call{.path = "none"}); }
  void settle(Election& replica) {
    while (const auto call = replica.step(now, Time())) replica.take(serve(*call), now);
  }
  // Each is woken only when it has asked to be.
  void run(Duration length, std::initializer_list<Election*> replicas) {
    for (const auto end = now + length; now < end;) {
      now += 100ms;
      for (Election* replica : replicas)
        if (replica->next_step() <= now) settle(*replica);
    }
  }
  void show(Election& replica) {
    replica.take_watch_event(read_lease(stored.dump()), now);
    settle(replica);
  }
  bool may_write(Election replica) const {
    Call call;
    return replica.begin_write(call, now);
  }
  // `a` leads, and has just renewed.
  void elect() {
    settle(a);
    settle(b);
  }

  Election::Instant now;
  nlohmann::json stored;
  int versions = 0;
  int puts = 0;
  Election a{{}, "space", "a"};
  Election b{{}, "space", "b"};
};

TEST_CASE_FIXTURE(Poll, "of two that claim a Lease at once one leads, and the other writes no more") {
  for (Election* replica : {&a, &b}) replica->take(serve(call_of(*replica)), now);
  elect();
  CHECK(stored["spec"].dump() == R"({"acquireTime":"1970-01-01T00:00:00.000000Z","holderIdentity":"a",)"
                                 R"("leaseDurationSeconds":15,"leaseTransitions":0,)"
                                 R"("renewTime":"1970-01-01T00:00:00.000000Z"})");
  run(60s, {&a, &b});
  CHECK(puts == 2 + 30);
  CHECK(may_write(a));
  CHECK_FALSE(may_write(b));
  CHECK(b.holder() == "a");
}

TEST_CASE_FIXTURE(Poll, "a standby waits for the holder's duration from the last change that it saw") {
  elect();
  run(1s, {&b});
  Duration wait = 15s;
  SUBCASE("a renewal") { store(stored); }
  SUBCASE("a deletion") { stored = nullptr; }
  SUBCASE("other terms") {
    stored["spec"]["leaseDurationSeconds"] = 40;
    store(stored);
    wait = 40s;
  }
  SUBCASE("no terms") { store({{"spec", {{"holderIdentity", "c"}}}}); }
  show(b);
  run(wait - 100ms, {&b});
  CHECK(puts == 1);
  run(100ms, {&b});
  CHECK(b.role() == Election::Role::Leader);
}

TEST_CASE_FIXTURE(Poll, "a standby that was frozen reads before it claims, and heeds its watch in between") {
  elect();
  SUBCASE("the leader went on") { run(60s, {&a}); }
  SUBCASE("the Lease was taken after the read") {
    now += 60s;
    b.take(serve(call_of(b)), now);
    store(stored);
    b.take_watch_event(read_lease(stored.dump()), now);
  }
  puts = 0;
  settle(b);
  CHECK(puts == 0);
}

TEST_CASE_FIXTURE(Poll, "writes end at the renew deadline, counted from when the renewal was sent") {
  elect();
  now += 2s;
  const Answer slow = serve(call_of(a));
  now += 4s;
  a.take(slow, now);
  Call write{.path = "/x"};
  REQUIRE(a.begin_write(write, now));
  CHECK(write.not_after == now + 6s);
  CHECK(write.path == "/x?timeout=6000ms");

  const Answer too_late = serve(call_of(a));
  CHECK(a.next_step() == write.not_after);
  now = write.not_after;
  CHECK_FALSE(may_write(a));
  a.take(too_late, now);
  CHECK(a.role() == Election::Role::Deposed);
  CHECK(call_of(a).path == "none");
}

TEST_CASE_FIXTURE(Poll, "a leader stays one through what is no loss of the Lease") {
  store({{"spec", {{"holderIdentity", ""}, {"leaseTransitions", 4}}}});
  const std::optional<Lease> old = read_lease(stored.dump());
  elect();
  CHECK(stored["spec"]["leaseTransitions"] == 5);
  now += 2s;
  SUBCASE("a lost answer") {
    serve(call_of(a));
    CHECK(a.take({.failure = "reset"}, now) == "cannot update the Lease space/troupe: reset");
  }
  SUBCASE("an old event") { a.take_watch_event(old, now); }
  SUBCASE("an edit") { store(stored); }
  SUBCASE("a deletion") { stored = nullptr; }
  run(30s, {&a, &b});
  CHECK(may_write(a));
  CHECK(stored["spec"]["holderIdentity"] == "a");
}

TEST_CASE_FIXTURE(Poll, "a leader stops as soon as it learns of another") {
  elect();
  store({{"spec", {{"holderIdentity", "c"}}}});
  show(a);
  CHECK(a.why_deposed() == "it has passed to c");
  CHECK_FALSE(may_write(a));
}

TEST_CASE_FIXTURE(Poll, "a leader that resigns frees the Lease once its writes can no longer take effect") {
  elect();
  Call write;
  REQUIRE(a.begin_write(write, now));
  a.resign();
  CHECK_FALSE(may_write(a));
  run(3s, {&a, &b});
  CHECK(stored["spec"]["holderIdentity"] == "a");
  SUBCASE("answered") { a.end_write(write.not_after, {201}); }
  SUBCASE("answered, and the Lease was edited") {
    a.end_write(write.not_after, {409});
    store(stored);
  }
  SUBCASE("unanswered") {
    a.end_write(write.not_after, {.failure = "reset"});
    run(12s - 100ms, {&a, &b});
    CHECK(a.role() == Election::Role::Leader);
    now += 100ms;
  }
  settle(a);
  CHECK(a.role() == Election::Role::Retired);
  show(b);
  CHECK(may_write(b));
}

TEST_CASE_FIXTURE(Poll, "resigning undoes a claim under way, and does not wait for a server that fails") {
  a.take(serve(call_of(a)), now);
  const Call claim = call_of(a);
  a.resign();
  settle(a);
  a.take(serve(claim), now);
  SUBCASE("it answers") {
    settle(a);
    CHECK(stored["spec"]["holderIdentity"] == "");
  }
  SUBCASE("it fails") {
    call_of(a);
    a.take({500}, now);
  }
  CHECK(a.role() == Election::Role::Retired);
}

TEST_CASE_FIXTURE(Poll, "failures are paced, and reported once") {
  for (const Answer& answer : {Answer{403}, Answer{200, "[]"}, Answer{200, R"({"spec":1})"}}) {
    Election replica({}, "space", "c");
    for (const bool first : {true, false}) {
      CHECK(call_of(replica).method == Method::Get);
      CHECK(replica.take(answer, now).starts_with("cannot get the Lease space/troupe: ") == first);
      now += 2s;
      CHECK(replica.next_step() == now);
    }
  }
  for (const Duration pause : {0s, 2s}) {
    a.take(serve(call_of(a)), now);
    CHECK(call_of(a).method == Method::Post);
    a.take({409}, now);
    CHECK(a.next_step() == now + pause);
  }
}

TEST_CASE("the election's flags are checked") {
  CHECK_NOTHROW(require_valid({.lease_name = "a-1.b"}));
  CHECK_THROWS_AS(require_valid({.lease_name = "A/b"}), std::invalid_argument);
  CHECK_THROWS_WITH(require_valid({.retry_period = 10s}),
                    "--retry-period (10s) must be shorter than --renew-deadline (10s)");
  CHECK_THROWS_WITH(require_valid({.lease_duration = 5s}),
                    "--renew-deadline (10s) must be shorter than --lease-duration (5s)");
  CHECK_THROWS_AS(require_valid({.lease_duration = 24h}), std::invalid_argument);
}

}  // namespace
}  // namespace troupe::kube
