#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/kubernetes/objects/change_log.hpp"
#include "tests/support/case_step.hpp"
#include "tests/system/world/amount.hpp"

namespace troupe::system_simulation {

// What makes a job's pods.
enum class Owner : std::uint8_t {
  Job,          // replaces a pod as soon as it terminates, and goes on until enough have succeeded
  StatefulSet,  // replaces a pod under the same name once it is gone; its pods always restart
  Spark,        // a bare driver, which creates executors once it runs
  DaemonSet,    // one pod for each node
  Nobody,       // bare pods
  Foreign,      // bare pods of another scheduler
  Static,       // pods that a kubelet runs by itself
};

enum class GangKind : std::uint8_t {
  None,
  Soft,  // task groups
  Hard,
  MinMembers,  // the annotation, on the pods of one controller or ID
  JobSet,      // the annotation, on the pods of two Jobs
  LeaderWorkerSet,
  Plugins,  // PodGroups
  Volcano,
  Native,
};

enum class Role : std::uint8_t { Leader, Worker };

// The rules that limit a pod's choice of node.
struct Needs {
  std::string zone;
  std::string node;
  bool tolerates = false;
  bool apart = false;  // anti-affinity to the job's other pods, by host
  bool port = false;   // takes the one host port that there is
  std::string near;    // affinity to the pods of this job, by host
  std::string avoids;  // anti-affinity to them

  bool operator==(const Needs&) const = default;
};

// A workload, as a script's `job` step describes it. docs/contributing/testing.md lists the options.
struct Job {
  Job(const CaseStep& step, Time now);

  bool has_task_groups() const { return gang == GangKind::Soft || gang == GangKind::Hard; }
  // The kind of its PodGroup, if it has one.
  std::optional<kube::Kind> pod_group_kind() const;
  // Whether the gang has a minimum for each role, not only one for all members.
  bool has_role_minimums() const { return leader && (has_task_groups() || gang == GangKind::Volcano); }
  bool indivisible() const;
  bool restarts_always() const { return owner == Owner::StatefulSet || owner == Owner::DaemonSet; }
  bool ours() const { return owner != Owner::Foreign && owner != Owner::Static; }
  bool never_ends() const { return owner == Owner::DaemonSet || owner == Owner::Static; }
  bool has_controller() const { return owner != Owner::Nobody && ours(); }
  Amount size_of(Role role) const { return role == Role::Leader ? *leader : size; }
  Amount size_of_minimum() const { return size * (minimum - 1) + leader.value_or(size); }

  std::string name;
  Time created;
  std::string ns;
  std::string id;  // empty: its pods name no application
  std::string queue;
  std::string user;
  Owner owner;
  int pods;
  int completions;
  Amount size;
  std::optional<Amount> leader;  // the size of the first pod, if it has a role of its own
  Needs needs;
  std::string node;  // where another scheduler or a kubelet puts its pods, whether or not there is room
  int priority;
  bool never_preempts;
  bool has_budget;  // a PodDisruptionBudget allows no eviction

  GangKind gang;
  int minimum;
  bool plain_groups;  // the task groups lack the members' needs
  std::string disruption;
  bool one_zone;
  bool prefers_one_zone;
  std::string max_runtime;
  Duration placeholder_timeout;
  Duration group_delay;  // before the PodGroup is created

  Duration run_time;  // zero: until the script ends it
  Duration grace_period;
  Duration stuck;    // for how long a terminating pod outstays its grace period
  int retries;       // how many pods are replaced before the job is given up, so that every world comes to rest
  Duration delay;    // before a replacement or an executor is created
  Duration stagger;  // between the first pods
  Duration gate;     // for how long the last of the first pods has a scheduling gate
};

}  // namespace troupe::system_simulation
