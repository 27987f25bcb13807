#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/kubernetes/api/call.hpp"
#include "runtime/kubernetes/objects/change_log.hpp"
#include "tests/system/world/agenda.hpp"
#include "tests/system/world/manifests.hpp"

namespace troupe::system_simulation {

struct WatchEvent {
  kube::Kind kind;
  std::string uid;
  std::string ns;
  std::string name;
  std::string json;  // empty: the object is gone
};

// A model of the API server: it stores objects, refuses what the real one refuses, and announces each change.
class ApiServer {
 public:
  explicit ApiServer(const Agenda& agenda) : agenda_(agenda) {}

  void add_observer(Observer& observer) { observers_.push_back(&observer); }
  // Announces all that exists, and then each change. An empty function ends the watch.
  void watch(std::function<void(WatchEvent)> watcher);

  // For users, controllers and kubelets. A call about a pod that has gone does nothing.
  void put(kube::Kind kind, Json manifest);
  void remove(kube::Kind kind, const std::string& ns, const std::string& name);
  // Comes before the first node and pod.
  void offer_gpus_as(GpuKind kind);
  void put_node(Node node);
  void set_resource_quota(const std::string& ns, Amount hard) { resource_quotas_[ns] = hard; }
  // Null if a ResourceQuota refuses the pod.
  const Pod* create(Pod pod, Json manifest);
  void ungate(const Pod& pod);
  void nominate(const Pod& pod, const std::string& node);
  void bind(const Pod& pod, const std::string& node);
  void start(const Pod& pod);
  void finish(const Pod& pod, Ending ending);
  void delete_gracefully(const Pod& pod, Ending ending = Ending::Deleted);
  void delete_at_once(const Pod& pod);
  void delete_claim_of(const Pod& pod);

  // For Troupe. Throws for a call that the model does not know.
  kube::Answer handle(const kube::Call& call);

  // All pods that ever were, the oldest first.
  const std::deque<Pod>& pods() const { return pods_; }
  // Lost nodes too.
  const std::map<std::string, Node>& nodes() const { return nodes_; }
  // Null if there is none.
  const Json* find(kube::Kind kind, const std::string& ns, const std::string& name) const;
  GpuKind gpu_kind() const { return gpu_kind_; }
  Amount used_on(const std::string& node) const;
  bool has_refused_placeholder_of(const Job& job) const;
  // Of anything but a pod's conditions, nominated node and annotations. A notice of eviction counts.
  Time last_change() const { return last_change_; }
  // When a pod was last marked as a victim, or given notice.
  Time last_victim() const { return last_victim_; }
  // Of anything.
  Time last_write() const { return std::max(last_change_, last_pod_write_); }

 private:
  using ObjectName = std::tuple<kube::Kind, std::string, std::string>;

  void announce(kube::Kind kind, const Json& object, bool exists = true) const;
  void publish(const Pod& pod);
  void publish(const Pod& pod, PodEvent event);
  void notify(const Pod& pod, PodEvent event);
  void read_notice(Pod& pod);
  void leave(Pod& pod, Ending ending);
  void free(Pod& pod);
  void set_condition(const Pod& pod, const Json& condition);

  int create_placeholder(const std::string& ns, Json manifest);
  int handle_binding(const Pod& pod, const Json& binding);
  int handle_patch(Pod& pod, Json patch, bool of_status);
  kube::Answer handle_pod(const kube::Call& call, const std::vector<std::string>& path);
  int patch_pod_group(const std::vector<std::string>& path, Json patch);
  void handle_event(const std::string& body);

  void publish_devices(const Node& node, Json& manifest);
  void claim_devices(Pod& pod, Json& manifest);
  int handle_claim(const kube::Call& call, const std::vector<std::string>& path);

  const Agenda& agenda_;
  std::vector<Observer*> observers_;
  std::function<void(WatchEvent)> watcher_;
  std::deque<Pod> pods_;
  std::deque<Json> manifests_;  // of `pods_`
  std::map<std::string, Node> nodes_;
  std::map<ObjectName, Json> objects_;  // all but the pods
  std::map<std::string, Amount> resource_quotas_;
  std::vector<const Job*> refused_gangs_;
  GpuKind gpu_kind_ = GpuKind::Advertised;
  int serial_ = 0;
  Time last_change_{};
  Time last_pod_write_{};
  Time last_victim_{};
};

}  // namespace troupe::system_simulation
