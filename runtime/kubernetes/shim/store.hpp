#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {

using PodPtr = std::shared_ptr<const Pod>;

enum class Kind : std::uint8_t { Pod, Node, Namespace, PriorityClass, Claim, Volume };

// An object, whether or not it exists. The key is a pod's UID, a claim's `claim_key`, and otherwise the name.
using Subject = std::pair<Kind, std::string>;

inline std::string claim_key(const std::string& space, const std::string& name) { return space + '/' + name; }

// The watched objects as last seen. It knows nothing of scheduling, which can be started from it at any time.
class Store {
 public:
  explicit Store(PodOptions options) : options_(std::move(options)) {}

  void put(Kind kind, const simdjson::dom::element& object);
  void remove(Kind kind, const std::string& uid, const std::string& space, const std::string& name);

  // Null if there is none. Of finished pods only placeholders are kept, as those have yet to be deleted.
  PodPtr pod(const std::string& uid) const;
  const Node* node(const std::string& name) const { return find(nodes_, name); }
  const Namespace* space(const std::string& name) const { return find(spaces_, name); }
  const PriorityClass* priority_class(const std::string& name) const { return find(priority_classes_, name); }
  const Claim* claim(const std::string& key) const { return find(claims_, key); }
  const Volume* volume(const std::string& name) const { return find(volumes_, name); }

  // Counts every node and pod as changed, in an order that does not depend on how they were listed, and records the
  // changes that follow.
  void begin_recording();
  std::vector<Subject> take_changes() { return std::exchange(changes_, {}); }

  const PodOptions& options() const { return options_; }
  Pool& pool() { return pool_; }

 private:
  template <class Object>
  using Table = absl::node_hash_map<std::string, Object>;

  template <class Object>
  static const Object* find(const Table<Object>& table, const std::string& key) {
    const auto found = table.find(key);
    return found == table.end() ? nullptr : &found->second;
  }
  template <class Object>
  void keep(Table<Object>& table, Subject subject, Object object);
  void put_pod(Pod pod);
  void note(Subject subject);

  PodOptions options_;
  Pool pool_;
  absl::flat_hash_map<std::string, PodPtr> pods_;
  Table<Node> nodes_;
  Table<Namespace> spaces_;
  Table<PriorityClass> priority_classes_;
  Table<Claim> claims_;
  Table<Volume> volumes_;
  bool recording_ = false;
  std::vector<Subject> changes_;
};

}  // namespace troupe::kube
