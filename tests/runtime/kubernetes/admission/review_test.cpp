#include "runtime/kubernetes/admission/review.hpp"

#include <fmt/format.h>

#include "messages/resource_type.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube::admission {
namespace {

using Entries = std::map<std::string, std::string>;

constexpr const char* controller = "system:serviceaccount:kube-system:job-controller";

// The annotation that names a user in the group `ml`, as a member of a sketch.
std::string as(const std::string& user) { return "'Y/user.info':'{`groups`:[`ml`],`user`:`" + user + "`}'"; }

std::string pod_with(const std::string& annotations, const std::string& labels = "", const std::string& spec = "") {
  return "{'metadata':{'annotations':{" + annotations + "},'labels':{" + labels + "}},'spec':{" + spec + "}}";
}

std::string labelled(const std::string& user) { return "'Y/username':'" + user + "'"; }

constexpr const char* ours = "'schedulerName':'yunikorn'";

std::string holding(const std::string& pod) { return "{'spec':{'template':" + pod + "}}"; }

struct Asked {
  std::string object;
  std::string old_object = "null";
  std::string kind = "/Pod";
  std::string user = "ann";
  std::string space = "ns";

  std::string review() const {
    const std::size_t slash = kind.find('/');
    return expanded(
        fmt::format("{{'apiVersion':'admission.k8s.io/"
                    "v1','request':{{'uid':'r1','kind':{{'group':'{}','kind':'{}'}},'namespace':'{}',"
                    "'operation':'{}','userInfo':{{'username':'{}','groups':['ml']}},'object':{},'oldObject':{}}}}}",
                    kind.substr(0, slash), kind.substr(slash + 1), space, old_object == "null" ? "CREATE" : "UPDATE",
                    user, object, old_object));
  }
};

struct Hook {
  // The keys are without `admissionController.`.
  std::vector<std::string> configure(const Entries& settings) {
    ConfigMap map{.name = "yunikorn-configs"};
    for (const auto& [key, value] : settings) map.data["admissionController." + key] = value;
    MapPair maps;
    maps.put(map);
    return context.set_maps(maps);
  }

  // The object as the API server would store it.
  Json admitted(const Asked& asked) const {
    const Verdict verdict = rules(context, asked.review());
    REQUIRE(verdict.denial == "");
    return Json::parse(expanded(asked.object)).patch(Json::parse(verdict.patch.empty() ? "[]" : verdict.patch));
  }

  // "denied", or the user in the pod or template at `pointer`.
  std::string outcome(const Asked& asked, const std::string& pointer = "") const {
    if (!rules(context, asked.review()).denial.empty()) return "denied";
    const Json::json_pointer stamp(pointer + "/metadata/annotations/yunikorn.apache.org~1user.info");
    return Json::parse(admitted(asked).value(stamp, R"({"user":""})")).at("user");
  }

  Verdict (*rules)(const ReviewContext&, const std::string&) = mutate;
  ReviewContext context{{.space = "troupe", .account = "scheduler"}};
  Sketches sketches;
};

Json json_of(const std::string& sketch) { return Json::parse(expanded(sketch)); }

}  // namespace

TEST_CASE_FIXTURE(Hook, "admission: a bare pod is routed, stamped and labelled, and a second pass changes nothing") {
  for (const char* pod : {"{}", "{'metadata':{'labels':null},'spec':{'schedulerName':'other'}}",
                          "{'metadata':{'annotations':{'Y/user.info':'','Y/allow-preemption':'yes'}}}"}) {
    const Json stored = admitted({pod});
    CHECK(stored == json_of(pod_with(as("ann") + ",'Y/allow-preemption':'true'",
                                     "'Y/app-id':'yunikorn-ns-autogen','applicationId':'yunikorn-ns-autogen'",
                                     "'schedulerName':'yunikorn'")));
    CHECK(mutate(context, Asked{stored.dump()}.review()).patch == "");
  }
}

