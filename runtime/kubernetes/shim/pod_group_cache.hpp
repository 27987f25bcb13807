#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/shim/pod_group_status.hpp"

namespace troupe::kube {

// The part of the Store that joins pods with their PodGroups. The Store keeps each such pod as its PodGroup makes it:
// with the group's queue and topology, or waiting for the group.
class PodGroupCache {
 public:
  // `replace` is given each pod that has changed because its PodGroup has.
  PodGroupCache(ChangeLog& changes, Interners& interners, std::function<void(Pod)> replace)
      : changes_(&changes), interners_(&interners), replace_(std::move(replace)) {}
  // For the copy of a Store.
  void attach_to(ChangeLog& changes, Interners& interners, std::function<void(Pod)> replace);

  void put(PodGroup group);
  void remove(const ObjectKey& key);
  // Takes any pod as it was read, also a foreign or finished one, and applies its PodGroup to it.
  void put_pod(Pod& pod);
  void remove_pod(const std::string& uid);

  // These three are null if there is none.
  const Pod* as_read(const std::string& uid) const;
  const PodGroup* find(const ObjectKey& key) const;
  const PodGroup* group_of(const Pod& pod) const { return pod.pod_group ? find(key_of(pod)) : nullptr; }
  std::vector<ObjectKey> keys() const;
  MemberCounts counts_of(const ObjectKey& key) const;

  // What discovery has found out about each API. One counts as served until it is known not to be.
  void note_served(Kind kind, std::string_view version);
  void note_unreadable(Kind kind);
  // A pod runs without its PodGroup once a check that began after its arrival has found the API absent. An earlier
  // check could have missed a CRD that was installed just before the pod was created.
  bool wants_check(Kind kind) const;
  void begin_check(Kind kind) { ++apis_[kind].checks; }
  void note_absent(Kind kind);
  std::string_view version_of(Kind kind) const;

 private:
  enum class Service : std::uint8_t { Served, Unreadable, Absent };

  struct Api {
    Service service = Service::Served;
    std::string version;
    std::uint64_t checks = 0;
    absl::btree_map<std::string, std::uint64_t> unchecked;  // by pod: the checks that had begun when it arrived
  };
  struct Member {
    std::shared_ptr<const Pod> as_read;  // null if it is foreign or has finished
    MemberCounts counts;
  };
  struct Entry {
    std::optional<PodGroup> group;
    absl::btree_map<std::string, Member> members;  // by UID
    MemberCounts counts;
  };

  static ObjectKey key_of(const Pod& pod) { return {pod.pod_group->kind, key_in(pod.ns, pod.pod_group->name)}; }
  void set_service(Kind kind, Service service);
  void apply(const Entry& entry, Pod& pod);
  void apply_lack_of_group(Pod& pod);
  void refresh(const Entry& entry, const Member& member);
  void refresh(const Entry& entry);
  void drop_if_empty(const ObjectKey& key);

  ChangeLog* changes_;
  Interners* interners_;
  std::function<void(Pod)> replace_;
  std::map<ObjectKey, Entry> entries_;
  absl::flat_hash_map<std::string, ObjectKey> key_by_pod_;
  std::map<Kind, Api> apis_;
};

}  // namespace troupe::kube
