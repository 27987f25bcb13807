#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/act.hpp"
#include "messages/constraints.hpp"
#include "messages/eviction.hpp"
#include "messages/shape.hpp"
#include "runtime/kubernetes/objects/gang.hpp"
#include "runtime/kubernetes/objects/pod_group.hpp"
#include "runtime/kubernetes/objects/sparse.hpp"

namespace troupe::kube {

enum class Phase : std::uint8_t { Pending, Running, Succeeded, Failed };  // Unknown counts as Running

// What the scheduler has noted on a pod of a gang with task groups, so that a restart finds the gang as it was.
enum class GangMark : std::uint8_t {
  None,
  WithoutPlaceholders,  // its members are placed directly, as when placeholders are refused
  Starting,             // every placeholder was bound
  Dissolved,            // its pods are scheduled one by one
};
inline constexpr std::string_view gang_condition = "troupe/Gang";
inline constexpr std::array<std::string_view, 4> gang_mark_reasons{"", "WithoutPlaceholders", "Starting", "Dissolved"};

// The condition that records a notice or an eviction for a restart. Unlike an annotation, a pod's owner cannot write
// it.
namespace eviction_condition {
inline constexpr std::string_view type = "troupe/Eviction";
inline constexpr std::string_view notice = "Notice";
inline constexpr std::string_view quota_notice = "QuotaNotice";
inline constexpr std::string_view evicted = "Evicted";
inline constexpr std::string_view called_off = "CalledOff";
}  // namespace eviction_condition

struct ObjectName {
  std::string name;
  std::string uid;

  bool operator==(const ObjectName&) const = default;
};

// What the labels and annotations of one of our pods say about its application. Equal ones share one object.
struct ApplicationInfo {
  std::string application;  // never empty
  bool has_id =
      true;  // if not, `application` is the one that was generated for its namespace, or a name for `workload`
  // For a gang's pod without an ID: what it shares with the other pods of its run, such as its controller's UID.
  std::string workload;
  std::string queue;
  bool has_group_queue = false;  // the pod names no queue, and has its PodGroup's
  std::string user;
  std::vector<std::string> groups;
  std::string task_group;            // if gangs are disabled, only a placeholder has one
  std::shared_ptr<const Gang> gang;  // null without the annotation, or if gangs are disabled
  std::string policy_parameters;     // for read_gang_policy()
  std::string max_runtime;           // empty unless it is valid
  std::string topology;
  std::string preferred_topology;  // empty unless it is valid
  std::int64_t min_members = 0;    // zero if it is not given, or if gangs are disabled
  std::optional<bool> disruption;  // whether troupe/disruption says that the gang is indivisible
  std::string priority_class;
  std::string scheduler_name;
  std::vector<std::string> image_pull_secrets;
  ObjectName owner;  // of a placeholder only: its originator, in the same namespace

  bool operator==(const ApplicationInfo&) const = default;
};

struct ClaimUse {
  std::string name;
  bool ephemeral = false;  // the pod must own it

  bool operator==(const ClaimUse&) const = default;
};

enum class ContainerPhase : std::uint8_t { Init, Sidecar, Main };

// A container's request for a resource that a DeviceClass may back.
struct ExtendedRequest {
  std::string container;
  std::size_t position = 0;  // among all containers, the init containers first
  ContainerPhase phase = ContainerPhase::Main;
  std::string resource;
  ResourceType type{};
  std::int64_t count = 0;
};

// The ways in which a pod has, or may get, devices.
struct DeviceUses {
  std::vector<ClaimUse> claims;           // its ResourceClaims
  std::string awaited;                    // an entry of `resourceClaims` whose template has not given a claim yet
  std::vector<ExtendedRequest> extended;  // only of a placeholder, or one of our pods that has no node
  std::string extended_claim;             // the name in its status
};

// The PodScheduled condition, while it is False.
struct NotScheduled {
  std::string reason;
  std::string message;

  bool operator==(const NotScheduled&) const = default;
};

// The parts of a pod that most pods lack.
struct PodExtras {
  std::string nominated_node;
  std::string required_node;
  std::vector<ClaimUse> claims;
  std::vector<Attachment> inline_attachments;
  std::shared_ptr<const DeviceUses> device_uses;  // null if it has none
  EvictionPtr eviction;                           // what its condition records, if it is ours
  std::shared_ptr<const Act> own_act;             // what its annotation records, if it is ours
  Time grace_ends = never;                        // of a terminating pod
  Time ended{};                                   // read only for a finished pod that has a record
  // Sentences for Warning events. A gang's error is not among them.
  std::vector<std::string> warnings;
  // Why the pod must not be placed; empty if it may. A pod that has a node counts there regardless.
  std::string blocked_reason;
  bool awaits_pod_group = false;  // it joins no application meanwhile, and has a `blocked_reason`
};

// Equal values behind the pointers share one object, so comparing the pointers tells whether they changed.
struct Pod {
  std::string uid;
  std::string ns;
  std::string name;
  std::string version;
  std::string node;
  Time created{};
  std::uint64_t arrival = 0;     // the Store counts the pods that come once a shim has started
  Duration deadline = no_limit;  // spec.activeDeadlineSeconds; read only for our pods
  Time scheduled{};              // when it got its node; read only for our pods

  std::shared_ptr<const ApplicationInfo> app_info;  // null for a foreign pod
  Shape size;                                       // never null
  SharedLabels labels;
  ConstraintsPtr constraints;                    // never null; a foreign pod has only ports and terms about pods
  std::shared_ptr<const PodGroupRef> pod_group;  // null if it names none, or one that does not count; not shared
  std::string owner;  // of one of our pods: its JobSet's attempt, else its controller's UID; empty if it is bare
  std::shared_ptr<const NotScheduled> not_scheduled;  // null unless the condition is False
  // What admission_record_body() gives, or null. It is parsed only for a pod that has a node when it is first seen.
  std::shared_ptr<const std::string> admission_record;
  Sparse<PodExtras> extras;

  std::uint32_t annotation_bytes = 0;  // keys and values; counted only while one of our pods has no node
  std::int32_t priority = 0;
  std::chrono::duration<std::int32_t> grace_period{};
  Phase phase = Phase::Pending;
  GangMark gang_mark = GangMark::None;
  bool terminating = false;
  bool gated = false;
  bool restarts_always = false;
  bool placeholder = false;  // only with a task group
  bool is_static = false;
  bool of_daemon_set = false;
  bool of_stateful_set = false;
  bool may_preempt = true;
  std::optional<bool> allow_preemption;

  bool bare() const { return owner.empty(); }
  bool ours() const { return app_info != nullptr; }
  bool finished() const { return phase == Phase::Succeeded || phase == Phase::Failed; }
};

}  // namespace troupe::kube
