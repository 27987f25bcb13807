#include "tests/system/world/kubelets.hpp"

#include <algorithm>

namespace troupe::system_simulation {
namespace {

constexpr Duration start_up_time = std::chrono::milliseconds(500);
constexpr Duration owner_collection_delay = std::chrono::milliseconds(200);
// The real collector waits 40 s. This is short enough that the world is never at rest meanwhile.
constexpr Duration node_collection_delay = std::chrono::seconds(3);

}  // namespace

void Kubelets::observe(const Pod& pod, PodEvent event) {
  if ((event == PodEvent::Freed || event == PodEvent::ClaimChanged) && pod.freed != never && !pod.claim.empty()) {
    agenda_.after(agenda_.timing().claim_collection, [this, &pod] { api_.delete_claim_of(pod); });
  } else if (event == PodEvent::Bound) {
    agenda_.after(start_up_time, [this, &pod] { admit(pod); });
    collect_if_node_is_lost(pod);
  } else if (event == PodEvent::Started && !pod.placeholder && pod.job->run_time > Duration()) {
    agenda_.after(pod.job->run_time, [this, &pod] { api_.finish(pod, Ending::Succeeded); });
  } else if (event == PodEvent::Left && (pod.ending == Ending::Deleted || pod.ending == Ending::DeletedByTroupe)) {
    agenda_.after(pod.job->grace_period + pod.job->stuck, [this, &pod] { api_.delete_at_once(pod); });
  } else if (event == PodEvent::Gone) {
    agenda_.after(owner_collection_delay, [this, &pod] { collect_dependants_of(pod.uid); });
  } else if (event == PodEvent::Created && !pod.owner_pod.empty()) {
    agenda_.after(owner_collection_delay, [this, &pod] { collect_dependants_of(pod.owner_pod); });
  }
}

void Kubelets::observe_node(const Node& node) {
  for (const Pod& pod : api_.pods()) {
    if (pod.node == node.name) collect_if_node_is_lost(pod);
  }
}

// A kubelet fails a pod that does not fit beside those that were bound before it.
void Kubelets::admit(const Pod& pod) {
  const Node& node = api_.nodes().at(pod.node);
  if (!node.exists) return;
  Amount room = node.capacity;
  for (const Pod& other : api_.pods()) {
    const bool is_earlier = std::pair(other.bound, other.index) < std::pair(pod.bound, pod.index);
    if (other.holds_room() && other.node == pod.node && is_earlier) room -= other.size;
  }
  if (pod.size.fits_in(room)) {
    api_.start(pod);
  } else {
    api_.finish(pod, Ending::Crashed);
  }
}

// Also if the node is back by then: it is a new machine, on which the pod does not run.
void Kubelets::collect_if_node_is_lost(const Pod& pod) {
  if (!pod.holds_room() || api_.nodes().at(pod.node).exists) return;
  agenda_.after(node_collection_delay, [this, &pod] { api_.delete_at_once(pod); });
}

void Kubelets::collect_dependants_of(const std::string& uid) {
  if (std::ranges::find(api_.pods(), uid, &Pod::uid)->exists()) return;
  for (const Pod& pod : api_.pods()) {
    if (pod.owner_pod == uid) api_.delete_gracefully(pod);
  }
}

}  // namespace troupe::system_simulation
