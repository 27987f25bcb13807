#include "runtime/kubernetes/volumes/pod_storage.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube {
namespace {

std::string required_of(const std::string& kind, const std::string& rules) {
  return "'affinity':{'" + kind + "':{'requiredDuringSchedulingIgnoredDuringExecution':" + rules + "}}";
}

std::string expression(const std::string& key, const std::string& comparison, const std::string& values = "") {
  return "'matchExpressions':[{'key':'" + key + "','operator':'" + comparison + "','values':[" + values + "]}]";
}

TEST_CASE_FIXTURE(Sketches, "kube rules for nodes") {
  const auto terms = [](const std::string& list) {
    return required_of("nodeAffinity", "{'nodeSelectorTerms':[{" + list + "}]}");
  };
  const auto tolerating = [](const std::string& members) { return "'tolerations':[{" + members + "}]"; };
  const auto tainted = [](const std::string& effect) {
    return "'taints':[{'key':'k','value':'v','effect':'" + effect + "'}]";
  };
  const std::string named = "'matchFields':[{'key':'metadata.name','operator':'NotIn','values':['n']}]";
  using enum NodeRule;
  // The pod's spec, the node's spec, and the rule that fails.
  const std::vector<std::tuple<std::string, std::string, std::optional<NodeRule>>> rows{
      {"'nodeSelector':{'zone':'a','size':'8'}", "", {}},
      {"'nodeSelector':{'zone':'a','size':'9'}," + terms(expression("zone", "Exists")), "", NodeSelector},
      {terms(expression("zone", "In", "'b','a'")), "", {}},
      {terms(expression("zone", "NotIn", "'a'")), "", NodeAffinity},
      {terms(expression("rack", "DoesNotExist")), "", {}},
      {terms(expression("size", "Gt", "'7'")), "", {}},
      {terms(expression("size", "Lt", "'7'")), "", NodeAffinity},
      {terms(""), "", NodeAffinity},
      {terms("},{" + expression("zone", "Exists")), "", {}},
      {terms(expression("zone", "Exists") + "," + named), "", NodeAffinity},
      {"'affinity':{'nodeAffinity':{'preferredDuringSchedulingIgnoredDuringExecution':[{}]}}", "", {}},
      {"", tainted("PreferNoSchedule"), {}},
      {"", tainted("NoExecute"), Taint},
      {tolerating("'key':'k','value':'v'"), tainted("NoSchedule"), {}},
      {tolerating("'key':'k'"), tainted("NoSchedule"), Taint},
      {tolerating("'key':'k','operator':'Gt','value':'v'"), tainted("NoSchedule"), Taint},
      {tolerating("'operator':'Exists'"), tainted("NoSchedule") + ",'unschedulable':true", {}},
      {tolerating("'operator':'Exists','effect':'NoExecute'"), "'unschedulable':true", Cordon},
      {tolerating("'key':'node.kubernetes.io/unschedulable','operator':'Exists'"), "'unschedulable':true", {}}};
  for (const auto& row : rows) {
    CAPTURE(std::get<0>(row) + std::get<1>(row));
    const Node node = read_node(
        parse("{'metadata':{'labels':{'zone':'a','size':'8'}},'spec':{" + std::get<1>(row) + "}}"), interners);
    CHECK((first_unmet(pod("", std::get<0>(row)).constraints->node, *node.traits, "n") == std::get<2>(row)));
  }
  check_mentions(pod("", terms(expression("zone", "Near"))).extras->blocked_reason, "\"Near\" is unknown");
}

TEST_CASE_FIXTURE(Sketches, "kube host ports and inline disks") {
  const auto port = [](const std::string& members, const std::string& list = "containers",
                       const std::string& more = "") {
    return "'" + list + "':[{'ports':[{" + members + "}]" + more + "}]";
  };
  const auto disk = [](const std::string& kind, const std::string& members, bool read_only) {
    return "'volumes':[{'" + kind + "':{" + members + ",'readOnly':" + (read_only ? "true" : "false") + "}}]";
  };
  const std::string web = port("'hostPort':80,'protocol':'TCP','hostIP':'10.0.0.1'");
  const std::string gce = "gcePersistentDisk";
  const std::string ebs = disk("awsElasticBlockStore", "'volumeID':'d'", true);
  const std::string rbd = disk("rbd", "'pool':'p','image':'i','monitors':['a','b']", false);
  const std::vector<std::tuple<std::string, std::string, bool>> rows{
      {web, port("'hostPort':80"), true},
      {web, port("'hostPort':80,'hostIP':'0.0.0.0'"), true},
      {web, port("'hostPort':80,'hostIP':'10.0.0.2'"), false},
      {web, port("'hostPort':80,'protocol':'UDP'"), false},
      {port("'containerPort':80"), port("'containerPort':80"), false},
      {web, port("'hostPort':80", "initContainers"), false},
      {web, port("'hostPort':80", "initContainers", ",'restartPolicy':'Always'"), true},
      {ebs, ebs, true},
      {disk(gce, "'pdName':'d'", true), disk(gce, "'pdName':'d'", true), false},
      {disk(gce, "'pdName':'d'", true), disk(gce, "'pdName':'d'", false), true},
      {disk(gce, "'pdName':'d'", false), disk(gce, "'pdName':'e'", false), false},
      {disk("iscsi", "'iqn':'d'", false), disk("iscsi", "'iqn':'d'", true), true},
      {rbd, disk("rbd", "'pool':'p','image':'i','monitors':['b','c']", true), true},
      {rbd, disk("rbd", "'pool':'p','image':'j','monitors':['b']", false), false}};
  for (const auto& row : rows) {
    CAPTURE(std::get<1>(row));
    const Pod ours = pod("", std::get<0>(row));
    const Pod foreign = pod("'uid':'u2'", std::get<1>(row) + ",'schedulerName':'other'");
    bool clashes = false;
    for (const HostPort& left : ours.constraints->ports) {
      for (const HostPort& right : foreign.constraints->ports) clashes |= clash(left, right);
    }
    CHECK(clashes == std::get<2>(row));
  }
}

// Which of three peers a term matches: a (v=1) and b (v=2) in the pod's namespace, and c (v=1) in one with team=x.
std::string peers_of(const PeerTerm& term) {
  std::string found;
  if (matches(term, {.scope = "ns", .labels = {{"v", "1"}}})) found += 'a';
  if (matches(term, {.scope = "ns", .labels = {{"v", "2"}}})) found += 'b';
  if (matches(term, {.scope = "far", .scope_labels = {{"team", "x"}}, .labels = {{"v", "1"}}})) found += 'c';
  return found;
}

TEST_CASE_FIXTURE(Sketches, "kube affinity terms") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"'namespaceSelector':{}", ""},
      {"'labelSelector':{}", "ab"},
      {"'labelSelector':{'matchLabels':{'v':'2'}}", "b"},
      {"'labelSelector':{},'namespaces':['far']", "c"},
      {"'labelSelector':{},'namespaceSelector':{}", "abc"},
      {"'labelSelector':{},'namespaceSelector':{'matchLabels':{'team':'x'}}", "c"},
      {"'labelSelector':{},'namespaces':['ns'],'namespaceSelector':{" + expression("team", "Exists") + "}", "abc"},
      {"'labelSelector':{},'matchLabelKeys':['v','absent']", "a"},
      {"'labelSelector':{},'mismatchLabelKeys':['v']", "b"},
      {"'labelSelector':{" + expression("v", "In", "'2'") + "},'matchLabelKeys':['v']", "b"}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const std::string terms = "[{'topologyKey':'zone'," + row.first + "}]";
    const PeerTerm term = pod("'labels':{'v':'1'}", required_of("podAffinity", terms)).constraints->affinity.at(0);
    CHECK(peers_of(term) == row.second);
    CHECK(term.topology == "zone");
    const Pod foreign = pod("'labels':{'v':'1'}", required_of("podAntiAffinity", terms) + ",'schedulerName':'other'");
    CHECK((foreign.constraints->anti_affinity.at(0) == term));
  }
}

