#include <fmt/core.h>

#include "runtime/client/rest_reader.hpp"
#include "tests/runtime/client/canned_terminal.hpp"

namespace troupe::client {
namespace {

struct WhatIfTerminal : CannedTerminal {
  Options options{.command = Command::WhatIf, .cluster = {.space = "ml"}};
  Json forecast = Json::parse(R"({"time": 1, "withinSeconds": 360, "started": [], "evicted": [], "waiting": [],
      "failed": [], "totals": {"started": 0, "evicted": 0, "waiting": 0, "failed": 0}, "notes": []})");

  void add(const std::string& list, const std::string& application, int index, Json fields) {
    fields.update(
        {{"pod", fmt::format("ml/{}-{}", application, index)}, {"application", application}, {"queue", "root.ml"}});
    forecast[list].push_back(std::move(fields));
    forecast["totals"][list] = forecast[list].size();
  }

  std::string ask() {
    replies["/troupe/v1/what-if"] = {200, forecast.dump()};
    return type(options);
  }

  std::string refused(int code, const std::string& message) {
    replies["/troupe/v1/what-if"] = {code, Json{{"message", message}}.dump()};
    return type(options);
  }
};

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: with no change, it asks what will happen anyway") {
  CHECK(ask() == R"(Within 6m, 0 pods would start, 0 would be evicted and 0 would still wait.

Nothing was changed. This assumes that no running pod ends by itself.
)");
  CHECK(status == 0);
  CHECK(posted == R"({"limit":1000})");
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: all changes go in one request, and --json prints the answer") {
  files = {{"queues.yaml", "partitions: []"}, {"job.yaml", "kind: Job"}, {"-", "kind: Pod"}};
  options.partition = "edge";
  options.user = "alice";
  options.json = true;
  options.what_if = {.config_file = "queues.yaml",
                     .drain = {"n1", "n2"},
                     .node_counts = {3, 1},
                     .model_nodes = {"n3", "n4"},
                     .manifest_files = {"job.yaml", "-"},
                     .within = std::chrono::minutes(10),
                     .limit = 5};
  add("waiting", "etl", 0, {{"why", "No room."}});
  CHECK(Json::parse(ask()) == forecast);
  CHECK(Json::parse(posted) == Json::parse(R"({"partition": "edge", "config": "partitions: []", "drain": ["n1", "n2"],
      "addNodes": [{"count": 3, "like": "n3"}, {"count": 1, "like": "n4"}], "submit": ["kind: Job", "kind: Pod"],
      "namespace": "ml", "user": "alice", "within": "10m0s", "limit": 5})"));
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: a file is read as users save it") {
  using namespace std::string_literals;
  options.what_if.config_file = "q.yaml";
  for (const std::string& bytes :
       {"ö\r\n"s, "\xef\xbb\xbfö\r\n"s, "\xff\xfe\xf6\0\r\0\n\0"s, "\xfe\xff\0\xf6\0\r\0\n"s}) {
    files["q.yaml"] = bytes;
    ask();
    CHECK(Json::parse(std::exchange(posted, "")).at("config") == "ö\r\n");
  }
  files["q.yaml"] = "# \xf6\n";
  ask();
  CHECK(Json::parse(posted).at("config") == "# \ufffd\n");
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: a file that cannot be used is named, and nothing is asked") {
  constexpr std::size_t mebibyte = 1 << 20;
  files = {{"-", " \n"},
           {"odd", "\xff\xfe\x61"},
           {"packed", std::string("\x1f\x8b\0", 3)},
           {"huge", std::string((8 * mebibyte) + 1, 'a')},
           {"large", std::string(5 * mebibyte, 'a')}};
  const auto submit = [this](std::vector<std::string> paths) {
    options.what_if.manifest_files = std::move(paths);
    return ask();
  };
  CHECK(submit({"gone"}) == "troupe: Cannot use gone: No such file or directory.\n");
  CHECK(submit({"-"}) == "troupe: Cannot use standard input: it is empty.\n");
  CHECK(submit({"odd"}) == "troupe: Cannot use odd: malformed UTF-16; save the file as UTF-8.\n");
  CHECK(submit({"packed"}) == "troupe: Cannot use packed: it is not text; save it as UTF-8.\n");
  CHECK(submit({"huge"}) == "troupe: Cannot use huge: it is over the limit of 8 MiB.\n");
  CHECK(submit({"large", "large"}) == "troupe: With large, the request is over the limit of 8 MiB.\n");
  CHECK(status == 1);
  CHECK(posted.empty());
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: a refusal names the file, and keeps its lines") {
  files = {{"q.yaml", "a"}, {"job.yaml", "b"}, {"-", "c"}};
  options.what_if = {.config_file = "q.yaml", .manifest_files = {"job.yaml", "-"}};
  CHECK(refused(400, "the configuration is not valid:\nline 1: one\nline 2: \x1b") ==
        "troupe: The configuration in q.yaml is not valid:\nline 1: one\nline 2: \\x1b.\n");
  CHECK(refused(400, "manifest 2: it has no objects") == "troupe: Cannot use standard input: it has no objects.\n");
  for (const int code : {404, 429, 503}) {
    CHECK(refused(code, "the cause").find("the cause") != std::string::npos);
    CHECK(status == 1);
  }
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: a victim of a gang's placeholder goes for the application") {
  add("evicted", "etl", 0, Json::parse(R"({"node": "n1", "afterSeconds": 0, "why": "Its queue borrows.",
      "for": {"pod": "", "application": "gang", "queue": "root.ml"}})"));
  CHECK(ask().find("For: gang\n") != std::string::npos);
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: a few victims are all named") {
  const Json drained = Json::parse(R"({"node": "n1", "afterSeconds": 0, "why": "its node is drained"})");
  for (int index = 0; index < 3; ++index) add("evicted", "etl", index, drained);
  CHECK(ask().find("  ml/etl-0, ml/etl-1 and ml/etl-2  ") != std::string::npos);
  add("evicted", "etl", 3, drained);
  CHECK(ask().find("Pods: ml/etl-0, ml/etl-1, ml/etl-2 and ml/etl-3\n") != std::string::npos);
}

