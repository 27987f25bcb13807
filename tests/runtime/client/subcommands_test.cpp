#include "runtime/client/subcommands.hpp"

#include <sstream>

#include <doctest/doctest.h>

#include "runtime/base/terminal_table.hpp"
#include "runtime/client/http_fetch.hpp"
#include "runtime/wording/human_amounts.hpp"
#include "tests/runtime/client/terminal.hpp"

namespace troupe::client {
namespace {

using enum Command;

constexpr const char* busy_cluster = R"(
register
  partitions:
    - queues:
        - name: org
          submitacl: "*"
          resources: {max: {memory: 4}}
          queues: [{name: a, resources: {guaranteed: {memory: 1}}}, {name: b}]
        - {name: free, submitacl: "*"}
node n1 memory:10
app holder queue=root.org.a
ask holder h1 memory:3 on=n1
app late queue=root.org.b
ask late l{1..2} memory:2
app huge queue=root.free
ask huge g1 memory:11
app done queue=root.free
ask done d1 memory:1 on=n1
release done d1
app lost queue=root.none rejected
app .. queue=root.free
sleep 65
)";

std::size_t occurrences(const std::string& part, const std::string& text) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE_FIXTURE(Terminal, "a refused configuration is noted apart from the output") {
  play(busy_cluster);
  const std::string clean = type({.command = Queues, .json = true});
  scheduler->gateway().record_refusal(ConfigSource::File, "line 3: \x1b[2J");
  std::ostringstream out;
  std::ostringstream err;
  CHECK(run({.command = Queues, .json = true}, {fetch, out, err, [] { return 0; }, pause}) == 0);
  CHECK(out.str() == clean);
  CHECK(err.str() ==
        "warning: the latest configuration from the file is refused, and not in force: line 3: \\x1b[2J\n");
}

TEST_CASE_FIXTURE(Terminal, "troupe queues draws the tree, with inherited maximums in brackets") {
  play(busy_cluster);
  CHECK("\n" + type({Queues}) == R"(
QUEUE    RESOURCE  USED  GUARANTEED  MAXIMUM  BORROWED  PENDING  APPS
root     memory       3           -       10         -       15  4 (2 waiting)
├─ free  memory       0           -     (10)         -       11  2 (1 waiting)
└─ org   memory       3           -        4         -        4  2 (1 waiting)
   ├─ a  memory       3           1      (4)         2        -  1
   └─ b  memory       0           -      (4)         -        4  1 (1 waiting)
)");
}

TEST_CASE_FIXTURE(Terminal, "the commands show what is there, and say what to do about what is not") {
  CHECK(occurrences("is not ready", type({Queues})) == 1);
  CHECK(status == 1);
  play(busy_cluster);
  struct Row {
    Options options;
    std::string shown;
    std::string hidden = "troupe: ";
    int status = 0;
  };
  for (const Row& row : std::vector<Row>{
           {{Apps}, "waiting  1m05s       0        2  queue-max   -", "done"},
           {{.command = Apps, .status = "Completed,rejected"}, "done", "late"},
           {{.command = Apps, .status = "all"}, "lost"},
           {{.command = Apps, .queue = "root.org", .waiting = true}, "late", "huge"},
           {{.command = Apps, .search = "OLD"}, "holder", "late"},
           {{.command = Apps, .user = "a&limit=x"}, "No live application"},
           {{.command = Apps, .limit = 3}, "Showing 3 of 4 applications"},
           {{.command = Apps, .json = true}, R"("total": 4)"},
           {{.command = Apps, .queue = "org"}, "There is no queue org.", "APP", 1},
           {{.command = Apps, .status = "asleep"}, "The scheduler refuses", "APP", 1},
           {{Nodes}, "n1    open   3/10  30%"},
           {{.command = Nodes, .partition = "gpu/x"}, "no partition gpu/x. Give --partition one of: default.", "n1", 1},
           {{.command = Why, .object = "late"},
            "number 1 of 1 waiting in its queue.\nIts start is unknown: it waits for holder, which has no running-time "
            "limit.\n\nqueue-max (2 asks)"},
           {{.command = Why, .object = "late"},
            "under it.\n  It does not preempt: neither its queue nor any above it has a guarantee.\n\n  LARGEST "
            "HOLDERS  memory\n  holder                3"},
           {{.command = Why, .object = "huge"}, "too-small      1"},
           {{.command = Why, .object = "holder"}, "It uses 3 memory.\nIt waits for nothing."},
           {{.command = Why, .object = ".."}, ".. is idle in root.free."},
           {{.command = Why, .object = "done"}, "done completed 1m04s ago", "waits"},
           {{.command = Why, .object = "lost"}, "lost was rejected 1m05s ago: "},
           {{.command = Why, .json = true, .object = "done"}, R"("reasons": [])"},
           {{.command = Why, .object = "\x1b[2J"}, "There is no application \\x1b[2J.", "\x1b", 1},
           {{.command = Events, .object = "holder"}, "h1", "late"},
           {{.command = Events, .limit = 2}, "Showing the latest 2 events"},
           {{.command = Events, .object = "nothing"}, "No event matches."},
           {{.command = Events, .partition = "gpu"}, "There is no partition gpu.", "TIME", 1},
       }) {
    const std::string screen = type(row.options);
    INFO(screen, row.shown);
    CHECK(occurrences(row.shown, screen) > 0);
    CHECK(occurrences(row.hidden, screen) == 0);
    CHECK(status == row.status);
  }
}

TEST_CASE_FIXTURE(Terminal, "troupe nodes says why a node is not open, and troupe events names pods") {
  play(busy_cluster);
  play(
      "node-drained n2 memory:1\napp named queue=root.org.b\nask named uid-1 memory:2 "
      "tag.kubernetes.io/meta/namespace=ml tag.kubernetes.io/meta/podName=driver\nsleep 2");
  CHECK(occurrences("n2    unschedulable   0/1   0%  drained", type({Nodes})) == 1);
  const std::string events = type({.command = Events, .object = "named"});
  CHECK(occurrences("ml/driver", events) == 3);
  CHECK(occurrences("uid-1", events) == 0);
}

TEST_CASE_FIXTURE(Terminal, "the commands give a degraded gang's count, and the room that it holds") {
  play(busy_cluster);
  play(
      "app ring queue=root.free tag.troupe/minMembers=4\nask ring r{1..4} memory:1 on=n1\nsleep 1\n"
      "release ring r4\nsleep 15");
  const std::string list = type({.command = Apps, .status = "degraded"});
  CHECK(occurrences("degraded (3 of 4)", list) == 1);
  CHECK(list.ends_with("  4 memory\n"));
  CHECK(type({.command = Why, .object = "ring"}) ==
        "ring is degraded in root.free: it has 3 of the 4 members that it needs.\nIt uses 3 memory.\n"
        "It holds 1 memory on n1 for a lost member, for another 45s.\nNo replacement waits.\n");
  play("release ring r3\nsleep 5");
  CHECK(occurrences("It holds 2 memory for 2 lost members. The first hold ends in 40s.",
                    type({.command = Why, .object = "ring"})) == 1);
}

TEST_CASE_FIXTURE(Terminal, "following prints each event once, across a restart") {
  play("register\nnode before memory:1");
  const std::vector<std::function<void()>> steps{[&] { play("node during memory:1"); },
                                                 [] {},
                                                 [&] { scheduler.reset(); },
                                                 [] {},
                                                 [&] {
                                                   scheduler.emplace(2);
                                                   play("register\nnode anew memory:1");
                                                 },
                                                 [] {}};
  auto step = steps.begin();
  pause = [&] {
    if (step == steps.end()) return false;
    (*step++)();
    return true;
  };
  const std::string screen = type({.command = Events, .json = true, .type = "node", .follow = true});
  INFO(screen);
  for (const char* part : {"before is added", "during is added", "anew is added", "does not answer", "has restarted"}) {
    CHECK_MESSAGE(occurrences(part, screen) == 1, std::string(part));
  }
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(Terminal, "a server that is not Troupe is called so, and a malformed address is refused") {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  for (const Reply& reply : std::vector<Reply>{{200, "<html>"}, {200, "{}"}, {200, deep}, {404, ""}, {302, ""}}) {
    fetch = [&](const std::string&, const std::string&) { return reply; };
    for (const Command command : {Queues, Apps, Nodes, Why, Events}) {
      CHECK(occurrences("not as Troupe", type({.command = command, .object = "job"})) == 1);
      CHECK(status == 1);
    }
  }
  for (const char* server : {"ftp://localhost", "localhost:port", "a b", "http://me:secret@localhost"}) {
    CHECK_THROWS_AS(http_fetch({.server = server}), Failure);
  }
  CHECK_THROWS_AS(http_fetch({.server = "http://localhost", .ca_file = "ca.pem"}), Failure);
}

TEST_CASE_FIXTURE(Terminal, "a refusal for want of rights says what to do") {
  fetch = [](const std::string&, const std::string&) { return Reply{401, R"({"message": "it has expired"})"}; };
  CHECK(occurrences("(it has expired). Get one with `kubectl create token", type({.command = Nodes})) == 1);
  CHECK(status == 1);
  fetch = [](const std::string&, const std::string&) { return Reply{403, R"({"message": "eve may not"})"}; };
  CHECK(occurrences("reader role", type({.command = Nodes})) == 1);
  CHECK(status == 1);
}

TEST_CASE_FIXTURE(Terminal, "only a standby that names the leader sends the user there") {
  fetch = [](const std::string&, const std::string&) {
    return Reply{503, R"({"message": "ask another"})", "replica-2"};
  };
  CHECK(occurrences("(ask another). Try again, or point --server at the leader", type({.command = Nodes})) == 1);
  fetch = [](const std::string&, const std::string&) { return Reply{503, R"({"message": "ask another"})"}; };
  CHECK(occurrences("(ask another). Try again", type({.command = Nodes})) == 1);
  CHECK(status == 1);
}

TEST_CASE("tables align by width on the screen, and write out what a terminal would obey") {
  Table table({{"NAME"}, {"N", Table::Align::Right}});
  for (const char* name : {"訓練", "e\u0301", "\x1b[0m\n", "\u009b", "\xff\xe2\x80\xae"})
    table.add({name, "10"});  // NOLINT(misc-misleading-bidirectional)
  std::ostringstream out;
  table.print(out);
  CHECK(out.str() ==
        "NAME          N\n"
        "訓練         10\n"
        "e\u0301            10\n"
        "\\x1b[0m\\x0a  10\n"
        "\\u009b       10\n"
        "\\xff\\u202e   10\n");
}

TEST_CASE("human amounts are short, keep different amounts apart, and round advice so that it stays true") {
  using Texts = std::vector<std::string>;
  constexpr Amount gi = 1 << 30;
  CHECK(human_amounts("memory", {{500'000'000}, {4 * gi}, {3}}) == Texts{"500M", "4Gi", "3"});
  CHECK(human_amounts("memory", {{3'999'999'999}, {1536 * gi}, {0}}) == Texts{"3.7Gi", "1.5Ti", "0"});
  CHECK(human_amounts("memory", {{4 * gi + (1 << 20)}, {4 * gi}}) == Texts{"4.001Gi", "4Gi"});
  CHECK(human_amounts("memory", {{gi - 1}, {gi}}) == Texts{"1073741823", "1073741824"});
  CHECK(human_amounts("memory", {{4 * gi + 1, Rounding::Up}, {gi - 1, Rounding::Down}}) == Texts{"4097Mi", "1023Mi"});
  CHECK(human_amounts("vcore", {{250}, {2'000'000}, {1500, Rounding::Up}}) == Texts{"0.25", "2000", "1500m"});
  CHECK(human_amount("pods", 1024) == "1024");
}

}  // namespace troupe::client