TEST_CASE_FIXTURE(Sketches, "kube preferences") {
  const auto preferred = [](const std::string& kind, const std::string& terms) {
    return "'" + kind + "':{'preferredDuringSchedulingIgnoredDuringExecution':[" + terms + "]}";
  };
  const std::string on_ssd = "'preference':{" + expression("disk", "In", "'ssd'") + "}";
  const std::string peers = "{'weight':7,'podAffinityTerm':{'topologyKey':'zone','labelSelector':{}}}";
  const std::string spec =
      "'affinity':{" + preferred("nodeAffinity", "{'weight':3," + on_ssd + "},{'weight':4}") + "," +
      preferred("podAffinity", peers) + "," + preferred("podAntiAffinity", peers) +
      "},'topologySpreadConstraints':[{'maxSkew':2,'topologyKey':'zone','whenUnsatisfiable':'ScheduleAnyway'}]";
  const PeerTerm all_pods{.scopes = {"ns"}, .topology = "zone"};
  const Preferences expected{.nodes = {{3, {{"disk", Requirement::Test::In, {"ssd"}}}}},
                             .peers = {{7, all_pods}, {-7, all_pods}},
                             .spreads = {{{.topology = "zone"}, 2}}};
  CHECK(pod("", spec).constraints->preferred == expected);
  CHECK(pod("", spec + ",'schedulerName':'another'").constraints->preferred == Preferences{.peers = expected.peers});

  const Pod flawed = pod("", "'affinity':{" + preferred("nodeAffinity", "{'weight':101," + on_ssd + "}") + "}");
  CHECK(flawed.extras->blocked_reason == "");
  check_one_mentions(flawed.extras->warnings, "a weight must be from 1 to 100");

  const Node node = read_node(
      parse("{'metadata':{'name':'n'},'spec':{'taints':[{'key':'k','effect':'PreferNoSchedule'}]}}"), interners);
  CHECK(node.traits->soft_taints == std::vector<Taint>{{"k", "", "PreferNoSchedule"}});
}