TEST_CASE_FIXTURE(WhatIfTerminal, "what-if command: an application's pods share a row for each outcome") {
  add("started", "etl", 9, {{"node", "n2"}, {"afterSeconds", 0}});
  for (int index = 0; index < 999; ++index) {
    add("started", "big", index,
        {{"node", fmt::format("n{}", index % 50)},
         {"afterSeconds", index < 990 ? 0 : index - 960},
         {"submitted", true}});
  }
  forecast["totals"]["started"] = 1200;
  const auto victim = [this](int index, const Json& replacement) {
    Json fields{{"node", "n1"},
                {"afterSeconds", 30},
                {"why", "Its queue borrows."},
                {"for", {{"pod", fmt::format("ml/big-{}", 990 + index)}, {"application", "big"}, {"queue", "root.ml"}}},
                {"replacement", replacement}};
    add("evicted", "etl", index, std::move(fields));
  };
  victim(0, {{"node", "n2"}, {"afterSeconds", 60}});
  victim(1, {{"why", "No node has room."}});
  victim(2, {{"node", "n3"}, {"afterSeconds", 90.5}});
  add("evicted", "bare", 0, {{"node", "n4"}, {"afterSeconds", 0}, {"why", "Its node is drained."}});
  forecast["evicted"].back().update({{"application", ""}, {"queue", ""}});
  add("failed", "typo", 0, {{"why", "No such queue."}, {"afterSeconds", 0}});
  add("waiting", "etl", 5, {{"why", "No node has room."}});
  add("waiting", "etl", 6, {{"why", "Held by \x1b[2J\n."}});
  forecast["notes"].push_back("A note\a.");
  CHECK(ask() == R"(Within 6m, 1200 pods would start, 4 would be evicted, 1 would fail and 2 would still wait.

Would be evicted:
  APPLICATION  QUEUE    PODS                   WHEN       NODES
  etl          root.ml  ml/etl-0 and ml/etl-2  after 30s  n1
      Why: Its queue borrows.
      For: ml/big-990 and ml/big-992
      Replacement: starts on n2 and n3 after 1m to 1m31s
  etl          root.ml  ml/etl-1               after 30s  n1
      Why: Its queue borrows.
      For: ml/big-991
      Replacement: waits. No node has room.
  -            -        ml/bare-0              at once    n4
      Why: Its node is drained.
      Replacement: none; no controller creates one

Would fail:
  APPLICATION  QUEUE    PODS       WHEN     WHY
  typo         root.ml  ml/typo-0  at once  No such queue.

Would start:
  APPLICATION      QUEUE    PODS                   WHEN              NODES
  big (submitted)  root.ml  ml/big-0 and 989 more  at once           n0 and 49 more
  big (submitted)  root.ml  ml/big-990 and 8 more  after 30s to 38s  n40 and 8 more
  etl              root.ml  ml/etl-9               at once           n2
  Showing 1000 of 1200 pods. A higher --limit shows more.

Would still wait:
  APPLICATION  QUEUE    PODS      WHY
  etl          root.ml  ml/etl-5  No node has room.
  etl          root.ml  ml/etl-6  Held by \x1b[2J\x0a.

Note: A note\x07.
Nothing was changed. This assumes that no running pod ends by itself.
)");
}

}  // namespace
}  // namespace troupe::client
