#include <limits>

#include "messages/resource_type.hpp"
#include "runtime/kubernetes/objects/quantity.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube {
namespace {

std::string asking(const std::string& requests, const std::string& more = "") {
  return "{'name':'c','resources':{'requests':{" + requests + "}}" + more + "}";
}

TEST_CASE("kube quantities are exact and round up") {
  constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
  const std::vector<std::tuple<std::string, bool, std::int64_t>> good{
      {"0", false, 0},
      {"-0.0", false, 0},
      {"+2", true, 2000},
      {"0.1", true, 100},
      {"1.1", true, 1100},
      {".5", true, 500},
      {"5.", false, 5},
      {"100m", false, 1},
      {"1001u", true, 2},
      {"1n", true, 1},
      {"1e3", false, 1000},
      {"1E+3", false, 1000},
      {"15e-1", false, 2},
      {"1e-100", false, 1},
      {"0e100", false, 0},
      {"2k", false, 2000},
      {"1.5M", false, 1'500'000},
      {"1E", false, 1'000'000'000'000'000'000},
      {" 1Ki\n", false, 1024},
      {"1.5Gi", false, 3LL << 29},
      {"0.1Ki", false, 103},
      {"7Ei", false, 7LL << 60},
      {"1Mi", true, 1000LL << 20},
      {"9007199254740993", false, 9'007'199'254'740'993},
      {"1.0000000000000000000000000000000000000000001Ki", false, 1025},
      {"9223372036854775807", false, highest},
      {"9223372036854775807m", true, highest}};
  for (const auto& row : good) {
    CAPTURE(std::get<0>(row));
    const Quantity quantity = read_quantity(std::get<0>(row), std::get<1>(row));
    CHECK(quantity.problem.empty());
    CHECK(quantity.amount == std::get<2>(row));
  }
  const std::vector<std::pair<std::string, std::string>> bad{{"", "begin"},
                                                             {"Gi", "begin"},
                                                             {".", "begin"},
                                                             {"--1", "begin"},
                                                             {"1K", "end"},
                                                             {"1 Gi", "end"},
                                                             {"1GB", "end"},
                                                             {"1e", "end"},
                                                             {"1e 3", "end"},
                                                             {"1.2.3", "end"},
                                                             {"1e2000000000", "exponent"},
                                                             {"1e-101", "exponent"},
                                                             {"-1m", "negative"},
                                                             {"8Ei", "large"},
                                                             {"1e100", "large"},
                                                             {"9223372036854775807.1", "large"},
                                                             {std::string(300, '1'), "long"}};
  for (const auto& [text, problem] : bad) check_mentions(std::string(read_quantity(text, false).problem), problem);
}

TEST_CASE_FIXTURE(Sketches, "kube pod sizes") {
  const std::string sidecar = ",'restartPolicy':'Always'";
  const std::string one = "'containers':[" + asking("'cpu':'1'") + "]";
  const std::string resized = "'containerStatuses':[{'name':'c','allocatedResources':{'cpu':'3'},";
  const std::string shrunk = resized + "'resources':{'requests':{'cpu':'500m'}}}]";
  const std::vector<std::array<std::string, 3>> rows{
      {"'containers':[{'resources':{'limits':{'cpu':'1'}}}]", "", "pods:1"},
      {"'containers':[" + asking("'cpu':'0.5','memory':'1Ki'") + "," + asking("'cpu':2,'a.io/gpu':'0'") + "]", "",
       "memory:1024,pods:1,vcore:2500"},
      {one + ",'initContainers':[" + asking("'cpu':'3'") + "," + asking("'cpu':'2','memory':'5'") + "]", "",
       "memory:5,pods:1,vcore:3000"},
      {one + ",'initContainers':[" + asking("'cpu':'2'", sidecar) + "," + asking("'cpu':'4'") + "]", "",
       "pods:1,vcore:6000"},
      {one + ",'initContainers':[" + asking("'cpu':'4'") + "," + asking("'cpu':'2'", sidecar) + "]", "",
       "pods:1,vcore:4000"},
      {one + ",'initContainers':[" + asking("'cpu':'2'", sidecar) + "]", "", "pods:1,vcore:3000"},
      {one + ",'resources':{'requests':{'cpu':'2','hugepages-2Mi':'4','a.io/gpu':'1'}},'overhead':{'cpu':'10m'}", "",
       "hugepages-2Mi:4,pods:1,vcore:2010"},
      {one, shrunk, "pods:1,vcore:3000"},
      {one, resized + "'resources':{'requests':{'cpu':'4'}}}]", "pods:1,vcore:4000"},
      {one, "'containerStatuses':[{'name':'other','allocatedResources':{'cpu':'3'}}]", "pods:1,vcore:1000"},
      {one, shrunk + ",'resize':'Infeasible'", "pods:1,vcore:500"},
      {one, shrunk + ",'conditions':[{'type':'PodResizePending','reason':'Infeasible'}]", "pods:1,vcore:500"},
      {one, shrunk + ",'conditions':[{'type':'PodResizePending','reason':'Deferred'}]", "pods:1,vcore:3000"},
      {one, resized + "'ready':true}],'resize':'Infeasible'", "pods:1,vcore:3000"},
      {"'initContainers':[" + asking("'cpu':'1'", sidecar) + "]",
       "'initContainerStatuses':[{'name':'c','allocatedResources':{'cpu':'3'}}]", "pods:1,vcore:3000"}};
  for (const auto& row : rows) {
    CAPTURE(row[0] + row[1]);
    const Pod read = pod("", row[0], row[1]);
    CHECK(to_string(*read.size) == row[2]);
    CHECK(read.extras->blocked_reason.empty());
  }
}

TEST_CASE_FIXTURE(Sketches, "kube pod-level sizes follow the status") {
  const std::string spec = "'containers':[{'name':'c'}],'resources':{'requests':{'cpu':'2','memory':'8'}}";
  const std::string overhead = ",'overhead':{'cpu':'1'}";
  const std::string infeasible = ",'conditions':[{'type':'PodResizePending','reason':'Infeasible'}]";
  const auto running = [](const std::string& cores) { return "'resources':{'requests':{'cpu':'" + cores + "'}}"; };
  const std::vector<std::array<std::string, 3>> rows{{spec, running("4"), "4000"},
                                                     {spec, running("1"), "2000"},
                                                     {spec, running("1") + ",'allocatedResources':{'cpu':'3'}", "3000"},
                                                     {spec, running("1") + infeasible, "1000"},
                                                     {spec + overhead, running("3"), "3000"},
                                                     {spec + overhead, running("5"), "5000"},
                                                     {spec + overhead, running("2") + infeasible, "2000"}};
  for (const auto& row : rows) {
    CAPTURE(row[0] + row[1]);
    CHECK(to_string(*pod("", row[0], row[1]).size) == "memory:8,pods:1,vcore:" + row[2]);
  }
}

TEST_CASE_FIXTURE(Sketches, "kube pods with an unusable size are held, and keep what is readable") {
  std::string many = "'cpu':'1'";
  for (int index = 0; index < 5000; ++index) many += ",'many.io/" + std::to_string(index) + "':'1'";
  const std::vector<std::array<std::string, 3>> rows{
      {asking("'memory':'lots','cpu':'1'"), R"("lots" of "memory")", "pods:1,vcore:1000"},
      {"{'resources':7}," + asking("'cpu':'1'"), "\"resources\" must be an object", "pods:1,vcore:1000"},
      {asking("'memory':'7Ei'") + "," + asking("'memory':'7Ei'"), "too large", "memory:9223372036854775807,pods:1"},
      {asking(many), "limit of 64", "pods:1,vcore:1000"}};
  for (const auto& [containers, cause, size] : rows) {
    const Pod read = pod("", "'containers':[" + containers + "]");
    check_mentions(read.extras->blocked_reason, cause);
    check_one_mentions(read.extras->warnings, cause);
    check_mentions(to_string(*read.size), size);
  }
  CHECK_FALSE(are_known_types({"many.io/0"}));
}

TEST_CASE_FIXTURE(Sketches, "kube pods cannot use up the resource types that nodes need") {
  pod("");
  interners.types.left = 1;
  const auto blocked_reason_for = [&](const std::string& type) {
    return pod("", "'containers':[" + asking("'" + type + "':'1'") + "]").extras->blocked_reason;
  };
  CHECK(blocked_reason_for("budget.io/first").empty());
  check_mentions(blocked_reason_for("budget.io/second"), "no node offers");
  read_node(parse("{'status':{'allocatable':{'budget.io/second':'2'}}}"), interners);
  CHECK(blocked_reason_for("budget.io/second").empty());
}

TEST_CASE("kube interner shares equal values and forgets unused ones") {
  Interner<int> interner;
  const auto kept = interner.share(-1);
  const std::weak_ptr<const int> dropped = interner.share(-2);
  for (int value = 0; value < 200; ++value) interner.share(value);
  CHECK((interner.share(-1) == kept));
  CHECK(dropped.expired());
}

}  // namespace
}  // namespace troupe::kube