TEST_CASE_FIXTURE(Sketches, "kube topology spread") {
  const auto spreads = [&](const std::string& members) {
    return pod("'labels':{'v':'1'}", "'topologySpreadConstraints':[{" + members +
                                         ",'maxSkew':2,'topologyKey':'zone','whenUnsatisfiable':'DoNotSchedule'}]")
        .constraints->spreads;
  };
  CHECK(spreads("'whenUnsatisfiable':'ScheduleAnyway'").empty());
  CHECK(peers_of(spreads("'labelSelector':{}").at(0).peers) == "");
  CHECK(peers_of(spreads("'matchLabelKeys':['v']").at(0).peers) == "");
  CHECK(peers_of(spreads("'labelSelector':{},'matchLabelKeys':['v']").at(0).peers) == "a");
  const Spread plain = spreads("'labelSelector':{" + expression("v", "Exists") + "}").at(0);
  CHECK(peers_of(plain.peers) == "ab");
  CHECK((plain.max_skew == 2 && plain.min_domains == 1 && plain.honours_choices && !plain.honours_taints));
  const Spread tuned = spreads("'minDomains':3,'nodeAffinityPolicy':'Ignore','nodeTaintsPolicy':'Honor'").at(0);
  CHECK((tuned.min_domains == 3 && !tuned.honours_choices && tuned.honours_taints));
}

