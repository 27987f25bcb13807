#pragma once

#include <string_view>

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include "runtime/kubernetes/objects/pod.hpp"

namespace troupe::kube {

using PodPtr = std::shared_ptr<const Pod>;

// Hashes and compares pods, and the records that point to one, by UID. So a set of them needs no copy of its keys.
struct ByUid {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)

  static std::string_view uid_of(std::string_view uid) { return uid; }
  static std::string_view uid_of(const PodPtr& pod) { return pod->uid; }
  template <class Record>
  static std::string_view uid_of(const std::shared_ptr<Record>& record) {
    return record->pod->uid;
  }

  std::size_t operator()(const auto& one) const { return absl::Hash<std::string_view>()(uid_of(one)); }
  bool operator()(const auto& left, const auto& right) const { return uid_of(left) == uid_of(right); }
};

using PodsByUid = absl::flat_hash_set<PodPtr, ByUid, ByUid>;

}  // namespace troupe::kube
