#include "runtime/kubernetes/objects/core_values.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube {
namespace {

std::string tags_text(const Tags& tags) {
  std::string text;
  for (const auto& [key, value] : tags) text.append(key).append("=").append(value).append(" ");
  return text;
}

TEST_CASE_FIXTURE(Sketches, "kube application IDs and queues come from the first source that is given") {
  const std::string long_space = "'namespace':'" + std::string(60, 'n') + "'";
  // Metadata, application, queue, warning.
  const std::vector<std::array<std::string, 4>> rows{
      {"'labels':{'Y/app-id':'a'},'annotations':{'Y/app-id':'b'}", "a", "", "says \"b\""},
      {"'labels':{'Y/app-id':'','applicationId':'c'},'annotations':{'Y/app-id':'b'}", "b", "", "applicationId"},
      {"'labels':{'spark-app-selector':'d','applicationId':'c'}", "c", "", "spark-app-selector"},
      {"'labels':{'spark-app-selector':'d','queue':'z'}", "d", "z", ""},
      {"'labels':{'Y/app-id':'a','applicationId':'a','Y/queue':'x'},'annotations':{'Y/queue':'y'}", "a", "x", "\"y\""},
      {"'labels':{'queue':'z'},'annotations':{'Y/queue':'y'}", "yunikorn-ns-autogen", "y", "\"z\""},
      {"'labels':{'applicationId':'ns-uniqueautogen'}", "ns-u1", "", ""},
      {long_space, "yunikorn-" + std::string(54, 'n'), "", ""},
      {"'annotations':{'Y/app-id':'" + std::string(5000, 'a') + "'}", "yunikorn-ns-autogen", "", "longer than"}};
  for (const auto& row : rows) {
    const Pod read = pod(row[0]);
    CHECK(read.app_info->application == row[1]);
    CHECK(read.app_info->queue == row[2]);
    check_one_mentions(read.extras->warnings, row[3]);
    CHECK(read.extras->blocked_reason.empty() == (row[3] != "longer than"));
  }
  options.unique_application_ids = true;
  CHECK(pod(long_space).app_info->application == std::string(26, 'n') + "-u1");
}

TEST_CASE_FIXTURE(Sketches, "kube users") {
  const std::vector<std::array<std::string, 3>> rows{{"", "nobody", ""},
                                                     {"{`user`:`ann`,`groups`:[`a`,`b`]}", "ann a b", ""},
                                                     {"\xEF\xBB\xBF{`User`:`ann`}\\r\\n", "ann", ""},
                                                     {"{`groups`:[`a`]}", "nobody", "no user"},
                                                     {"{`user`:`ann`,`groups`:`a`}", "nobody", "must be a list"},
                                                     {"ann", "nobody", "not JSON"}};
  for (const auto& row : rows) {
    const Pod read = annotated("'Y/user.info':'" + row[0] + "'");
    std::string user = read.app_info->user;
    for (const std::string& group : read.app_info->groups) user += " " + group;
    CHECK(user == row[1]);
    check_one_mentions(read.extras->warnings, row[2]);
  }
}

TEST_CASE_FIXTURE(Sketches, "kube pod states") {
  const Pod plain = pod("");
  CHECK((plain.uid + plain.ns + plain.name + plain.version) == "u1nsp7");
  CHECK_FALSE((plain.gated || plain.terminating || plain.finished() || plain.not_scheduled));
  CHECK(pod("", "'schedulingGates':[{'name':'g'}]").gated);
  CHECK(pod("'deletionTimestamp':'2026-01-01T00:00:00Z'").terminating);
  CHECK(pod("", "", "'phase':'Succeeded'").finished());
  CHECK(pod("", "", "'phase':'Failed'").finished());
  CHECK_FALSE(pod("", "", "'phase':'Unknown'").finished());
  const Pod marked = pod("", "", "'conditions':[{'type':'PodScheduled','status':'False','reason':'r','message':'m'}]");
  CHECK((*marked.not_scheduled == NotScheduled{"r", "m"}));
  check_mentions(pod("", "'resourceClaims':[{'resourceClaimName':7}]").extras->blocked_reason, "resource claims");
  check_one_mentions(pod("'creationTimestamp':'noon'").extras->warnings, "\"noon\" is not a time");
  options.scheduler_names = {{"troupe", "volcano"}};
  CHECK_FALSE(pod("'labels':{'applicationId':'a'}").ours());
  CHECK(pod("", "'schedulerName':'troupe'").ours());
  CHECK(pod("", "'schedulerName':'volcano'").ours());
}

TEST_CASE_FIXTURE(Sketches, "kube readers survive objects of any form") {
  for (const char* text : {"[]", "{'metadata':1,'spec':[],'status':'x','data':3}", "{'metadata':{'labels':[1]}}"}) {
    const simdjson::dom::element object = parse(text);
    const Pod read = read_pod(object, options, interners);
    CHECK((read.size && read.constraints && !read.extras->blocked_reason.empty()));
    CHECK(read_node(object, interners).traits->taints.size() == 1);
    CHECK_FALSE(read_namespace(object, interners).warnings.empty());
    CHECK_FALSE(read_volume(object).problem.empty());
    CHECK(read_claim(object).volume.empty());
    CHECK(read_priority_class(object).allow_preemption);
    CHECK(read_config_map(object).data.empty());
  }
}

TEST_CASE_FIXTURE(Sketches, "kube pods of one job share their parts") {
  const std::string metadata = "'labels':{'a':'b'},'annotations':{'Y/task-groups':'[]'}";
  const Pod first = pod(metadata, "'nodeSelector':{'a':'1','b':'2'}");
  const Pod second = pod(metadata + ",'uid':'u2','name':'q'", "'nodeSelector':{'b':'2','a':'1'}");
  CHECK((first.app_info == second.app_info && first.size == second.size &&
         first.labels.items().data() == second.labels.items().data()));
  CHECK((traits_of(first, nullptr, {}, interners) == traits_of(second, nullptr, {}, interners)));
  CHECK((first.constraints != pod("").constraints));
}

TEST_CASE_FIXTURE(Sketches, "kube pods share each label with other pods, and all of them with their traits and ask") {
  const Pod first = pod("'labels':{'index':'1','job':'j'}");
  const Pod second = pod("'labels':{'index':'2','job':'j'}");
  CHECK(find_label(first.labels, "job") == find_label(second.labels, "job"));
  const auto ask = ask_of(first, traits_of(first, nullptr, {}, interners), nullptr);
  CHECK(ask->tags.empty());
  CHECK(ask->pod_labels.items().data() == first.labels.items().data());
  CHECK(ask->traits->labels.items().data() == first.labels.items().data());
}

TEST_CASE_FIXTURE(Sketches, "kube asks") {
  const std::string on_node =
      "'affinity':{'nodeAffinity':{'requiredDuringSchedulingIgnoredDuringExecution':{'nodeSelectorTerms':["
      "{'matchFields':[{'key':'metadata.name','operator':'In','values':['n1']}]},"
      "{'matchFields':[{'key':'metadata.name','operator':'In','values':['n2','n3']}]}]}}}";
  const Pod daemon = pod("'labels':{'a':'b'},'ownerReferences':[{'kind':'DaemonSet'}]",
                         on_node + ",'priority':-5,'preemptionPolicy':'Never'");
  const auto ask = ask_of(daemon, nullptr, nullptr);
  CHECK(tags_text(all_tags_of(*ask)) ==
        expanded("creationTime=86400 kubernetes.io/label/a=b kubernetes.io/meta/namespace=ns "
                 "kubernetes.io/meta/podName=p Y/requiredNode=n2 "));
  CHECK((ask->key == "u1" && ask->application == "yunikorn-ns-autogen" && ask->required_node == "n2"));
  CHECK((ask->priority == -5 && !ask->may_preempt && ask->created == Time(std::chrono::hours(24))));
  CHECK(pod("", on_node).extras->required_node.empty());

  for (const auto& [owner, tag] : {std::pair{"Node", "foreign=static"}, {"Job", "foreign=default"}}) {
    const auto foreign = ask_of(
        pod("'ownerReferences':[{'kind':'" + std::string(owner) + "'}]", "'schedulerName':'other'"), nullptr, nullptr);
    CHECK((foreign->foreign && !foreign->may_be_preempted && foreign->application.empty()));
    check_mentions(tags_text(all_tags_of(*foreign)), tag);
  }

  const std::vector<std::tuple<std::string, std::string, bool>> victims{
      {"", "", true},      {"false", "true", false}, {"true", "false", true}, {"", "false", false},
      {"False", "", true}, {"True", "false", false}, {"", "no", true}};
  for (const auto& [own, of_class, expected] : victims) {
    const PriorityClass priority_class =
        read_priority_class(parse("{'metadata':{'annotations':{'Y/allow-preemption':'" + of_class + "'}}}"));
    const bool right =
        ask_of(annotated("'Y/allow-preemption':'" + own + "'"), nullptr, &priority_class)->may_be_preempted == expected;
    CHECK(right);
  }
}

TEST_CASE_FIXTURE(Sketches, "kube namespace annotations become quotas") {
  // Annotations, maximum | guaranteed | applications, warning.
  const std::vector<std::array<std::string, 3>> rows{
      {"'Y/namespace.quota':'{`cpu`:`1.5`,`memory`:`0`}','Y/namespace.max.memory':'9'", "memory:0,vcore:1500|-|0", ""},
      {"'Y/namespace.max.cpu':'2','Y/namespace.max.memory':'1k'", "memory:1000,vcore:2000|-|0", ""},
      {"'Y/namespace.guaranteed':'{`memory`:`1Ki`}','Y/namespace.maxApps':'3'", "-|memory:1024|3", ""},
      {"'Y/namespace.quota':'{`cpu`:`0`}','Y/namespace.max.cpu':'2'", "-|-|0", "sets no limit"},
      {"'Y/namespace.quota':'{`cpu`:`0`,`nvidia.com/gpu`:`0`}'", "nvidia.com/gpu:0|-|0", ""},
      {"'Y/namespace.guaranteed':'{`nvidia.com/gpu`:`0`}'", "-|-|0", "only zeros"},
      {"'Y/namespace.quota':'{`gpu`:`2`}'", "gpu:2|-|0", "did you mean nvidia.com/gpu?"},
      {"'Y/namespace.quota':'{`cpu`:1}','Y/namespace.maxApps':'3'", "-|-|3", "must be a string"},
      {"'Y/namespace.guaranteed':'{`cpu`:`-1`,`memory`:`1`}'", "-|-|0", "negative"},
      {"'Y/namespace.maxApps':'-1'", "-|-|0", "namespace.maxApps"}};
  for (const auto& row : rows) {
    const Namespace ns = read_namespace(parse("{'metadata':{'annotations':{" + row[0] + "}}}"), interners);
    const Quota quota = application_of(pod(""), &ns, false).queue_quota;
    CHECK(to_string(quota.max) + "|" + to_string(quota.guaranteed) + "|" + std::to_string(quota.max_applications) ==
          row[1]);
    check_one_mentions(ns.warnings, row[2]);
  }
}

TEST_CASE_FIXTURE(Sketches, "kube applications") {
  const Namespace ns = read_namespace(parse("{'metadata':{'annotations':{'Y/parentqueue':'dev'}}}"), interners);
  const Pod first = pod(
      "'labels':{'applicationId':'a','queue':'q'},'annotations':{'Y/task-groups':'[{`name`:`g`,`minMember`:2,"
      "`minResource`:{}}]','Y/schedulingPolicyParameters':'gangSchedulingStyle=Hard placeholderTimeoutInSeconds=9'}",
      "'imagePullSecrets':[{'name':'s'},{'name':'t'}]");
  const ApplicationSpec spec = application_of(first, &ns, false);
  CHECK(tags_text(spec.tags) ==
        expanded("application.create.force=false imagePullSecrets=s,t namespace=ns namespace.parentqueue=dev "
                 "Y/creationTime=86400 Y/schedulingPolicyParameters=gangSchedulingStyle=Hard "
                 "placeholderTimeoutInSeconds=9 Y/task-groups=[{'name':'g','minMember':2,'minResource':{}}] "));
  CHECK((spec.name == "a" && spec.queue == "q" && spec.user.name == "nobody" && to_string(spec.gang) == "pods:2"));
  CHECK((spec.hard && spec.placeholder_timeout == std::chrono::seconds(9) && spec.created == first.created));
  CHECK_FALSE(spec.forced);
  CHECK(application_of(first, nullptr, true).forced);
  CHECK(application_of(pod("", "'nodeName':'n'"), nullptr, false).forced);
}

TEST_CASE_FIXTURE(Sketches, "kube nodes") {
  const Node node = read_node(
      parse("{'metadata':{'name':'n'},'status':{'allocatable':{'cpu':'3900m','memory':'?','pods':'110'}}}"), interners);
  const AddNode addition = addition_of(node, true);
  CHECK(to_string(*addition.capacity) == "pods:110,vcore:3900");
  CHECK(tags_text(addition.attributes) == "si.io/hostname=n si.io/rackname=/rack-default ");
  check_one_mentions(node.warnings, "\"memory\"");
}

}  // namespace
}  // namespace troupe::kube
