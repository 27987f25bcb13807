#include "runtime/client/cluster/cluster.hpp"

#include <nlohmann/json.hpp>

#include "tests/runtime/client/terminal.hpp"

namespace troupe::client {
namespace {

Cluster cluster_with(const std::vector<std::string>& groups, const ClusterOptions& options = {}) {
  nlohmann::json list{{"groups", {{{"name", "apps"}}}}};
  for (const std::string& name : groups) list["groups"].push_back({{"name", name}});
  return {options, [body = list.dump()](const kube::Call&) { return kube::Answer{200, body}; }};
}

}  // namespace

TEST_CASE("the scheduler is found by its API group") {
  const std::vector<std::string> both{"my.own.batch.scheduler.troupe", "trial.beside.scheduler.troupe"};
  CHECK(cluster_with({both[0]}).scheduler_space() == "batch");
  CHECK(cluster_with(both, {.scheduler_space = "beside"}).find_install().value().release == "trial");
  CHECK_FALSE(cluster_with(both, {.scheduler_space = "other"}).find_install());
  CHECK(cluster_with({}, {.space = "ml"}).scheduler_space() == "ml");
  CHECK_THROWS_WITH(cluster_with(both).find_install(), doctest::Contains("--scheduler-namespace"));
}

TEST_CASE_FIXTURE(Terminal, "a pod stands for its application, and a namespace narrows the lists") {
  play(R"(register
  partitions: [{queues: [{name: default, submitacl: '*'}]}]
app first queue=root.default tag.namespace=ml
app second queue=root.default tag.namespace=web
ask first k1 memory:1 tag.kubernetes.io/meta/namespace=ml tag.kubernetes.io/meta/podName=train-1
ask second k2 memory:1 tag.kubernetes.io/meta/namespace=web tag.kubernetes.io/meta/podName=train-1
sleep 1)");
  const auto names = [&](Command command, const char* space, const char* object, const char* text) {
    return type({.command = command, .cluster = {.space = space}, .object = object}).find(text) != std::string::npos;
  };
  CHECK(names(Command::Why, "ml", "pod/train-1", "first"));
  CHECK(names(Command::Why, "web", "pod/train-1", "second"));
  CHECK(names(Command::Why, "ml", "pod/train", "has no pod ml/train"));
  CHECK(status == 1);
  for (const auto& [command, object] : {std::pair{Command::Apps, ""},
                                        {Command::Events, ""},
                                        {Command::Events, "pod/train-1"},
                                        {Command::Runs, "pod/train-1"}}) {
    CHECK(names(command, "ml", object, "first"));
    CHECK_FALSE(names(command, "ml", object, "second"));
  }
}

}  // namespace troupe::client
