#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/gangs.hpp"

namespace troupe::kube {

// Groups our pods by application ID, and sees that the core has an application for each group.
class Jobs {
 public:
  Jobs(Context& context, Gangs& gangs, PodWrites& pod_writes)
      : context_(context), gangs_(gangs), pod_writes_(pod_writes) {}

  void enrol(const TaskPtr& task);
  void review(Job& job);
  void hear(const ApplicationVerdict& verdict);
  void hear(const StateChange& change);

 private:
  bool belongs(const Task& task) const;
  void join(const TaskPtr& task);
  void leave(const TaskPtr& task);
  void submit(Job& job);
  void review_idle(Job& job);
  void end_application(Job& job);
  Job* find(const std::string& id) const;

  Context& context_;
  Gangs& gangs_;
  PodWrites& pod_writes_;
  absl::flat_hash_map<std::string, JobPtr> jobs_;
};

}  // namespace troupe::kube