TEST_CASE_FIXTURE(Hook, "admission: a pod keeps any name of the scheduler, and is guarded under each") {
  context = ReviewContext({.names = {{"troupe", "volcano"}}});
  const auto named = [](const std::string& name) { return "'schedulerName':'" + name + "'"; };
  CHECK(admitted({pod_with("", "", named("volcano"))})["spec"]["schedulerName"] == "volcano");
  CHECK(admitted({pod_with("", "", named("yunikorn"))})["spec"]["schedulerName"] == "troupe");
  configure({{"filtering.processNamespaces", "^$"}});
  CHECK(outcome({pod_with(as("bob"), "", named("volcano"))}) == "denied");
  CHECK(outcome({pod_with(as("bob"), "", named("yunikorn"))}) == "bob");
}

TEST_CASE_FIXTURE(Hook, "admission: the pods and workloads of a bypassed scheduler are left alone") {
  configure({{"filtering.bypassSchedulers", "^other$,^yunikorn$"}});
  const std::string theirs = pod_with(as("bob"), "", "'schedulerName':'other'");
  for (const auto each : {mutate, stamp_user, validate_user}) {
    for (const Asked& asked : {Asked{theirs}, Asked{.object = holding(theirs), .kind = "batch/Job"}}) {
      const Verdict verdict = each(context, asked.review());
      CHECK(verdict.denial + verdict.patch == "");
    }
  }
  CHECK(admitted({pod_with("", "", "'schedulerName':'another'")})["spec"]["schedulerName"] == "yunikorn");
  CHECK(outcome({pod_with(as("bob"), "", ours)}) == "denied");
  const Asked moved{holding(pod_with(as("bob"), "", ours)), holding(theirs), "apps/Deployment"};
  CHECK(outcome(moved, "/spec/template") == "ann");
}

TEST_CASE_FIXTURE(Hook, "admission: labels") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {pod_with("", "'Y/app-id':'a','Y/queue':'q','queue':'r'"),
       "{'Y/app-id':'a','applicationId':'a','Y/queue':'q','queue':'q'}"},
      {"{'metadata':{'ownerReferences':[{}],'labels':{'Y/app-id':'a','Y/queue':'q','queue':'r'}}}",
       "{'Y/app-id':'a','applicationId':'a','Y/queue':'q','queue':'r'}"},
      {pod_with("'Y/app-id':'a'"), "{}"},
      {pod_with("", "'applicationId':'a'"), "{'applicationId':'a'}"},
      {pod_with("", "'spark-app-selector':'a'"), "{'spark-app-selector':'a'}"},
  };
  for (const auto& each : cases) CHECK(admitted({each.first})["metadata"]["labels"] == json_of(each.second));
}

TEST_CASE_FIXTURE(Hook, "admission: a generated ID is the one that the scheduler would make, and a valid label") {
  for (const bool unique : {false, true}) {
    configure({{"filtering.generateUniqueAppId", unique ? "true" : "false"}});
    for (const std::size_t length : {1, 26, 53, 63}) {
      const std::string space(length, 'n');
      const Json bare =
          json_of("{'metadata':{'uid':'u1','namespace':'" + space + "'},'spec':{'schedulerName':'yunikorn'}}");
      const auto id_of = [&](const Json& pod, bool unique_ids) {
        return read_pod(sketches.parse(pod.dump()), {.unique_application_ids = unique_ids}, sketches.interners)
            .app_info->application;
      };
      const Json stored = admitted({.object = bare.dump(), .space = space});
      CHECK(id_of(stored, !unique) == id_of(bare, unique));
      CHECK(stored["metadata"].contains("labels") == (unique || length != 53));
    }
  }
}

TEST_CASE_FIXTURE(Hook, "admission: allow-preemption comes from the pod, else from a class that is known") {
  context.put_priority_class(
      sketches.parse("{'metadata':{'name':'safe','annotations':{'Y/allow-preemption':'false'}}}"));
  const auto written = [&](const std::string& annotations) {
    return admitted({pod_with(annotations, "", "'priorityClassName':'safe'")})["metadata"]["annotations"].value(
        "yunikorn.apache.org/allow-preemption", "");
  };
  CHECK(written("") == "false");
  CHECK(written("'Y/allow-preemption':'true'") == "true");
  context.remove_priority_class("safe");
  CHECK(written("") == "");
}

