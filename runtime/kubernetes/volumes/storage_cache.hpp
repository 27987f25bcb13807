#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "runtime/kubernetes/objects/change_log.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/volumes/storage_index.hpp"

namespace troupe::kube {

// The cache of watched storage objects. Lookups give null if there is no such object.
class StorageCache {
 public:
  explicit StorageCache(ChangeLog& changes) : changes_(&changes) {}
  // For the copy of a Store.
  void attach_to(ChangeLog& changes) { changes_ = &changes; }

  void put(Kind kind, const simdjson::dom::element& object);
  void remove(Kind kind, const std::string& ns, const std::string& name);
  void put(Claim claim);
  void put(Volume volume);
  void put(CsiNode node);
  // These two apply a write before the server confirms it. That holds until the watch shows a newer version, or it is
  // undone.
  using Undo = std::function<void()>;
  Undo assume_selected(Claim claim, const std::string& node);
  Undo assume_prebound(Volume volume, const Claim& claim);

  const Claim* claim(const std::string& key) const { return find_in(claims_, key); }
  const Volume* volume(const std::string& name) const { return find_in(volumes_, name); }
  const StorageClass* storage_class(const std::string& name) const { return find_in(classes_, name); }
  const StorageCapacity* capacity(const std::string& key) const { return find_in(capacities_, key); }
  const CsiNode* csi_node(const std::string& name) const { return find_in(csi_nodes_, name); }
  bool publishes_capacity(const std::string& driver) const;
  // These two take the name of a StorageClass.
  const StorageIndex* free_volumes(const std::string& name) const { return find_in(free_volumes_, name); }
  const StorageIndex* free_capacity(const std::string& name) const { return find_in(free_capacity_, name); }
  // A volume whose claimRef names the claim, and that is large enough.
  const Volume* prebound_to(const Claim& claim) const;
  std::vector<AttachLimit> attach_limits(const std::string& node) const;

  // Grows whenever the nodes that can serve an unbound claim may have changed.
  std::uint64_t availability_version() const { return availability_version_; }
  // A node has come, or has other labels.
  void note_node_change() { note_availability_change(""); }

 private:
  void note_availability_change(const std::string& storage_class);
  void note_driver_change(const std::string& driver);
  using Links = std::set<std::pair<std::string, std::string>>;

  template <class Object>
  Undo undoing(const Table<Object>& table, std::string key, Object before);
  void remove_volume(const std::string& name);
  void remove_capacity(const std::string& key);
  void remove_attachment(const std::string& name);

  ChangeLog* changes_;
  Table<Claim> claims_;
  Table<Volume> volumes_;
  Table<StorageClass> classes_;
  Table<CsiDriver> drivers_;
  Table<StorageCapacity> capacities_;
  Table<CsiNode> csi_nodes_;
  Table<VolumeAttachment> attachments_;
  Table<StorageIndex> free_volumes_;
  Table<StorageIndex> free_capacity_;
  Links volumes_by_claim_;
  Links attachments_by_node_;
  std::uint64_t availability_version_ = 0;
};

}  // namespace troupe::kube
