// Which pods the webhook sends to the scheduler, and the labels that it gives them.
#include "tests/runtime/kubernetes/admission/hook.hpp"

namespace troupe::kube::admission {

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

}  // namespace troupe::kube::admission
