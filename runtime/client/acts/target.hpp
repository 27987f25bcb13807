#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/client/cluster/cluster.hpp"
#include "runtime/kubernetes/objects/pod.hpp"

namespace troupe::client {

// An object in the pods' namespace, as an owner reference names it.
struct ObjectRef {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string uid;

  // As kubectl writes it, such as `job/train`.
  std::string text() const;
};

struct ListedPod {
  kube::Pod pod;
  std::optional<ObjectRef> controller;
};

// The application that a command is to act on. It is worked out from the pods alone, so no scheduler need answer.
struct Target {
  std::string application;
  std::vector<ListedPod> pods;    // its real pods that have not ended, the oldest first; never empty
  std::vector<ListedPod> others;  // the namespace's other such pods
  std::string named;              // the UID of the pod, if one was named
  bool is_shared = false;         // its pods have no ID, and may have nothing to do with each other
};

// The namespace's pods that have not ended, without placeholders, the oldest first. With `name`, only that one.
std::vector<ListedPod> list_real_pods(const Cluster& cluster, const std::string& name = {});

// `word` is an application's name, or `pod/NAME`. Throws Failure unless it names just one application.
Target find_target(const Cluster& cluster, const std::string& word);

}  // namespace troupe::client
