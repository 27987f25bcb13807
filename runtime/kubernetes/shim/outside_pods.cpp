#include "runtime/kubernetes/shim/outside_pods.hpp"

#include <algorithm>

namespace troupe::kube {
namespace {

bool spans_nodes(const PeerTerm& term) { return term.topology != "kubernetes.io/hostname"; }

// Affinity counts under any topology, as a pod may be the first of its group only if it has no peer anywhere.
std::vector<Selector> peers_sought_by(const Pod& pod) {
  std::vector<Selector> selectors;
  selectors.reserve(pod.constraints->affinity.size());
  for (const PeerTerm& term : pod.constraints->affinity) selectors.push_back(term.labels);
  for (const PeerTerm& term : pod.constraints->anti_affinity) {
    if (spans_nodes(term)) selectors.push_back(term.labels);
  }
  return selectors;
}

}  // namespace

void OutsidePods::reconcile(const TrackedPodPtr& tracked) {
  if (context_.store.options().node_selector.empty()) return;
  note_sought_peers(*tracked);
  note_place(tracked);
}

bool OutsidePods::hides(const TrackedPodPtr& tracked) const {
  const auto found = placed_.find(tracked);
  return found != placed_.end() && !found->second.matters;
}

// Namespaces are not compared, as a pod too many does no harm.
bool OutsidePods::matters(const Pod& pod) const {
  return pod.ours() || std::ranges::any_of(pod.constraints->anti_affinity, spans_nodes) ||
         std::ranges::any_of(sought_, [&](const auto& each) { return matches(each.first, pod.labels); });
}

void OutsidePods::note_place(const TrackedPodPtr& tracked) {
  const auto before = placed_.extract(tracked);
  if (before && !before.mapped().matters) hidden_.erase("", before.mapped().labels, tracked);
  if (const std::string& node = tracked->node(); !tracked->ended() && context_.store.is_outside(node)) {
    const Place& placed = placed_[tracked] = {node, tracked->pod->labels, matters(*tracked->pod)};
    placed.matters ? nodes_.retain(node) : hidden_.insert("", placed.labels, tracked);
  }
  if (before && before.mapped().matters) nodes_.release(before.mapped().node);
}

// A pod that has ceased to matter stays in the core until its next change.
void OutsidePods::note_sought_peers(const TrackedPod& tracked) {
  const auto before = sought_by_.extract(&tracked);
  const bool waits = tracked.pod->ours() && !tracked.ended() && !tracked.bound();
  if (std::vector<Selector> selectors = waits ? peers_sought_by(*tracked.pod) : std::vector<Selector>();
      !selectors.empty()) {
    for (const Selector& selector : sought_by_[&tracked] = std::move(selectors)) add_sought(selector);
  }
  if (!before) return;
  for (const Selector& selector : before.mapped()) {
    if (--sought_[selector] == 0) sought_.erase(selector);
  }
}

void OutsidePods::add_sought(const Selector& selector) {
  if (sought_[selector]++ > 0) return;
  const auto list_hidden = [this](PodLabelIndex<TrackedPodPtr>::Add add) {
    context_.visits.pods += placed_.size();
    for (const auto& [tracked, placed] : placed_) {
      if (!placed.matters) add("", placed.labels, tracked);
    }
  };
  const auto wake_if_sought = [&](const TrackedPodPtr& tracked) {
    if (matches(selector, tracked->pod->labels)) context_.mark_dirty(tracked);
  };
  if (const auto shelves = hidden_.shelves_for("", selector, list_hidden, [](Shelf) { return 0U; })) {
    hidden_.visit_items(*shelves, [&](const TrackedPodPtr& tracked) {
      ++context_.visits.pods;
      wake_if_sought(tracked);
    });
  } else {
    list_hidden([&](std::string_view, const SharedLabels&, const TrackedPodPtr& tracked) { wake_if_sought(tracked); });
  }
}

}  // namespace troupe::kube
