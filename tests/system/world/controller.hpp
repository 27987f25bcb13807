#pragma once

#include <string>
#include <vector>

#include "tests/system/world/api_server.hpp"

namespace troupe::system_simulation {

// Creates, replaces and deletes the pods of one job, as its kind of owner would.
class Controller final : public Observer {
 public:
  Controller(Job job, Agenda& agenda, ApiServer& api);

  const Job& job() const { return job_; }
  bool deleted() const { return deleted_; }
  // The latest pod in a slot, or null. The leader is in slot 0.
  const Pod* pod_in(std::size_t slot) const { return slot < slots_.size() ? slots_[slot].pod : nullptr; }

  void delete_job();
  // Tries again what a ResourceQuota has refused.
  void wake();

  void observe(const Pod& pod, PodEvent event) override;
  void observe_node(const Node& node) override;

 private:
  struct Slot {
    const Pod* pod = nullptr;
    Time due = never;  // when to create its next pod
    std::string node;  // of a DaemonSet's pod
  };

  void fill(std::size_t slot, Duration delay);
  void reconcile();
  void create(std::size_t slot);
  void replace(std::size_t slot);
  void schedule_foreign(const Pod& pod);

  Job job_;
  Agenda& agenda_;
  ApiServer& api_;
  std::vector<Slot> slots_;
  int created_ = 0;
  int completions_left_;  // beyond the first pods
  int replacements_left_;
  bool deleted_ = false;
};

}  // namespace troupe::system_simulation
