// The webhook's own settings, and its check of the ConfigMaps.
#include "messages/resource_type.hpp"
#include "tests/runtime/kubernetes/admission/hook.hpp"

namespace troupe::kube::admission {

TEST_CASE_FIXTURE(Hook, "admission: a setting that cannot be read keeps its value, and the others apply") {
  configure({{"filtering.bypassNamespaces", "old"}});
  check_one_mentions(configure({{"filtering.bypassNamespaces", "new,("}, {"accessControl.bypassAuth", "True"}}),
                     "admissionController.filtering.bypassNamespaces must be regular expressions");
  CHECK_FALSE(context.is_processed("old"));
  CHECK(context.is_processed("new"));
  CHECK(context.policy().bypass_auth);
}

TEST_CASE_FIXTURE(Hook, "admission: a ConfigMap is refused for the faults that it brings") {
  const std::string good =
      "'partitions: [{name: default, queues: [{name: a, resources: {max: {example.com/admission-only: 1}}}]}]'";
  const std::string bad = "'partitions: [{name: default, queues: [{name: a.b}]}]'";
  struct Case {
    std::string data;
    std::string denial;
    Entries defaults;
    std::string old_data;
    bool warned = false;
  };
  const std::vector<Case> cases{
      {"'queues.yaml':" + good, ""},
      {"'queues.yaml':" + bad, "queues.yaml: line 1: "},
      {"'queues.yaml':'partitions: [{name: gpu, queues: [{name: a}]}]'", "no partition named default"},
      {"'other.yaml':" + bad, "", {}, "", true},
      {"'other.yaml':" + bad, "other.yaml: line 1", {{"service.policyGroup", "other"}}},
      {"'service.policyGroup':'other'", "other.yaml: ", {{"other.yaml", "["}}},
      {"'service.policyGroup':'other','queues.yaml':" + bad, "queues.yaml: line 1"},
      {"'kubernetes.qps':'many'", "kubernetes.qps must be"},
      {"'service.clusterId':'" + std::string(5000, 'c') + "'", "service.clusterId"},
      {"'admissionController.accessControl.bypassAuth':'maybe'", "bypassAuth must be true or false"},
      {"},'binaryData':{'queues.yaml.gz':'AAAA'", "not whole gzip data"},
      {"'queues.yaml':" + good, "", {{"queues.yaml", "["}}},
      {"'queues.yml':" + good, "", {}, "", true},
      {"'queues.yaml':'partitions: [{queues: [{name: a, resources: {max: {cpu: 500m}}}]}]'", ""},
      {"'queues.yaml':'partitions: [{queues: [{name: a, properties: {backfil: enabled}}]}]'", "", {}, "", true},
      {"", "queues.yaml: ", {{"queues.yaml", "["}}, "'queues.yaml':" + good},
      {"'queues.yaml':" + good, "", {{"kubernetes.qps", "many"}}, "'queues.yaml':" + bad, true},
      {"'queues.yaml':" + bad, "", {}, "'queues.yaml':" + bad, true},
  };
  const auto map_of = [](const std::string& data, const std::string& name = "yunikorn-configs") {
    return "{'metadata':{'name':'" + name + "'},'data':{" + data + "}}";
  };
  for (const Case& each : cases) {
    CAPTURE(each.data);
    MapPair maps;
    maps.put({"yunikorn-defaults", each.defaults});
    context.set_maps(maps);
    const Asked asked{map_of(each.data), each.old_data.empty() ? "null" : map_of(each.old_data), "/ConfigMap", "ann",
                      "troupe"};
    const Verdict verdict = validate_config_map(context, asked.review());
    CHECK(verdict.denial.empty() == each.denial.empty());
    check_mentions(verdict.denial, each.denial);
    CHECK(verdict.warnings.empty() != each.warned);
  }
  const auto later = intern_resource_type("admission-later");
  CHECK(later < intern_resource_type("example.com/admission-only"));

  const std::string data = "'queues.yaml':" + bad;
  CHECK(validate_config_map(context, Asked{map_of(data), "null", "/ConfigMap"}.review()).denial == "");
  CHECK(validate_config_map(context, Asked{map_of(data, "x"), "null", "/ConfigMap", "ann", "troupe"}.review()).denial ==
        "");
  const Asked deletion{"null", map_of(data), "/ConfigMap", "ann", "troupe"};
  CHECK(validate_config_map(context, absl::StrReplaceAll(deletion.review(), {{"UPDATE", "DELETE"}})).denial == "");
}

}  // namespace troupe::kube::admission
