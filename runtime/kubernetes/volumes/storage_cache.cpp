#include "runtime/kubernetes/volumes/storage_cache.hpp"

namespace troupe::kube {
namespace {

bool is_free(const Volume& volume) { return volume.available && volume.claim.empty() && !volume.terminating; }

// Stores the object under its name, and returns that name.
template <class Object>
std::string store_by_name(Table<Object>& table, Object object) {
  std::string name = object.name;
  table[name] = std::move(object);
  return name;
}

void remove_from_index(Table<StorageIndex>& by_class, const std::string& name, const StorageIndex::Item& item,
                       const NodeChoice& affinity) {
  by_class[name].remove(item, affinity);
  if (by_class[name].empty()) by_class.erase(name);
}

template <class Links, class Visit>
void visit_linked(const Links& links, const std::string& from, const Visit& visit) {
  for (auto link = links.lower_bound({from, ""}); link != links.end() && link->first == from; ++link)
    visit(link->second);
}

}  // namespace

void StorageCache::put(Kind kind, const simdjson::dom::element& object) {
  if (kind == Kind::Claim) {
    put(read_claim(object));
  } else if (kind == Kind::Volume) {
    put(read_volume(object));
  } else if (kind == Kind::StorageClass) {
    changes_->note(kind, store_by_name(classes_, read_storage_class(object)));
    ++availability_version_;
  } else if (kind == Kind::CsiDriver) {
    note_driver_change(store_by_name(drivers_, read_csi_driver(object)));
  } else if (kind == Kind::StorageCapacity) {
    const StorageCapacity capacity = read_storage_capacity(object);
    remove_capacity(capacity.key);
    free_capacity_[capacity.storage_class].add({capacity.largest_volume, capacity.key}, capacity.nodes);
    capacities_[capacity.key] = capacity;
    note_availability_change(capacity.storage_class);
  } else if (kind == Kind::CsiNode) {
    put(read_csi_node(object));
  } else {
    const VolumeAttachment attachment = read_volume_attachment(object);
    remove_attachment(attachment.name);
    attachments_by_node_.emplace(attachment.node, store_by_name(attachments_, attachment));
    changes_->note(Kind::Node, attachment.node);
  }
}

void StorageCache::remove(Kind kind, const std::string& ns, const std::string& name) {
  if (kind == Kind::Claim) {
    claims_.erase(key_in(ns, name));
    changes_->note(kind, key_in(ns, name));
  } else if (kind == Kind::Volume) {
    remove_volume(name);
  } else if (kind == Kind::StorageClass) {
    classes_.erase(name);
    changes_->note(kind, name);
    ++availability_version_;
  } else if (kind == Kind::CsiDriver) {
    drivers_.erase(name);
    note_driver_change(name);
  } else if (kind == Kind::StorageCapacity) {
    remove_capacity(key_in(ns, name));
  } else if (kind == Kind::CsiNode) {
    csi_nodes_.erase(name);
    changes_->note(Kind::Node, name);
  } else {
    remove_attachment(name);
  }
}

template <class Object>
StorageCache::Undo StorageCache::undoing(const Table<Object>& table, std::string key, Object before) {
  return [this, &table, key = std::move(key), before = std::move(before)] {
    const Object* now = find_in(table, key);
    if (now != nullptr && now->version == before.version) put(before);
  };
}

StorageCache::Undo StorageCache::assume_selected(Claim claim, const std::string& node) {
  Undo undo = undoing(claims_, claim.key(), claim);
  claim.selected_node = node;
  put(std::move(claim));
  return undo;
}

StorageCache::Undo StorageCache::assume_prebound(Volume volume, const Claim& claim) {
  Undo undo = undoing(volumes_, volume.name, volume);
  volume.claim = claim.key();
  volume.claim_uid = claim.uid;
  put(std::move(volume));
  return undo;
}

void StorageCache::put(Claim claim) {
  const std::string key = claim.key();
  claims_[key] = std::move(claim);
  changes_->note(Kind::Claim, key);
}

void StorageCache::put(Volume volume) {
  remove_volume(volume.name);
  if (is_free(volume)) {
    free_volumes_[volume.terms.storage_class].add({volume.terms.bytes, volume.name}, volume.affinity);
    note_availability_change(volume.terms.storage_class);
  } else if (!volume.claim.empty()) {
    volumes_by_claim_.emplace(volume.claim, volume.name);
    changes_->note(Kind::Claim, volume.claim);
  }
  store_by_name(volumes_, std::move(volume));
}

void StorageCache::put(CsiNode node) { changes_->note(Kind::Node, store_by_name(csi_nodes_, std::move(node))); }

void StorageCache::remove_volume(const std::string& name) {
  changes_->note(Kind::Volume, name);
  const auto removed = volumes_.extract(name);
  if (!removed) return;
  const Volume& volume = removed.mapped();
  if (is_free(volume)) {
    remove_from_index(free_volumes_, volume.terms.storage_class, {volume.terms.bytes, volume.name}, volume.affinity);
    note_availability_change(volume.terms.storage_class);
  } else if (volumes_by_claim_.erase({volume.claim, volume.name}) > 0) {
    changes_->note(Kind::Claim, volume.claim);
  }
}

void StorageCache::remove_capacity(const std::string& key) {
  if (const auto removed = capacities_.extract(key)) {
    const StorageCapacity& capacity = removed.mapped();
    remove_from_index(free_capacity_, capacity.storage_class, {capacity.largest_volume, key}, capacity.nodes);
    note_availability_change(capacity.storage_class);
  }
}

void StorageCache::remove_attachment(const std::string& name) {
  if (const auto removed = attachments_.extract(name)) {
    attachments_by_node_.erase({removed.mapped().node, name});
    changes_->note(Kind::Node, removed.mapped().node);
  }
}

void StorageCache::note_availability_change(const std::string& storage_class) {
  ++availability_version_;
  changes_->note(Kind::AvailableStorage, storage_class);
}

void StorageCache::note_driver_change(const std::string& driver) {
  for (const auto& [name, storage_class] : classes_) {
    if (storage_class.provisioner == driver) note_availability_change(name);
  }
}

bool StorageCache::publishes_capacity(const std::string& driver) const {
  const CsiDriver* found = find_in(drivers_, driver);
  return found != nullptr && found->publishes_capacity;
}

const Volume* StorageCache::prebound_to(const Claim& claim) const {
  const Volume* prebound = nullptr;
  visit_linked(volumes_by_claim_, claim.key(), [&](const std::string& name) {
    const Volume& each = volumes_.at(name);
    const bool is_for_it = each.claim_uid.empty() || each.claim_uid == claim.uid;
    if (is_for_it && !each.terminating && each.terms.bytes >= claim.terms.bytes &&
        each.terms.block == claim.terms.block) {
      prebound = &each;
    }
  });
  return prebound;
}

std::vector<AttachLimit> StorageCache::attach_limits(const std::string& node) const {
  const CsiNode* found = find_in(csi_nodes_, node);
  if (found == nullptr) return {};
  std::vector<AttachLimit> limits = found->limits;
  visit_linked(attachments_by_node_, node, [&](const std::string& name) {
    const Volume* attached = volume(attachments_.at(name).volume);
    // kube-scheduler too counts a migrated volume only while a pod uses it.
    if (attached == nullptr || attached->migrated) return;
    for (AttachLimit& limit : limits) {
      if (attached->attachment.driver == limit.driver) limit.attached.push_back(attached->attachment.volume);
    }
  });
  return limits;
}

}  // namespace troupe::kube
