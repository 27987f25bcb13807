#include "runtime/kubernetes/api/collection.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <simdjson.h>

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// Its name is the UID's first letter.
std::string object(const std::string& uid, int version) {
  return fmt::format(
      R"({{"x":["}}]\"\\",{{}}],"metadata":{{"name":"{}","namespace":"n","uid":"{}","resourceVersion":"{}"}}}})",
      uid.front(), uid, version);
}

std::string page(const std::string& items, int version, const std::string& next = "") {
  return fmt::format(R"({{"kind":"[List","items":[{}],"metadata":{{"resourceVersion":"{}","continue":"{}"}}}})", items,
                     version, next);
}

std::string event(const std::string& type, const std::string& object) {
  return fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, object);
}

std::string list_path() { return "/pods?limit=500"; }
std::string watch_path(int version) {
  return fmt::format("/pods?watch=true&allowWatchBookmarks=true&timeoutSeconds=60&resourceVersion={}", version);
}

struct Follower {
  // Plays one call, and gives what the handler heard.
  std::string play(const std::string& expected_path, std::string_view data, const Answer& answer = {200},
                   std::chrono::seconds length = 0s) {
    CHECK(collection.begin_call(now).path == expected_path);
    bool wanted = true;
    for (std::size_t at = 0; wanted && at < data.size(); at += piece)
      wanted = collection.receive(data.substr(at, piece));
    now += length;
    wait = collection.end_call(wanted ? answer : Answer(), now);
    now += wait;
    return std::exchange(heard, {});
  }

  void change(const simdjson::dom::element& changed) {
    const std::string_view uid = changed["metadata"]["uid"];
    if (uid == "throws") throw std::runtime_error("no good");
    heard += fmt::format("+{} ", uid);
  }

  std::size_t piece = 1 << 16;
  std::string heard;
  std::vector<std::string> troubles;
  Collection::Instant now;
  std::chrono::milliseconds wait{};
  Collection collection{
      "/pods",
      {[this](const auto& changed) { change(changed); },
       [this](auto& uid, auto& space, auto& name) { heard += fmt::format("-{}:{}/{} ", uid, space, name); },
       [this] { heard += "synced"; }, [this](const auto& text) { troubles.push_back(text); }},
      1};
};

TEST_CASE("a collection that may be withdrawn ends at a 404, and its objects are gone") {
  std::string heard;
  Collection collection("/pods",
                        {.changed = [](const auto& /*object*/) {},
                         .gone = [&](auto& uid, auto& /*space*/, auto& /*name*/) { heard += "-" + uid; },
                         .synced = [] {},
                         .withdrawn = [&] { heard += " withdrawn"; }},
                        1);
  collection.begin_call({});
  collection.receive(page(object("a", 1), 5));
  collection.end_call({200}, {});
  CHECK(!collection.withdrawn());
  collection.begin_call({});
  collection.end_call({404}, {});
  CHECK(collection.withdrawn());
  CHECK(heard == "-a withdrawn");
}

TEST_CASE("a collection is listed by pages and watched from its last event, however the bytes are split") {
  for (const std::size_t piece : {1, 2, 3, 7, 50, 5000}) {
    Follower follower{.piece = piece};
    CHECK(follower.play(list_path(), page(object("a", 1) + ",\n " + object("b", 2), 5, "x+/=")) == "+a +b ");
    CHECK(follower.play(list_path() + "&continue=x%2B%2F%3D", page(object("c", 3), 5)) == "+c synced");
    const std::string events = event("MODIFIED", object("a", 6)) + "\r\n" + event("DELETED", object("b", 7)) +
                               event("ADDED", object("b2", 8)) + event("DELETED", object("unknown", 9));
    CHECK(follower.play(watch_path(5), events, {200}, 60s) == "+a -b:n/b +b2 ");
    CHECK(follower.wait == 0ms);
    CHECK(follower.troubles.empty());
    const std::string cut_short = event("BOOKMARK", R"({"metadata":{"resourceVersion":"20"}})") + R"({"type":"ADD)";
    CHECK(follower.play(watch_path(9), cut_short, {.failure = "reset"}).empty());
    CHECK(follower.play(watch_path(20), event("ADDED", object("d", 21))) == "+d ");
  }
}

