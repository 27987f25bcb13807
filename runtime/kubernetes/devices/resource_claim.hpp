#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/devices/device_needs.hpp"
#include "runtime/kubernetes/objects/storage.hpp"

// A ResourceClaim: what it asks for, and what it has got.
namespace troupe::kube {

inline constexpr std::string_view claim_finalizer = "resource.kubernetes.io/delete-protection";
inline constexpr std::string_view extended_claim_annotation = "resource.kubernetes.io/extended-resource-claim";
inline constexpr std::size_t max_claim_consumers = 256;

// A request, or one of its alternatives.
struct ClaimOption {
  DeviceOption option;  // without the query and the types, which depend on the class
  std::string device_class;
  std::vector<std::string> selectors;
  std::string tolerations;  // JSON; empty if it has none
};

// The part of a claim's spec that decides which devices it gets. Equal ones share one object.
struct ClaimSpec {
  std::string text;  // differs whenever the rest does
  std::vector<std::vector<ClaimOption>> requests;
  std::vector<AttributeRule> rules;

  // By `request` or `request/alternative`. Null if there is none.
  const ClaimOption* find(std::string_view name) const;
  bool operator==(const ClaimSpec& other) const { return text == other.text; }
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const ClaimSpec& self) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), self.text);
  }
};

using ClaimSpecPtr = std::shared_ptr<const ClaimSpec>;

struct ClaimConfig {
  std::vector<std::string> requests;  // empty: all
  std::string opaque;                 // JSON
};

struct ClaimAllocation {
  std::vector<DevicePick> devices;
  std::optional<NodeChoice> reach;  // none: every node
  Time time = never;
  // The first binding condition that is not true yet, and the first failure condition that is. Empty if there is none.
  std::string awaited_condition;
  std::string failed_condition;
};

// An entry of `reservedFor`.
struct Consumer {
  std::string api_group;
  std::string resource;
  std::string name;
  std::string uid;

  bool is_pod() const { return api_group.empty() && resource == "pods"; }
};

struct ResourceClaim {
  std::string ns;
  std::string name;
  std::string uid;
  std::string version;
  std::string controller;  // the UID of the owner that controls it
  std::vector<std::string> finalizers;
  bool terminating = false;
  ClaimSpecPtr spec;  // never null
  std::vector<ClaimConfig> config;
  std::optional<ClaimAllocation> allocation;
  std::vector<Consumer> consumers;
  std::string problem;  // a sentence, if a part of it cannot be read

  // This is also its ID in the core.
  std::string key() const { return key_in(ns, name); }
  // Only with the finalizer does the controller manager clear the allocation after the last pod.
  bool has_finalizer() const { return std::ranges::count(finalizers, claim_finalizer) > 0; }
  bool is_reserved_for(const std::string& pod_uid) const {
    return std::ranges::count(consumers, pod_uid, &Consumer::uid) > 0;
  }
};

}  // namespace troupe::kube
