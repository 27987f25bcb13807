#include <doctest/doctest.h>

#include "tests/support/case_player.hpp"

namespace troupe {
namespace {

constexpr const char* one_queue =
    "register\n  partitions: [{queues: [{name: a, submitacl: '*', maxapplications: 1}]}]\n";

TEST_CASE("the room tells other schedulers' pods and closed nodes from what is free") {
  CHECK(play_case(std::string(one_queue) + R"(
node n{1..3} gpu:8
app job queue=root.a
ask job k gpu:1 on=n1
ask - other gpu:8 on=n2 tag.foreign=default
drain n3
app next queue=root.a
ask next k gpu:1
get /troupe/v1/partition/default/room
  {"allocated": {"gpu": 1}, "foreign": {"gpu": 8}, "unschedulable": {"gpu": 8}, "free": {"gpu": 7}}
get /troupe/v1/partition/default/nodes?free=gpu&atLeast=7
  {"total": 1, "items": [{"nodeID": "n1"}]}
get /troupe/v1/partition/default/nodes?state=full,unschedulable
  {"total": 2}
get /troupe/v1/partition/default/queues
  [{"queueName": "root.a", "unguaranteed": {"gpu": 1}, "heldByCount": true}]
)") == "");
}

TEST_CASE("a placeholder's end has its real cause, and a gang that is larger than the cluster never fits") {
  CHECK(play_case(std::string(one_queue) + R"(
node n{1..4} gpu:1
app gang queue=root.a gang=gpu:6
ask gang p{1..6} gpu:1 placeholder group=g
sleep 1
remove-node n1
release gang p2
ask gang again{1..2} gpu:1 placeholder group=g
get /troupe/v1/partition/default/application/gang
  {"taskGroups": [{"members": 6, "count": 8, "lost": 1, "deleted": 1, "timedOut": 0}], "reason": {"code": "never-fits"}}
)") == "");
}

TEST_CASE("the events of an application leave out an ask of that name, and page backwards") {
  CHECK(play_case(std::string(one_queue) + R"(
app one queue=root.a
app two queue=root.a
ask two one gpu:1
get /troupe/v1/events?application=one&count=1
  {"events": [{"message": "one joins queue root.a."}]}
get /troupe/v1/events?application=two&before=1
  {"events": []}
)") == "");
}

}  // namespace
}  // namespace troupe
