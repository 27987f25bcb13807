#include "runtime/kubernetes/shim/store.hpp"

#include <algorithm>
#include <tuple>

namespace troupe::kube {
namespace {

// Creation times are whole seconds. Within one, a pod that defines a gang or runs is the likelier originator.
auto seniority_of(const Pod& pod) {
  const bool defines_gang = pod.ours() && pod.member->gang;
  return std::tuple<Time, bool, bool, const std::string&, const std::string&>(pod.created, !defines_gang,
                                                                              pod.node.empty(), pod.space, pod.name);
}

}  // namespace

template <class Object>
void Store::keep(Table<Object>& table, Subject subject, Object object) {
  table.insert_or_assign(subject.second, std::move(object));
  note(std::move(subject));
}

void Store::put(Kind kind, const simdjson::dom::element& object) {
  const auto by_name = [&](auto& table, auto value) {
    Subject subject{kind, value.name};
    keep(table, std::move(subject), std::move(value));
  };
  switch (kind) {
    case Kind::Pod:
      put_pod(read_pod(object, options_, pool_));
      break;
    case Kind::Node:
      by_name(nodes_, read_node(object, pool_));
      break;
    case Kind::Namespace:
      by_name(spaces_, read_namespace(object, pool_));
      break;
    case Kind::PriorityClass:
      by_name(priority_classes_, read_priority_class(object));
      break;
    case Kind::Volume:
      by_name(volumes_, read_volume(object));
      break;
    case Kind::Claim: {
      Claim claim = read_claim(object);
      Subject subject{kind, claim_key(claim.space, claim.name)};
      keep(claims_, std::move(subject), std::move(claim));
    }
  }
}

void Store::put_pod(Pod pod) {
  std::string uid = pod.uid;
  if (!pod.finished() || pod.placeholder) {
    pods_[uid] = std::make_shared<const Pod>(std::move(pod));
  } else if (pods_.erase(uid) == 0) {
    return;
  }
  note({Kind::Pod, std::move(uid)});
}

void Store::remove(Kind kind, const std::string& uid, const std::string& space, const std::string& name) {
  const auto drop = [&](auto& table, const std::string& key) {
    if (table.erase(key) > 0) note({kind, key});
  };
  switch (kind) {
    case Kind::Pod:
      drop(pods_, uid);
      break;
    case Kind::Node:
      drop(nodes_, name);
      break;
    case Kind::Namespace:
      drop(spaces_, name);
      break;
    case Kind::PriorityClass:
      drop(priority_classes_, name);
      break;
    case Kind::Claim:
      drop(claims_, claim_key(space, name));
      break;
    case Kind::Volume:
      drop(volumes_, name);
  }
}

PodPtr Store::pod(const std::string& uid) const {
  const auto found = pods_.find(uid);
  return found == pods_.end() ? nullptr : found->second;
}

void Store::begin_recording() {
  recording_ = true;
  changes_.clear();
  for (const auto& [name, node] : nodes_) changes_.emplace_back(Kind::Node, name);
  std::sort(changes_.begin(), changes_.end());
  std::vector<const Pod*> pods;
  pods.reserve(pods_.size());
  for (const auto& [uid, pod] : pods_) pods.push_back(pod.get());
  std::sort(pods.begin(), pods.end(),
            [](auto* left, auto* right) { return seniority_of(*left) < seniority_of(*right); });
  for (const Pod* pod : pods) changes_.emplace_back(Kind::Pod, pod->uid);
}

void Store::note(Subject subject) {
  if (recording_) changes_.push_back(std::move(subject));
}

}  // namespace troupe::kube
