#include "runtime/kubernetes/objects/write.hpp"

#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube {
namespace {

// Each pair is a JSON pointer and a sketch of what is there, empty for nothing.
void check_call(const Call& call, Method method, const std::string& path, const Tags& parts) {
  CHECK((call.method == method));
  CHECK(call.path == path);
  CHECK(call.content_type == (method == Method::Patch ? strategic_merge_patch_type : json_type));
  simdjson::dom::parser parser;
  const simdjson::dom::element body = parser.parse(call.body).value();
  for (const auto& part : parts) {
    CAPTURE(part.first);
    const auto found = body.at_pointer(part.first);
    CHECK((found.error() == simdjson::SUCCESS ? simdjson::minify(found.value_unsafe()) : "") == expanded(part.second));
  }
}

constexpr Time write_time(std::chrono::nanoseconds(1'500'000'999));

TEST_CASE_FIXTURE(Sketches, "kube calls on a pod name its UID") {
  const Pod target = pod("");
  const std::string path = "/api/v1/namespaces/ns/pods/p";
  CHECK(get_pod({"a b", "c/d?", ""}).path == "/api/v1/namespaces/a%20b/pods/c%2Fd%3F");
  check_call(bind_pod(target, "n\""), Method::Post, path + "/binding",
             {{"/metadata/uid", "'u1'"}, {"/target/name", "'n`'"}});
  check_call(delete_pod(target), Method::Delete, path, {{"/preconditions", "{'uid':'u1'}"}});
  check_call(mark_not_scheduled(target, {"r", "m"}, "", write_time), Method::Patch, path + "/status",
             {{"/metadata", "{'resourceVersion':'7','uid':'u1'}"},
              {"/status/conditions",
               "[{'lastTransitionTime':'1970-01-01T00:00:01Z','message':'m','reason':'r',"
               "'status':'False','type':'PodScheduled'}]"}});
  const Pod marked = pod("", "", "'conditions':[{'type':'PodScheduled','status':'False'}]");
  check_call(mark_not_scheduled(marked, {"r", "m"}, "", write_time), Method::Patch, path + "/status",
             {{"/status/conditions/0/lastTransitionTime", ""}});
  check_call(mark_disruption_target(target, "m", write_time), Method::Patch, path + "/status",
             {{"/metadata", "{'uid':'u1'}"},
              {"/status/conditions/0/type", "'DisruptionTarget'"},
              {"/status/conditions/0/status", "'True'"}});
  check_call(mark_failed(target, "r", "\xFF"), Method::Patch, path + "/status",
             {{"/metadata", "{'uid':'u1'}"}, {"/status", "{'message':'\uFFFD','phase':'Failed','reason':'r'}"}});
}

TEST_CASE("kube events keep to the API's limits") {
  const Reporter reporter{"yunikorn", "host"};
  std::string cut;
  for (int count = 0; count < 340; ++count) cut += "\uFFFD";
  check_call(
      create_pod_event({"ns", "a.b", "u"}, {true, "Why", "", std::string(900, '\xFF')}, reporter, write_time, 10),
      Method::Post, "/apis/events.k8s.io/v1/namespaces/ns/events",
      {{"/metadata/name", "'a-b.596832e7-a'"},
       {"/eventTime", "'1970-01-01T00:00:01.500000Z'"},
       {"/type", "'Warning'"},
       {"/action", "'Why'"},
       {"/note", "'" + cut + "...'"},
       {"/regarding", "{'apiVersion':'v1','kind':'Pod','name':'a.b','namespace':'ns','uid':'u'}"}});
  check_call(create_node_event({"n", "u"}, {false, "Why", "Act", "ok"}, reporter, write_time, 0), Method::Post,
             "/apis/events.k8s.io/v1/namespaces/default/events",
             {{"/type", "'Normal'"}, {"/action", "'Act'"}, {"/note", "'ok'"}, {"/regarding/kind", "'Node'"}});
}

TEST_CASE("kube placeholder names are valid for any text") {
  CHECK(placeholder_name("My_App.1", "_é", "s") == "tg-my-app-1-x-s");
  CHECK(placeholder_name(std::string(99, 'a'), std::string(99, 'g'), "0123456789").size() == 63);
}

TEST_CASE_FIXTURE(Sketches, "kube placeholders read back as members of their gang") {
  for (const std::string id : {"plain", "no label: value!"}) {
    const Pod originator = pod(
        absl::StrReplaceAll("'annotations':{'Y/app-id':'$','Y/queue':'root.$',", {{"$", id}}) +
            "'Y/user.info':'{`user`:`ann`}',"
            "'Y/schedulingPolicyParameters':'a=b','Y/"
            "task-groups':'[{`name`:`G`,`minMember`:1,`minResource`:{`cpu`:0.5},"
            "`labels`:{`l`:`1`,`Y/app-id`:`other`},`annotations`:{`n`:`2`,`Y/user.info`:`{}`},`nodeSelector`:{`s`:`3`},"
            "`Tolerations`:[{`KEY`:`k`}],`affinity`:{`NodeAffinity`:{}},"
            "`topologySpreadConstraints`:[{`maxskew`:1,`labelSelector`:{`matchlabels`:{`KEY`:`v`}}}]}]'}",
        "'priorityClassName':'high','imagePullSecrets':[{'name':'s'}]");
    const TaskGroup& group = originator.app_info->gang->groups.at(0);
    const Call call = create_placeholder(originator, group, "tg", {.image = "img", .run_as_user = 5});
    check_call(
        call, Method::Post, "/api/v1/namespaces/ns/pods",
        {{"/metadata/labels/yunikorn.apache.org~1app-id", id == "plain" ? "'plain'" : ""},
         {"/metadata/labels/l", "'1'"},
         {"/metadata/annotations/n", "'2'"},
         {"/metadata/ownerReferences",
          "[{'apiVersion':'v1','blockOwnerDeletion':true,'controller':false,"
          "'kind':'Pod','name':'p','uid':'u1'}]"},
         {"/spec/containers",
          "[{'image':'img','imagePullPolicy':'IfNotPresent','name':'pause','resources':"
          "{'limits':{'cpu':'0.5'},'requests':{'cpu':'0.5'}},'securityContext':{'allowPrivilegeEscalation':"
          "false,'capabilities':{'drop':['ALL']},'privileged':false,'readOnlyRootFilesystem':true}}]"},
         {"/spec/securityContext", "{'runAsNonRoot':true,'runAsUser':5,'seccompProfile':{'type':'RuntimeDefault'}}"},
         {"/spec/restartPolicy", "'Never'"},
         {"/spec/terminationGracePeriodSeconds", "0"},
         {"/spec/nodeSelector", "{'s':'3'}"},
         {"/spec/tolerations", "[{'key':'k'}]"},
         {"/spec/affinity", "{'nodeAffinity':{}}"},
         {"/spec/topologySpreadConstraints", "[{'labelSelector':{'matchLabels':{'KEY':'v'}},'maxSkew':1}]"}});

    const Pod placeholder = read_pod(parse(call.body), options, interners);
    ApplicationInfo expected = *originator.app_info;
    expected.task_group = "G";
    expected.owner = {"p", "u1"};
    CHECK((placeholder.placeholder && *placeholder.app_info == expected && *placeholder.size == group.size));
    CHECK(placeholder.extras->warnings.empty());
    CHECK(create_placeholder(placeholder, group, "tg", {.image = "img", .run_as_user = 5}).body == call.body);
  }
}

}  // namespace
}  // namespace troupe::kube