TEST_CASE_FIXTURE(Hook, "admission: namespaces") {
  struct Case {
    std::string space;
    Entries settings;
    std::string annotations;
    bool routed;
    bool labelled;
  };
  const std::vector<Case> cases{
      {"kube-system", {}, "", false, false},
      {"kube-system", {}, "'Y/namespace.enableYuniKorn':'true'", true, true},
      {"kube-system", {{"filtering.bypassNamespaces", "^$"}}, "", true, true},
      {"ns", {}, "'Y/namespace.enableYuniKorn':'false','Y/namespace.generateAppId':'true'", false, false},
      {"ns", {}, "'Y/namespace.enableYuniKorn':'perhaps','Y/namespace.generateAppId':'false'", true, false},
      {"my-spark-1", {{"filtering.processNamespaces", "^ray$, spark,\r\n"}}, "", true, true},
      {"ray-2", {{"filtering.processNamespaces", "^ray$, spark,"}}, "", false, false},
      {"ns", {{"filtering.processNamespaces", "ns"}, {"filtering.bypassNamespaces", "s"}}, "", false, false},
      {"ns", {{"filtering.labelNamespaces", "other"}}, "", true, false},
      {"ns", {{"filtering.noLabelNamespaces", "ns"}}, "", true, false},
      {"ns", {{"filtering.noLabelNamespaces", "ns"}}, "'Y/namespace.generateAppId':'true'", true, true},
  };
  for (const Case& each : cases) {
    CAPTURE(&each - cases.data());
    CHECK(configure(each.settings).empty());
    context.put_namespace(
        sketches.parse("{'metadata':{'name':'" + each.space + "','annotations':{" + each.annotations + "}}}"));
    const Json stored = admitted({.object = "{'metadata':{}}", .space = each.space});
    CHECK(stored.contains("spec") == each.routed);
    CHECK(stored["metadata"].contains("annotations") == each.routed);
    CHECK(stored["metadata"].contains("labels") == each.labelled);
    context.remove_namespace(each.space);
  }
}

