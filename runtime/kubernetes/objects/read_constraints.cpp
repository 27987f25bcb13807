#include "runtime/kubernetes/objects/read_constraints.hpp"

#include <array>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::kube {
namespace {

using Test = Requirement::Test;

constexpr std::string_view required_rules = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view preferred_rules = "preferredDuringSchedulingIgnoredDuringExecution";

Requirement read_requirement(const Field& expression) {
  constexpr std::array<std::pair<std::string_view, Test>, 6> operators{{{"In", Test::In},
                                                                        {"NotIn", Test::NotIn},
                                                                        {"Exists", Test::Exists},
                                                                        {"DoesNotExist", Test::Absent},
                                                                        {"Gt", Test::Greater},
                                                                        {"Lt", Test::Less}}};
  const std::string_view written = expression["operator"].text();
  for (const auto& [name, test] : operators) {
    if (name == written) return {expression["key"].string(), test, expression["values"].strings()};
  }
  throw Malformed("the operator " + excerpt(written) + " is unknown");
}

Selector selector_of(const Tags& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) selector.push_back({key, Test::In, {value}});
  return selector;
}

void add_expressions(const Field& holder, Selector& selector) {
  for (const Field& expression : holder["matchExpressions"].items()) selector.push_back(read_requirement(expression));
}

// Newer API servers have merged these keys already, with the values that the pod had at its creation.
void merge_label_keys(const Field& keys, Test test, const SharedLabels& labels, Selector& selector) {
  if (!keys) return;
  absl::flat_hash_set<std::string> merged;
  for (const Requirement& requirement : selector) {
    if (requirement.test == test) merged.insert(requirement.key);
  }
  for (const std::string& key : keys.strings()) {
    const std::string* value = find_label(labels, key);
    if (value != nullptr && merged.insert(key).second) selector.push_back({key, test, {*value}});
  }
}

Selector read_peer_selector(const Field& term, const SharedLabels& labels) {
  Selector selector = read_label_selector(term["labelSelector"]);
  merge_label_keys(term["matchLabelKeys"], Test::In, labels, selector);
  merge_label_keys(term["mismatchLabelKeys"], Test::NotIn, labels, selector);
  return selector;
}

// It is empty for a term that matches nothing.
Selector read_node_term(const Field& term) {
  Selector selector;
  add_expressions(term, selector);
  for (const Field& field : term["matchFields"].items()) {
    Requirement requirement = read_requirement(field);
    if (requirement.key != "metadata.name") throw Malformed("matchFields cannot test " + excerpt(requirement.key));
    requirement.of_name = true;
    selector.push_back(std::move(requirement));
  }
  return selector;
}

PeerTerm read_peer_term(const Field& written, const std::string& ns, const SharedLabels& labels) {
  PeerTerm term{.topology = written["topologyKey"].string()};
  if (!written["labelSelector"]) return term;  // A term without a selector matches no pod.
  term.labels = read_peer_selector(written, labels);
  term.scopes = written["namespaces"].strings();
  if (const Field selector = written["namespaceSelector"]) term.scope_labels = read_label_selector(selector);
  if (term.scopes.empty() && !term.scope_labels) term.scopes = {ns};
  return term;
}

std::int32_t read_weight(const Field& preference) {
  const std::int32_t weight = preference["weight"].integer();
  if (weight < 1 || weight > 100) throw Malformed("a weight must be from 1 to 100");
  return weight;
}

void add_container_ports(const Field& container, std::vector<HostPort>& ports) {
  for (const Field& port : container["ports"].items()) {
    const std::int32_t number = port["hostPort"].integer();
    if (number <= 0) continue;
    const std::string_view protocol = port["protocol"].text();
    const std::string_view address = port["hostIP"].text();
    ports.push_back(
        {std::string(protocol.empty() ? "TCP" : protocol), std::string(address == "0.0.0.0" ? "" : address), number});
  }
}

}  // namespace

Selector read_label_selector(const Field& written) {
  Selector selector = selector_of(written["matchLabels"].tags());
  add_expressions(written, selector);
  return selector;
}

NodeChoice read_node_terms(const Field& required, NodeRule rule) {
  NodeChoice choice{.rule = rule};
  for (const Field& term : required["nodeSelectorTerms"].items()) {
    if (Selector selector = read_node_term(term); !selector.empty()) choice.any_of.push_back(std::move(selector));
  }
  return choice;
}

std::vector<Toleration> read_tolerations(const Field& written) {
  std::vector<Toleration> tolerations;
  for (const Field& each : written.items()) {
    Toleration toleration{.key = each["key"].string(), .effect = each["effect"].string()};
    const std::string_view comparison = each["operator"].text();
    if (comparison.empty() || comparison == "Equal") {
      toleration.value = each["value"].string();
    } else if (comparison != "Exists") {
      continue;  // An unknown operator tolerates nothing, which is the safe choice.
    }
    tolerations.push_back(std::move(toleration));
  }
  return tolerations;
}

