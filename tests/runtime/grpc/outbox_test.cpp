#include "runtime/grpc/outbox.hpp"

#include <future>
#include <thread>

#include <doctest/doctest.h>

#include "runtime/grpc/open_calls.hpp"

namespace troupe {
namespace {

Notices verdict_on(const std::string& node) { return {.items = {NodeVerdict{node}}}; }

std::string node_of(const Outbox::Batch& batch) { return std::get<NodeVerdict>(batch.notices.at(0)).node; }

bool at_once() { return true; }

}  // namespace

TEST_CASE("what a broken stream could not carry goes first on the next") {
  Outbox outbox;
  outbox.take(verdict_on("n1"));
  outbox.take(verdict_on("n2"));
  const Outbox::Stream broken = outbox.open(Topic::Nodes);
  outbox.put_back(Topic::Nodes, outbox.next(broken).value());
  outbox.close(broken, false);
  CHECK_FALSE(outbox.next(broken));
  const Outbox::Stream next = outbox.open(Topic::Nodes);
  CHECK(node_of(outbox.next(next).value()) == "n1");
  CHECK(node_of(outbox.next(next).value()) == "n2");
}

TEST_CASE("a stand-in for an idle writer") {
  Outbox outbox;
  const Outbox::Stream stream = outbox.open(Topic::Nodes);
  CHECK_FALSE(outbox.begin_standing_in(stream));
  auto writer = std::async(std::launch::async, [&] { return outbox.next(stream); });
  while (!outbox.begin_standing_in(stream)) std::this_thread::yield();
  outbox.take(verdict_on("n1"));
  CHECK(node_of(outbox.take_waiting(stream).at(0)) == "n1");

  SUBCASE("leaves it what came too late") {
    outbox.take(verdict_on("n2"));
    outbox.end_standing_in(stream, false);
    CHECK(node_of(writer.get().value()) == "n2");
  }
  SUBCASE("wakes it to finish a write") {
    outbox.end_standing_in(stream, true);
    CHECK_FALSE(outbox.begin_standing_in(stream));
    CHECK(writer.get().value().notices.empty());
  }
  SUBCASE("takes nothing that belongs to a newer stream") {
    const Outbox::Stream newer = outbox.open(Topic::Nodes);
    outbox.take(verdict_on("n2"));
    CHECK(outbox.take_waiting(stream).empty());
    outbox.end_standing_in(stream, false);
    CHECK(node_of(outbox.next(newer).value()) == "n2");
    outbox.close(stream, false);
    CHECK_FALSE(writer.get());
  }
  SUBCASE("does not begin while inputs are under way") {
    outbox.end_standing_in(stream, false);
    outbox.count_inputs(1);
    CHECK_FALSE(outbox.begin_standing_in(stream));
    outbox.close(stream, false);
    CHECK_FALSE(writer.get());
  }
}

TEST_CASE("a registration voids what is unsent") {
  Outbox outbox;
  const Outbox::Stream stream = outbox.open(Topic::Nodes);
  outbox.take(verdict_on("n1"));
  outbox.take(verdict_on("n2"));
  Outbox::Batch in_hand = outbox.next(stream).value();
  outbox.start_over();
  outbox.put_back(Topic::Nodes, std::move(in_hand));
  outbox.take(verdict_on("n3"));
  outbox.close(stream, true);
  CHECK(node_of(outbox.next(stream).value()) == "n3");
  CHECK_FALSE(outbox.next(stream));
}

TEST_CASE("a few large items stop the reading as many small ones do") {
  Outbox outbox({.bytes_under_way = 1000, .unsent_bytes = 1000});
  outbox.count_inputs(0, 1000);
  CHECK(outbox.await_room(at_once));
  outbox.count_inputs(2, 1000);
  outbox.take({.inputs_done = 1});
  CHECK_FALSE(outbox.await_room(at_once));
  outbox.take({.inputs_done = 1});
  CHECK(outbox.await_room(at_once));

  const auto tagged = std::make_shared<const Ask>(Ask{.tags = {{"note", std::string(1000, 'x')}}});
  outbox.take({.items = {Released{tagged}}});
  CHECK_FALSE(outbox.await_room(at_once));
  Outbox::Batch in_hand = outbox.next(outbox.open(Topic::Allocations)).value();
  CHECK(outbox.await_room(at_once));
  outbox.put_back(Topic::Allocations, std::move(in_hand));
  CHECK_FALSE(outbox.await_room(at_once));
  outbox.start_over();
  CHECK(outbox.await_room(at_once));
}

TEST_CASE("open calls are capped, and a place is free again when its call ends") {
  OpenCalls calls(2);
  std::string cancelled;
  const auto old = calls.admit("old", [&] { cancelled += "old"; });
  auto current = calls.admit("new", [&] { cancelled += "new"; });
  CHECK_FALSE(calls.admit("new", nullptr));
  calls.supersede_all_but("new");
  CHECK(cancelled == "old");
  CHECK(old->superseded.load());
  CHECK_FALSE(current->superseded.load());
  current.reset();
  CHECK(calls.admit("new", nullptr));
}

TEST_CASE("reading waits for the actors, and for a reader that has stalled") {
  Outbox outbox({.inputs_under_way = 10, .unsent_notices = 1});
  outbox.count_inputs(10);
  CHECK_FALSE(outbox.await_room(at_once));
  outbox.take({.inputs_done = 1});
  CHECK(outbox.await_room(at_once));
  outbox.take(verdict_on("n1"));
  CHECK_FALSE(outbox.await_room(at_once));
  outbox.next(outbox.open(Topic::Nodes));
  CHECK(outbox.await_room(at_once));
}

}  // namespace troupe