TEST_CASE_FIXTURE(Hook, "admission: the user of a pod") {
  const std::string bobs = pod_with(as("bob"), "", ours);
  const std::string none = pod_with("", "", ours);
  const std::string bobs_by_label = pod_with("", labelled("bob"), ours);
  const Entries bypass{{"accessControl.bypassAuth", "true"}};
  const std::vector<std::tuple<Asked, std::string, Entries>> cases{
      {{bobs}, "denied", {}},
      {{.object = bobs, .space = "kube-system"}, "denied", {}},
      {{pod_with(as("bob"))}, "denied", {}},
      {{pod_with(as("bob"), "'app':'yunikorn'", ours)}, "denied", {}},
      {{pod_with(as("bob"), "'app':'yunikorn'")}, "bob", {}},
      {{.object = none, .space = "kube-system"}, "ann", {}},
      {{bobs_by_label}, "denied", {}},
      {{pod_with(as("ann"), labelled("bob"))}, "denied", {}},
      {{pod_with("", labelled("ann"))}, "ann", {}},
      {{.object = bobs_by_label, .user = controller}, "", {}},
      {{bobs_by_label}, "", bypass},
      {{bobs_by_label, none}, "denied", {}},
      {{none, bobs_by_label}, "denied", {}},
      {{pod_with(as("bob")), pod_with("")}, "bob", {}},
      {{.object = pod_with("", labelled("")), .kind = "/Binding"}, "denied", {}},
      {{.object = bobs, .user = "system:kube-controller-manager"}, "bob", {}},
      {{pod_with("", "'app':'yunikorn'")}, "", {}},
      {{pod_with("", "'app':'yunikorn'", "'schedulerName':'yunikorn'")}, "ann", {}},
      {{pod_with(as("ann"))}, "ann", {}},
      {{pod_with("'Y/user.info':'{`user`:`ann`}'")}, "ann", {}},
      {{pod_with("'Y/user.info':'{`user`:`ann`,`groups`:[`ml`,`admins`]}'")}, "denied", {}},
      {{pod_with("'Y/user.info':'{`user`:`ann`,`groups`:[`ml`],`user`:`bob`}'")}, "denied", {}},
      {{pod_with("'Y/user.info':'{`user`:`ann`,`groups`:[`ml`],`Groups`:[`admins`]}'")}, "denied", {}},
      {{pod_with("'Y/user.info':'{`user`:`ann`,`groups`:[`ml`],`USER`:`bob`}'")}, "denied", {}},
      {{.object = bobs, .user = controller}, "bob", {}},
      {{.object = bobs, .user = controller}, "denied", {{"accessControl.trustControllers", "false"}}},
      {{.object = pod_with("'Y/user.info':'bob'"), .user = controller}, "denied", {}},
      {{.object = pod_with(as("b b")), .user = controller}, "denied", {}},
      {{bobs}, "bob", {{"accessControl.systemUsers", "^ann$"}}},
      {{bobs}, "bob", {{"accessControl.externalUsers", "x,an"}}},
      {{bobs}, "bob", {{"accessControl.externalGroups", "^ml$"}}},
      {{bobs}, "bob", bypass},
      {{none}, "", bypass},
      {{.object = bobs, .user = "scheduler"}, "bob", {}},
      {{.object = none, .user = "scheduler"}, "", {}},
      {{.object = none, .user = "system:serviceaccount:ns:spark"}, "system:serviceaccount:ns:spark", {}},
      {{.object = none, .user = "auth0|17"}, "auth0|17", {}},
      {{.object = none, .user = "no!such"}, "denied", {}},
      {{bobs, bobs}, "bob", {}},
      {{none, none}, "", {}},
      {{none, bobs}, "denied", bypass},
      {{pod_with(as("ann"), "", ours), bobs}, "denied", {}},
      {{bobs, none, "/Pod", controller}, "denied", {}},
      {{.object = none, .kind = "/Binding"}, "", {}},
      {{.object = pod_with("'Y/user.info':''"), .kind = "/Binding"}, "denied", {}},
      {{.object = bobs, .kind = "example.com/Pod"}, "bob", {}},
  };
  for (const auto& each : cases) {
    CAPTURE(std::get<Asked>(each).review());
    configure(std::get<Entries>(each));
    CHECK(outcome(std::get<Asked>(each)) == std::get<std::string>(each));
  }
}

TEST_CASE_FIXTURE(Hook, "admission: only the scheduler writes a pod's admission record") {
  const auto record = [](const std::string& scheduler, const std::string& queue) {
    return "'troupe/admission':'{`scheduler`:`" + scheduler + "`,`queue`:`" + queue + "`}'";
  };
  const std::string bare = pod_with("", "", ours);
  const std::string recorded = pod_with(record("yunikorn", "a"), "", ours);
  const std::string edited = pod_with(record("yunikorn", "b"), "", ours);
  const std::vector<std::pair<Asked, std::string>> undone{
      {{edited, recorded}, recorded},
      {{bare, recorded}, recorded},
      {{recorded, bare}, bare},
      {{edited, recorded, "/Pod", controller}, recorded},
      {{.object = recorded, .kind = "/Binding"}, bare},
  };
  for (const auto& each : undone) {
    const Asked& asked = each.first;
    CAPTURE(asked.review());
    CHECK(admitted(asked) == json_of(each.second));
    check_one_mentions(stamp_user(context, asked.review()).warnings, "troupe/admission");
    check_mentions(validate_user(context, asked.review()).denial, "troupe/admission");
  }
  const std::vector<Asked> untouched{
      {pod_with(record("yunikorn", "a"), "'new':'label'", ours), recorded},
      {pod_with(record("yunikorn", "a") + "," + as("ann"), "", ours)},
      {pod_with(record("yunikorn", "b")), pod_with(record("yunikorn", "a"))},
      {.object = recorded, .kind = "/Binding", .user = "scheduler"},
      {.object = pod_with(record("second-troupe", "a")), .kind = "/Binding"},
  };
  for (const Asked& asked : untouched) {
    CAPTURE(asked.review());
    CHECK(stamp_user(context, asked.review()).patch == "");
    CHECK(validate_user(context, asked.review()).denial == "");
  }
}

