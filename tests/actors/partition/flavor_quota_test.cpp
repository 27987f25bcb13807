// Maximums and limits on flavors.
#include "runtime/wording/remedy.hpp"
#include "tests/actors/partition/device_cluster.hpp"
#include "tests/actors/partition/flavored_cluster.hpp"

namespace troupe {
namespace {

struct TwoModels : FlavoredCluster {
  TwoModels() {
    configure("{name: nlp, resources: {max: {gpu@h100: 4}}}, {name: other}");
    add_gpus("h", "h100", 8);
    add_gpus("a", "a100", 8);
  }
  void put_placeholders(const std::string& name, int count, const std::string& model) {
    add_application(name, "root.nlp", fmt::format("gpu:{0},pods:{0}", count));
    for (int number = 1; number <= count; ++number) {
      Ask ask = pod(name, fmt::format("{}-placeholder{}", name, number), 1, model);
      ask.task_group = "workers";
      ask.placeholder = true;
      put(ask);
    }
  }
  void put_workers(const std::string& name, int count, const std::string& model) {
    for (int number = 1; number <= count; ++number) {
      Ask ask = pod(name, fmt::format("{}{}", name, number), 1, model);
      ask.task_group = "workers";
      put(ask);
    }
  }
};

TEST_CASE_FIXTURE(TwoModels, "flavors: use counts under both names, and a pod goes where it has quota") {
  add_application("job", "root.nlp");
  put_many("job", 13);
  settle();
  CHECK(count_on("h", "job") == 4);
  CHECK(count_on("a", "job") == 8);
  CHECK(usage("root.nlp", "gpu") == 12);
  CHECK(usage("root.nlp", "gpu@h100") == 4);
  CHECK(usage("root", "gpu@a100") == 8);
  CHECK(sentence_of(*why("job").reason).ends_with("1 full, 1 of a flavor on which it has no quota left (gpu@h100)."));
  CHECK(want_nodes == std::set<std::string>{"job13"});

  const std::string on_h100 = std::ranges::find(pods, "h", [](const auto& each) { return each.second.node; })->first;
  release(on_h100);
  settle();
  CHECK(pods.at("job13").node == "h");
}

TEST_CASE_FIXTURE(FlavoredCluster, "flavors: a node counts under each of its flavors, for queues and users alike") {
  configure("{name: nlp, resources: {max: {gpu@h100: 5}}, limits: [{users: [u], maxresources: {gpu@spot: 2}}]}");
  add_gpus("cheap", "h100", 8, true);
  add_application("job", "root.nlp");
  put_many("job", 8);
  settle();
  CHECK(count_on("cheap", "job") == 2);
  CHECK(why("job").reason->code == Reason::Code::UserLimit);
  add_gpus("dear", "h100", 8);
  settle();
  CHECK(count_on("dear", "job") == 3);
}

TEST_CASE_FIXTURE(TwoModels, "flavors: a pod that only a flavor's quota blocks is told so, and asks for no node") {
  add_application("job", "root.nlp");
  put_many("job", 5, "h100");
  settle();
  const SharedReason blocked = why("job");
  CHECK(blocked.reason->code == Reason::Code::QueueMax);
  CHECK(blocked.reason->gap == Reason::Gap{intern_resource_type("gpu@h100"), 4, 4, 1});
  CHECK(remedy_for(blocked).find("gpu@h100") != std::string::npos);
  CHECK(want_nodes.empty());

  add_application("free", "root.other");
  put_many("free", 4, "h100");
  settle();
  CHECK_MESSAGE(count_on("h", "free") == 4, "no node is reserved for it");
}

TEST_CASE_FIXTURE(TwoModels, "flavors: only as many pods ask for nodes as the flavor's quota covers") {
  SUBCASE("its nodes are full") {
    add_application("free", "root.other");
    put_many("free", 8, "h100");
    settle();
  }
  SUBCASE("it has no node yet") {
    run();
    remove_node("h");
    run();
  }
  add_application("job", "root.nlp");
  put_many("job", 9, "h100");
  settle();
  CHECK(want_nodes == std::set<std::string>{"job1", "job2", "job3", "job4"});
}

TEST_CASE_FIXTURE(TwoModels, "flavors: running pods are counted anew as their node or the flavors change") {
  add_application("job", "root.nlp");
  put_many("job", 6, "", "h");
  put_many("job", 1, "h100");
  settle();
  CHECK(usage("root.nlp", "gpu@h100") == 6);

  SUBCASE("a new label") {
    relabel("h", of_model("a100"));
    relabel("a", of_model("h100"));
    settle();
    CHECK(usage("root.nlp", "gpu@a100") == 6);
    CHECK(pods.at("job7").node == "a");
  }
  SUBCASE("a new selector") {
    configure("{name: nlp, resources: {max: {gpu@h100: 4}}}", "{name: h100, nodeSelector: {model: a100}}");
    settle();
    CHECK(usage("root.nlp", "gpu@h100") == 0);
    CHECK(pods.at("job7").node == "h");
  }
  SUBCASE("no flavors, and then the same again") {
    configure("{name: nlp}", "");
    settle();
    CHECK(usage("root", "gpu@h100") == 0);
    configure("{name: nlp, resources: {max: {gpu@h100: 4}}}");
    settle();
    CHECK(usage("root", "gpu@h100") == 7);
  }
  SUBCASE("a resize") {
    put(pod("job", "job1", 2), "h");
    settle();
    CHECK(usage("root.nlp", "gpu@h100") == 7);
  }
}

TEST_CASE_FIXTURE(TwoModels, "flavors: a gang keeps to a flavor's quota in sum, or waits whole") {
  add_gang("gang", "root.nlp", 12);
  SUBCASE("over two flavors") {
    put_many("gang", 12);
    settle();
    CHECK(count_on("h", "gang") == 4);
    CHECK(count_on("a", "gang") == 8);
  }
  SUBCASE("with too few nodes of the other") {
    send(ResizeNode{"a", shape_of("gpu:7,pods:99")});
    put_many("gang", 12);
    settle();
    CHECK(count_on("", "gang") == 12);
    CHECK(sentence_of(*why("gang").reason).ends_with("It has too little quota to run wholly on gpu@h100."));
    CHECK(want_nodes.size() == 12);
  }
  SUBCASE("on one") {
    add_gpus("h2", "h100", 8);
    put_many("gang", 12, "h100");
    settle();
    CHECK(count_on("", "gang") == 12);
    CHECK(why("gang").reason->gap == Reason::Gap{intern_resource_type("gpu@h100"), 4, 0, 12});
    CHECK(want_nodes.empty());
  }
}

TEST_CASE_FIXTURE(TwoModels, "flavors: room is held for the first gang where it has quota") {
  add_application("small", "root.other");
  put_many("small", 4, "a100");
  settle();
  add_gang("gang", "root.nlp", 2);
  put(pod("gang", "gang1", 8));
  put(pod("gang", "gang2", 0));
  settle();
  put_many("small", 9);
  settle();
  CHECK(count_on("h", "small") == 8);
  CHECK(count_on("a", "small") == 4);
  for (const char* key : {"small1", "small2", "small3", "small4"}) release(key);
  settle();
  CHECK(pods.at("gang1").node == "a");
}

TEST_CASE_FIXTURE(TwoModels, "flavors: quota on a flavor is held for the first gang") {
  add_application("small", "root.nlp");
  put_many("small", 2, "h100");
  settle();
  add_gang("gang", "root.nlp", 4);
  put_many("gang", 4, "h100");
  settle();
  put_many("small", 2);
  put_many("small", 1, "h100");
  settle();
  CHECK(count_on("h", "small") == 2);
  CHECK(count_on("a", "small") == 2);
  release("small1");
  release("small2");
  settle();
  CHECK(count_on("h", "gang") == 4);
}

TEST_CASE_FIXTURE(TwoModels,
                  "flavors: a real pod takes over its placeholder's quota, and needs its own to change flavor") {
  SUBCASE("on the same flavor") {
    put_placeholders("gang", 4, "h100");
    settle();
    put_workers("gang", 4, "h100");
    settle_evictions();
    CHECK(count_on("h", "gang") == 4);
  }
  SUBCASE("on another") {
    put_placeholders("gang", 6, "a100");
    settle();
    put_workers("gang", 6, "h100");
    settle();
    add_application("late", "root.nlp");
    put_many("late", 1, "h100");
    settle_evictions();
    CHECK(count_on("h", "gang") == 4);
    CHECK(count_on("", "late") == 1);
    CHECK(why("gang").reason->code == Reason::Code::QueueMax);
  }
  CHECK(usage("root.nlp", "gpu@h100") == 4);
}

TEST_CASE_FIXTURE(TwoModels, "flavors: a gang keeps a lost member's quota for its replacement") {
  add_gang("gang", "root.nlp", 4);
  put_many("gang", 4, "h100");
  settle();
  add_application("late", "root.nlp");
  put_many("late", 1, "h100");
  release("gang1");
  settle();
  CHECK(count_on("", "late") == 1);
  put_many("gang", 1, "h100");
  settle();
  CHECK(count_on("h", "gang") == 4);
  CHECK(usage("root.nlp", "gpu@h100") == 4);
}

TEST_CASE("flavors: a request for all devices keeps to a flavor's maximum by what it would get") {
  DeviceCluster cluster;
  cluster.core.reconfigure(load_config(R"(partitions:
- flavors: [{name: new, nodeSelector: {model: new}}]
  queues: [{name: owner, submitacl: '*', resources: {max: {gpu@new: 3}}}])")
                               .configuration);
  for (const auto& [name, devices] : {std::pair{"large", "aaaa"}, {"small1", "aa"}, {"small2", "aa"}}) {
    cluster.add_host(name, devices);
    cluster.relabel(name, FlavoredCluster::of_model("new"));
  }
  cluster.ask("owner", "p0", cluster.any(std::nullopt));
  cluster.ask("owner", "p1", cluster.any(std::nullopt));
  cluster.settle(std::chrono::seconds(5));
  CHECK(cluster.pods.at("p0").placed->charge() == amounts("gpu:2,gpu@new:2,memory:1"));
  CHECK(cluster.why("owner").reason->nodes.at(NodeRule::Flavor) == 2);  // the third has no device left
  cluster.add_host("old", "aaaa");
  cluster.settle();
  CHECK(cluster.pods.at("p1").node == "old");
}

}  // namespace
}  // namespace troupe