TEST_CASE_FIXTURE(Sketches, "kube volumes restrict nodes") {
  const std::string zone = "'topology.kubernetes.io/zone':";
  const std::string old_zone = "'failure-domain.beta.kubernetes.io/zone':";
  const std::string local =
      "'nodeAffinity':{'required':{'nodeSelectorTerms':[{" + expression("disk", "Exists") + "}]}}";
  // The volume's labels and spec, the node's labels, and whether it passes.
  const std::vector<std::tuple<std::string, std::string, std::string, bool>> rows{
      {"", local, "'disk':''", true},
      {"", local, "", false},
      {zone + "'a__b'", "", zone + "'b'", true},
      {zone + "'a__b'", "", zone + "'c'", false},
      {zone + "'a'", "", "", true},
      {zone + "'a'", "", "'topology.kubernetes.io/region':'r'", false},
      {zone + "'a'", "", old_zone + "'a'", false},
      {old_zone + "'a'", "", zone + "'a'", true},
      {old_zone + "'a'", "", zone + "'a'," + old_zone + "'b'", false}};
  for (const auto& row : rows) {
    CAPTURE(std::get<0>(row) + std::get<2>(row));
    const Volume volume =
        read_volume(parse("{'metadata':{'labels':{" + std::get<0>(row) + "}},'spec':{" + std::get<1>(row) + "}}"));
    const Node node = read_node(parse("{'metadata':{'labels':{" + std::get<2>(row) + "}}}"), interners);
    const TraitsPtr traits = traits_of(pod(""), nullptr, {.choices = volume.choices}, interners);
    const auto expected = std::get<3>(row) ? std::nullopt : std::optional(NodeRule::Volume);
    CHECK((first_unmet(traits->constraints->node, *node.traits, "n") == expected));
  }
}

TEST_CASE_FIXTURE(Sketches, "kube claims hold a pod until they are usable") {
  const Volume volume{.name = "pv", .choices = {{NodeRule::Volume, {}}}};
  ChangeLog changes;
  StorageCache storage_cache(changes);
  storage_cache.put(volume);
  const auto storage = [&](const Pod& user, const std::string& sketch) {
    Claim claim = read_claim(parse(sketch));
    claim.ns = "ns";
    claim.name = "p-data";
    storage_cache.put(claim);
    return storage_of(user, storage_cache);
  };
  const Pod named = pod("", "'volumes':[{'persistentVolumeClaim':{'claimName':'p-data'}}]");
  const Pod ephemeral = pod("", "'volumes':[{'name':'data','ephemeral':{}}]");
  const std::string bound = "'spec':{'volumeName':'pv'},'status':{'phase':'Bound'}}";
  CHECK(storage(named, "{" + bound).blocked_reason == "");
  CHECK((storage(named, "{" + bound).constraints.choices == volume.choices));
  CHECK(
      storage(ephemeral, "{'metadata':{'ownerReferences':[{'uid':'u1','controller':true}]}," + bound).blocked_reason ==
      "");
  check_mentions(storage(ephemeral, "{" + bound).blocked_reason, "\"p-data\" was not created for this pod");
  check_mentions(storage(pod("", "'volumes':[{'name':'x','ephemeral':{}}]"), "{}").blocked_reason,
                 "\"p-x\" does not exist");
  check_mentions(storage(named, "{'metadata':{'deletionTimestamp':'now'}," + bound).blocked_reason, "being deleted");
  check_mentions(storage(named, "{'spec':{'volumeName':'pv'}}").blocked_reason, "not bound");
  check_mentions(storage(named, "{'status':{'phase':'Lost'}}").blocked_reason, "lost");
  check_mentions(storage(named, "{'spec':{'volumeName':'gone'}," + bound).blocked_reason,
                 "\"gone\", which does not exist");

  const VolumeConstraints single =
      storage(named, "{'spec':{'volumeName':'pv','accessModes':['ReadWriteOncePod']}," + bound).constraints;
  const TraitsPtr user = traits_of(named, nullptr, single, interners);
  const PeerTerm& shunned = user->constraints->anti_affinity.at(0);
  CHECK(matches(shunned, *traits_of(ephemeral, nullptr, single, interners)));
  CHECK_FALSE(matches(shunned, *traits_of(pod("'namespace':'far'"), nullptr, single, interners)));
  CHECK_FALSE(matches(shunned, *traits_of(named, nullptr, {}, interners)));
  CHECK(find_label(read_node(parse("{}"), interners).traits->labels, shunned.topology) != nullptr);
}

}  // namespace
}  // namespace troupe::kube