TEST_CASE_FIXTURE(Hook, "admission: a new workload's template gets its user, and nothing else") {
  for (const std::string kind : {"/ReplicationController", "apps/DaemonSet", "apps/Deployment", "apps/ReplicaSet",
                                 "apps/StatefulSet", "batch/CronJob", "batch/Job"}) {
    CAPTURE(kind);
    const auto workload = [&](const std::string& pod) {
      return kind == "batch/CronJob" ? "{'spec':{'jobTemplate':" + holding(pod) + "}}" : holding(pod);
    };
    CHECK(admitted({.object = workload("{}"), .kind = kind}) ==
          json_of(workload("{'metadata':{'annotations':{" + as("ann") + "}}}")));
    CHECK(admitted({.object = workload("{}"), .kind = kind, .space = "kube-system"}) == json_of(workload("{}")));
    const std::string bobs = workload(pod_with(as("bob")));
    CHECK(outcome({.object = bobs, .kind = kind}) == "denied");
    CHECK(admitted({.object = bobs, .kind = kind, .user = controller}) == json_of(bobs));
    const Verdict unstamped =
        mutate(context, Asked{.object = workload("{}"), .kind = kind, .user = controller}.review());
    CHECK(unstamped.patch.empty() == (kind == "apps/ReplicaSet"));
  }
}

TEST_CASE_FIXTURE(Hook, "admission: whoever changes a template's pods becomes their user") {
  const auto of = [](const std::string& user, const std::string& spec = "") {
    return holding(pod_with(user.empty() ? "" : as(user), "", spec));
  };
  const auto by_label = [](const std::string& user, const std::string& spec = "") {
    return holding(pod_with("", labelled(user), spec));
  };
  const std::string other = "'hostname':'new'";
  const std::vector<std::pair<Asked, std::string>> cases{
      {{of("bob"), of("bob"), "apps/Deployment"}, "bob"},
      {{of(""), of("bob"), "apps/Deployment"}, "bob"},
      {{of(""), of(""), "apps/Deployment"}, ""},
      {{holding(pod_with(as("bob") + ",'kubectl.kubernetes.io/restartedAt':'1'")), of("bob"), "apps/Deployment"},
       "bob"},
      {{of("cy"), of("bob"), "apps/Deployment"}, "denied"},
      {{of("cy"), of(""), "apps/Deployment"}, "denied"},
      {{of("ann"), of("bob"), "apps/Deployment"}, "ann"},
      {{of("bob", other), of("bob"), "apps/Deployment"}, "ann"},
      {{of("cy", other), of("bob"), "apps/Deployment"}, "ann"},
      {{of("", other), of(""), "apps/Deployment"}, "ann"},
      {{holding(pod_with(as("bob"), "'queue':'q'")), of("bob"), "apps/Deployment"}, "ann"},
      {{of("bob", other), of("bob"), "apps/Deployment", "ann", "kube-system"}, "ann"},
      {{of("", other), of(""), "apps/Deployment", "ann", "kube-system"}, ""},
      {{of("bob", other), of("bob"), "apps/Deployment", controller}, "bob"},
      {{of("cy", other), of("bob"), "apps/Deployment", controller}, "cy"},
      {{of("", other), of(""), "batch/Job"}, ""},
      {{of("", other), of("bob"), "batch/Job"}, "bob"},
      {{of("cy", other), of("bob"), "batch/Job"}, "denied"},
      {{by_label("bob"), of(""), "apps/Deployment"}, "denied"},
      {{by_label("bob"), of(""), "batch/Job"}, "denied"},
      {{by_label("ann"), by_label("bob"), "batch/Job"}, "ann"},
      {{by_label("bob"), by_label("bob"), "apps/Deployment"}, ""},
      {{by_label("bob", other), by_label("bob"), "apps/Deployment"}, "ann"},
      {{by_label("bob", other), by_label("bob"), "apps/Deployment", controller}, ""},
  };
  for (const auto& each : cases) {
    CAPTURE(each.first.review());
    CHECK(outcome(each.first, "/spec/template") == each.second);
  }
}

