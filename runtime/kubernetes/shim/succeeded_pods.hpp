#pragma once

#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "runtime/kubernetes/objects/pod.hpp"

namespace troupe::kube {

// What is kept of our pods that have succeeded, as they still count towards their gangs' minimums.
class SucceededPods {
 public:
  struct Entry {
    std::string owner;
    std::string task_group;
    Time scheduled;
  };
  using Visit = absl::FunctionRef<void(const std::string& uid, const Entry&)>;

  // Keeps the pod if it has done its work, and otherwise forgets it.
  void put(const Pod& pod);
  void remove(const std::string& uid);

  bool contains(const std::string& uid) const { return applications_.contains(uid); }
  // Visits those with this pod's namespace and application ID.
  void visit_beside(const Pod& pod, Visit visit) const;

 private:
  using Application = std::pair<std::string, std::string>;

  absl::flat_hash_map<Application, absl::flat_hash_map<std::string, Entry>> by_application_;
  absl::flat_hash_map<std::string, Application> applications_;  // by UID
};

}  // namespace troupe::kube
