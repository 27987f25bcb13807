// The webhook's guard on users and admission records, and on the form of a review.
#include "tests/runtime/kubernetes/admission/hook.hpp"

namespace troupe::kube::admission {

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
