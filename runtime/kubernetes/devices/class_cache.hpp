#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/devices/device_selector.hpp"
#include "runtime/kubernetes/devices/device_objects.hpp"
#include "runtime/kubernetes/devices/resource_claim.hpp"
#include "runtime/kubernetes/objects/change_log.hpp"
#include "runtime/kubernetes/objects/interner.hpp"
#include "runtime/kubernetes/objects/resource_type_allowance.hpp"

namespace troupe::kube {

// Around a class's name, these give the type that its devices count as, and a name by which containers ask for them.
inline constexpr std::string_view class_type_suffix = ".deviceclass.resource.k8s.io/devices";
inline constexpr std::string_view class_resource_prefix = "deviceclass.resource.kubernetes.io/";

struct KnownClass {
  ClassSpec spec;
  DeviceClass value;  // its types are its own, and then its extended resource unless a newer class has that
};

// What some claims need of a node.
struct ClaimsNeeds {
  std::shared_ptr<const DeviceNeeds> needs;  // null if there is a problem
  std::string problem;                       // a sentence
  bool is_flaw = false;                      // the problem is a selector that cannot be evaluated
};

// The DeviceClasses, and all that is compiled from selectors. Equal selectors, queries and needs share one object.
class ClassCache {
 public:
  explicit ClassCache(ResourceTypeAllowance& allowance) : allowance_(&allowance) {}
  // For the copy of a Store.
  void attach_to(ResourceTypeAllowance& allowance) { allowance_ = &allowance; }

  // Each returns whether anything has changed.
  bool put(ClassSpec spec);
  bool remove(const std::string& name);

  // These two are null if there is none.
  const KnownClass* find(const std::string& name) const { return find_in(classes_, name); }
  // The class whose devices a container gets if it asks for this resource.
  const KnownClass* behind(const std::string& resource) const;
  // Those that can be evaluated, by name.
  std::vector<DeviceClass> values() const;
  // What one device of the class counts as, even if the class has gone.
  Resources count_of(const std::string& name);

  ClaimsNeeds needs_of(const std::vector<ClaimSpecPtr>& specs);
  // The class's selectors, if a class is given, and then these.
  DeviceQueryPtr query_of(const KnownClass* known, const std::vector<std::string>& selectors);

 private:
  // A value that is made once for each key.
  template <class Key, class Value>
  struct Made {
    Key key;
    std::optional<Value> value;

    bool operator==(const Made& other) const { return key == other.key; }
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, const Made& self) {  // NOLINT(readability-identifier-naming)
      return Hash::combine(std::move(hash), self.key);
    }
  };
  // The specs, and for each of their options in turn its query and its types.
  using NeedsKey =
      std::pair<std::vector<ClaimSpecPtr>, std::vector<std::pair<DeviceQueryPtr, std::vector<ResourceType>>>>;

  template <class Key, class Value, class Make>
  static std::shared_ptr<const Value> make_once(Interner<Made<Key, Value>>& made, Key key, const Make& make);
  void assign_extended_resources();

  ResourceTypeAllowance* allowance_;
  std::map<std::string, KnownClass> classes_;
  std::map<std::string, std::string> by_extended_resource_;  // the classes' names
  Interner<Made<std::string, DeviceSelector>> selectors_;
  Interner<Made<std::vector<std::string>, DeviceQuery>> queries_;
  Interner<Made<NeedsKey, DeviceNeeds>> needs_;
  std::uint64_t last_query_id_ = 0;
};

}  // namespace troupe::kube