TEST_CASE_FIXTURE(Hook, "admission: without routing, only the scheduler's pods and templates get a user") {
  rules = stamp_user;
  const Json anns = json_of(pod_with(as("ann"), "", ours));
  CHECK(admitted({pod_with("", "", ours)}) == anns);
  CHECK(admitted({pod_with("'Y/user.info':'{`user`:`ann`}'", "", ours)}) == anns);
  CHECK(admitted({pod_with(as("bob"))}) == json_of(pod_with(as("bob"))));
  CHECK(outcome({.object = pod_with("", "", ours), .user = controller}) == "");
  const auto of_template = [&](const std::string& pod) {
    return outcome({.object = holding(pod), .kind = "batch/Job"}, "/spec/template");
  };
  CHECK(of_template(pod_with("", "", ours)) == "ann");
  CHECK(of_template(pod_with("")) == "");
  CHECK(of_template(pod_with(as("bob"))) == "denied");
  CHECK(of_template(pod_with("", labelled("bob"))) == "denied");
}

TEST_CASE_FIXTURE(Hook, "admission: validation passes a claim only as stamping leaves it") {
  const std::string bobs = holding(pod_with(as("bob"), "", ours));
  const std::string changed = "'hostname':'new'," + std::string(ours);
  const std::string revision = "{'data':{'spec':{'Template':{'METADATA':{'annotations':{" + as("bob") + "}}}}}}";
  const std::vector<std::pair<Asked, bool>> cases{
      {{pod_with("", "", ours)}, true},
      {{pod_with(as("ann"), "", ours)}, true},
      {{pod_with(as("bob"), "", ours)}, false},
      {{pod_with("'Y/user.info':'{`user`:`ann`}'", "", ours)}, false},
      {{pod_with("", labelled("ann"), ours)}, false},
      {{bobs, bobs, "apps/Deployment"}, true},
      {{holding(pod_with(as("ann"), "", changed)), bobs, "apps/Deployment"}, true},
      {{holding(pod_with(as("bob"), "", changed)), bobs, "apps/Deployment"}, false},
      {{holding(pod_with("", "", ours)), bobs, "apps/Deployment"}, false},
      {{.object = revision, .kind = "apps/ControllerRevision"}, false},
      {{.object = revision, .kind = "apps/ControllerRevision", .user = controller}, true},
      {{.object = "{'data':" + holding(pod_with("")) + "}", .kind = "apps/ControllerRevision"}, true},
  };
  for (const auto& each : cases) {
    CAPTURE(each.first.review());
    const Verdict verdict = validate_user(context, each.first.review());
    CHECK(verdict.denial.empty() == each.second);
    CHECK(verdict.patch == "");
  }
}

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

TEST_CASE_FIXTURE(Hook, "admission: what is not a review is refused with the cause") {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"", "not JSON"},
      {std::string(2000, '[') + std::string(2000, ']'), "too deep"},
      {"[]", "must be an object"},
      {R"({"apiVersion":"admission.k8s.io/v1beta1"})", "apiVersion must be"},
      {R"({"apiVersion":"admission.k8s.io/v1"})", "no request"},
      {Asked{"null"}.review(), "no object"},
      {Asked{"{'metadata':{'labels':[]}}"}.review(), "must be an object"},
  };
  for (const auto& each : cases) {
    CHECK_THROWS_WITH_AS(mutate(context, each.first), doctest::Contains(each.second), BadReview);
  }
}

}  // namespace troupe::kube::admission
