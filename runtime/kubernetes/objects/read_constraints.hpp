#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/constraints.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/pod.hpp"

// The placement rules and preferences of a pod spec, as neutral values. Each throws Malformed.
namespace troupe::kube {

enum class Strength : std::uint8_t { Required, Preferred };

Selector read_label_selector(const Field& written);
// `required` holds `nodeSelectorTerms`.
NodeChoice read_node_terms(const Field& required, NodeRule rule);
std::vector<Toleration> read_tolerations(const Field& written);
NodeNeeds read_node_needs(const Field& spec);
std::vector<PreferredNodes> read_preferred_nodes(const Field& affinity);

// The rules about other pods are relative to the pod's own namespace and labels.
std::vector<PeerTerm> read_peer_terms(const Field& affinity, const std::string& ns, const SharedLabels& labels);
std::vector<PreferredPeers> read_preferred_peers(const Field& affinity, const std::string& ns,
                                                 const SharedLabels& labels);
std::vector<Spread> read_spreads(const Field& constraints, Strength strength, const std::string& ns,
                                 const SharedLabels& labels);

void add_host_ports(const Field& spec, std::vector<HostPort>& ports);
// The disks that pods on one node may not share, as ports that clash in just those cases.
void add_inline_disks(const Field& spec, const std::string& uid, std::vector<HostPort>& ports);

}  // namespace troupe::kube