NodeNeeds read_node_needs(const Field& spec) {
  NodeNeeds needs{.tolerations = read_tolerations(spec["tolerations"])};
  needs.tolerates_cordon = tolerates(needs.tolerations, {"node.kubernetes.io/unschedulable", "", "NoSchedule"});
  if (Selector selector = selector_of(spec["nodeSelector"].tags()); !selector.empty()) {
    needs.choices.push_back({NodeRule::NodeSelector, {std::move(selector)}});
  }
  if (const Field required = spec["affinity"]["nodeAffinity"][required_rules]) {
    needs.choices.push_back(read_node_terms(required, NodeRule::NodeAffinity));
  }
  return needs;
}

std::vector<PeerTerm> read_peer_terms(const Field& affinity, const std::string& ns, const SharedLabels& labels) {
  std::vector<PeerTerm> terms;
  for (const Field& written : affinity[required_rules].items()) terms.push_back(read_peer_term(written, ns, labels));
  return terms;
}

std::vector<PreferredNodes> read_preferred_nodes(const Field& affinity) {
  std::vector<PreferredNodes> terms;
  for (const Field& written : affinity["nodeAffinity"][preferred_rules].items()) {
    if (Selector selector = read_node_term(written["preference"]); !selector.empty())
      terms.push_back({read_weight(written), std::move(selector)});
  }
  return terms;
}

std::vector<PreferredPeers> read_preferred_peers(const Field& affinity, const std::string& ns,
                                                 const SharedLabels& labels) {
  std::vector<PreferredPeers> terms;
  for (const auto& [kind, sign] : {std::pair{"podAffinity", 1}, std::pair{"podAntiAffinity", -1}}) {
    for (const Field& written : affinity[kind][preferred_rules].items())
      terms.push_back({sign * read_weight(written), read_peer_term(written["podAffinityTerm"], ns, labels)});
  }
  return terms;
}

std::vector<Spread> read_spreads(const Field& constraints, Strength strength, const std::string& ns,
                                 const SharedLabels& labels) {
  std::vector<Spread> spreads;
  for (const Field& written : constraints.items()) {
    if ((written["whenUnsatisfiable"].text() == "ScheduleAnyway") != (strength == Strength::Preferred)) continue;
    Spread spread{.peers = {.topology = written["topologyKey"].string()},
                  .max_skew = written["maxSkew"].integer(),
                  .min_domains = written["minDomains"].integer(1),
                  .honours_choices = written["nodeAffinityPolicy"].text() != "Ignore",
                  .honours_taints = written["nodeTaintsPolicy"].text() == "Honor"};
    if (spread.max_skew < 1) throw Malformed("maxSkew must be at least 1");
    if (written["labelSelector"]) spread.peers.labels = read_peer_selector(written, labels);
    if (!spread.peers.labels.empty()) spread.peers.scopes = {ns};  // Here an empty selector counts no pod.
    spreads.push_back(std::move(spread));
  }
  return spreads;
}

void add_host_ports(const Field& spec, std::vector<HostPort>& ports) {
  for (const Field& container : spec["containers"].items()) add_container_ports(container, ports);
  for (const Field& container : spec["initContainers"].items()) {
    if (container["restartPolicy"].text() == "Always") add_container_ports(container, ports);
  }
}

void add_inline_disks(const Field& spec, const std::string& uid, std::vector<HostPort>& ports) {
  // A disk is modelled as a host port. A writer takes every address and a reader its own, so only readers can share.
  const auto take = [&](std::string disk, bool shared) { ports.push_back({std::move(disk), shared ? uid : "", 1}); };
  for (const Field& volume : spec["volumes"].items()) {
    if (const Field ebs = volume["awsElasticBlockStore"]) take("EBS " + ebs["volumeID"].string(), false);
    if (const Field gce = volume["gcePersistentDisk"]) take("GCE " + gce["pdName"].string(), gce["readOnly"].flag());
    if (const Field iscsi = volume["iscsi"]) take("iSCSI " + iscsi["iqn"].string(), iscsi["readOnly"].flag());
    if (const Field rbd = volume["rbd"]) {
      // A digest, as a long name would otherwise be copied for each monitor.
      const std::size_t image = absl::Hash<Tags::value_type>()({rbd["pool"].string(), rbd["image"].string()});
      for (const Field& monitor : rbd["monitors"].items()) {
        take(fmt::format("RBD {:x} {}", image, monitor.text()), rbd["readOnly"].flag());
      }
    }
  }
}

}  // namespace troupe::kube
