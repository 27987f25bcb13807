#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "runtime/kubernetes/objects/changes.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/volumes/shelves.hpp"

namespace troupe::kube {

// The storage objects as last seen. Lookups give null if there is no such thing.
class Inventory {
 public:
  explicit Inventory(Changes& changes) : changes_(changes) {}

  void put(Kind kind, const simdjson::dom::element& object);
  void remove(Kind kind, const std::string& space, const std::string& name);
  void put(Claim claim);
  void put(Volume volume);
  // What a write under way will make of an object. That holds until the watch shows a newer version, or it is undone.
  using Undo = std::function<void()>;
  Undo assume_selected(Claim claim, const std::string& node);
  Undo assume_promised(Volume volume, const Claim& claim);

  const Claim* claim(const std::string& key) const { return find_in(claims_, key); }
  const Volume* volume(const std::string& name) const { return find_in(volumes_, name); }
  const StorageClass* storage_class(const std::string& name) const { return find_in(classes_, name); }
  const StorageCapacity* capacity(const std::string& key) const { return find_in(capacities_, key); }
  bool publishes_capacity(const std::string& driver) const;
  // Both by class.
  const Shelves* free_volumes(const std::string& name) const { return find_in(free_volumes_, name); }
  const Shelves* free_capacity(const std::string& name) const { return find_in(free_capacity_, name); }
  // One that is set aside for the claim, and is large enough.
  const Volume* promised_to(const Claim& claim) const;
  std::vector<AttachLimit> attach_limits(const std::string& node) const;

  // Grows whenever the nodes that can serve an unbound claim may have changed.
  std::uint64_t supply_version() const { return supply_version_; }
  void note_supply();

 private:
  using Links = std::set<std::pair<std::string, std::string>>;

  template <class Object>
  Undo undoing(const Table<Object>& table, std::string key, Object before);
  void remove_volume(const std::string& name);
  void remove_capacity(const std::string& key);
  void remove_attachment(const std::string& name);

  Changes& changes_;
  Table<Claim> claims_;
  Table<Volume> volumes_;
  Table<StorageClass> classes_;
  Table<CsiDriver> drivers_;
  Table<StorageCapacity> capacities_;
  Table<CsiNode> csi_nodes_;
  Table<VolumeAttachment> attachments_;
  Table<Shelves> free_volumes_;
  Table<Shelves> free_capacity_;
  Links volumes_by_claim_;
  Links attachments_by_node_;
  std::uint64_t supply_version_ = 0;
};

}  // namespace troupe::kube
