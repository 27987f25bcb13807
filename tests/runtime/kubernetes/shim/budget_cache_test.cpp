#include <set>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/runtime/kubernetes/shim/fake_api.hpp"

namespace troupe::kube {
namespace {

// A hundred jobs of two pods. All have the label `queue`.
struct BudgetedJobs {
  BudgetedJobs() {
    for (int pod = 0; pod < 200; ++pod)
      api.create({.name = fmt::format("p{}", pod), .application = fmt::format("job{}", pod / 2)});
    store.begin_recording();
    changed();
  }

  // The pods and namespaces that the shim must look at again.
  std::string changed() {
    for (const Kind kind : {Kind::Pod, Kind::DisruptionBudget}) {
      while (api.deliver(kind, store)) {
      }
    }
    std::set<std::string> names;
    for (const auto& [kind, key] : store.take_changes()) {
      if (kind == Kind::Pod && store.pod(key)) names.insert(store.pod(key)->name);
      if (kind == Kind::Namespace) names.insert("all of " + key);
    }
    return fmt::to_string(fmt::join(names, " "));
  }
  void select(const std::string& budget, const std::string& selector) {
    api.put(Kind::DisruptionBudget, budget, R"({"spec": {"selector": )" + selector + "}}");
  }
  std::vector<std::string> budgets_of(const std::string& pod) const {
    return store.budgets_of(*store.pod(api.pods.at(pod).uid));
  }

  FakeApi api;
  Store store{PodOptions()};
};

TEST_CASE_FIXTURE(BudgetedJobs, "a disruption budget concerns only the pods that it begins or ceases to cover") {
  select("b", R"({"matchLabels": {"queue": "root.a", "applicationId": "job1"}})");
  CHECK(changed() == "p2 p3");
  api.patch(Kind::DisruptionBudget, "b", R"({"status": {"disruptionsAllowed": 1}})");
  CHECK(changed() == "");
  select("b", R"({"matchExpressions": [{"key": "applicationId", "operator": "In", "values": ["job2", "job3"]}]})");
  CHECK(changed() == "p2 p3 p4 p5 p6 p7");
  api.delete_pod("p4");
  api.pods.at("p0").application = "job2";
  api.changed("p0");
  changed();
  api.remove(Kind::DisruptionBudget, "b");
  CHECK(changed() == "p0 p5 p6 p7");
}

TEST_CASE_FIXTURE(BudgetedJobs, "a disruption budget that asks only for a label's key concerns the pods that have it") {
  api.create({.name = "early", .extra = R"({"metadata": {"labels": {"role": "a"}}})"});
  changed();
  select("b", R"({"matchExpressions": [{"key": "role", "operator": "Exists"}]})");
  CHECK(changed() == "early");
  api.create({.name = "late", .extra = R"({"metadata": {"labels": {"role": ""}}})"});
  changed();
  CHECK(budgets_of("late") == std::vector<std::string>{"ns/b"});
  CHECK(budgets_of("p0").empty());
  api.remove(Kind::DisruptionBudget, "b");
  CHECK(changed() == "early late");
}

TEST_CASE_FIXTURE(BudgetedJobs, "a pod has every disruption budget that selects it") {
  select("every", "{}");
  CHECK(changed() == "all of ns");
  select("own", R"({"matchLabels": {"applicationId": "job0"}})");
  select("others", R"({"matchExpressions": [{"key": "applicationId", "operator": "NotIn", "values": ["job0"]}]})");
  select("none", "null");
  changed();
  CHECK(budgets_of("p0") == std::vector<std::string>{"ns/every", "ns/own"});
  CHECK(budgets_of("p2") == std::vector<std::string>{"ns/every", "ns/others"});
}

}  // namespace
}  // namespace troupe::kube