TEST_CASE("after a lost watch the new list is compared by UID") {
  const std::string too_old = event("ERROR", R"({"code":410})") + event("ADDED", object("late", 6));
  for (const auto& [data, status] : std::vector<std::pair<std::string, int>>{
           {too_old, 200}, {"", 410}, {"", 504}, {event("ERROR", R"({"code":500})"), 200}}) {
    Follower follower;
    follower.play(list_path(),
                  page(object("a", 1) + "," + object("b", 2) + "," + object("c", 3) + "," + object("d", 4), 5));
    CHECK(follower.play(watch_path(5), data, {status}).empty());
    CHECK(follower.play(list_path(), page(object("a", 1) + "," + object("b", 7) + "," + object("c2", 8), 9)) ==
          "+b -c:n/c +c2 -d:n/d synced");
    follower.play(watch_path(9), "");
  }
}

TEST_CASE("a broken page is asked for again, and an expired list starts over") {
  Follower follower;
  const std::string second = list_path() + "&continue=2";
  CHECK(follower.play(list_path(), "<html>").empty());
  CHECK(follower.troubles ==
        std::vector<std::string>{"cannot list /pods, trying again: the answer is not a whole Kubernetes list"});
  CHECK(follower.play(list_path(), page(object("a", 1), 5, "2")) == "+a ");
  CHECK(follower.play(second, R"({"metadata":{"resourceVersion":"5"},"items":[)" + object("b", 2)) == "+b ");
  CHECK(follower.play(second, "", {503}).empty());
  CHECK(follower.play(second, "", {410}).empty());
  CHECK(follower.play(list_path(), R"({"metadata":{"resourceVersion":"9"},"items":null})") == "-a:n/a -b:n/b synced");
}

TEST_CASE("an unreadable object stops no other, and a list follows in case it hid a deletion") {
  for (const auto& [bad, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"a":nul})", "skipped an object"},
           {"{\"a\":\"\xFF\"}", "UTF-8"},
           {"{}", "no UID or no name"},
           {"{\"a\":" + std::string(20'000, '[') + std::string(20'000, ']') + "}", "too deep"},
           {R"({"a":")" + std::string(Splitter::max_mib << 20, 'x') + "\"}", "over the limit of 16 MiB"}}) {
    Follower follower;
    CHECK(follower.play(list_path(), page(bad + "," + object("a", 1), 5)) == "+a synced");
    CHECK(follower.play(watch_path(5), event("DELETED", bad) + event("ADDED", object("b", 7))) == "+b ");
    CHECK(follower.play(list_path(), page(object("b", 7), 7)) == "-a:n/a synced");
    REQUIRE(follower.troubles.size() == 2);
    for (const std::string& warn : follower.troubles) CHECK(warn.find(cause) != std::string::npos);
  }
  Follower follower;
  CHECK(follower.play(list_path(), page(object("throws", 1) + "," + object("a", 2), 5)) == "+a synced");
  CHECK(follower.troubles == std::vector<std::string>{"/pods: cannot use n/t: no good"});
}

TEST_CASE("failures are waited out without spinning or flooding the log") {
  Follower follower;
  follower.play(list_path(), page("", 5));
  for (const Answer& answer : {Answer{200}, Answer{403, R"({"message":"forbidden"})"}, Answer{.failure = "refused"}}) {
    for (int failures = 0; failures < 10; ++failures) follower.play(watch_path(5), "", answer);
    CHECK(follower.wait >= 1s);
    CHECK(follower.wait <= 2s);
  }
  CHECK(
      follower.troubles ==
      std::vector<std::string>{
          "cannot watch /pods, trying again: HTTP 403: forbidden (the account needs the right to list and watch these)",
          "cannot watch /pods, trying again: refused"});
  follower.play(watch_path(5), "", {.status = 429, .retry_after = 7s});
  CHECK(follower.wait == 7s);
  follower.play(watch_path(5), event("ERROR", R"({"code":429,"details":{"retryAfterSeconds":9}})"));
  CHECK(follower.wait == 9s);
  follower.play(watch_path(5), "", {.failure = "reset"}, 30s);
  CHECK(follower.wait <= 100ms);
}

}  // namespace
}  // namespace troupe::kube
