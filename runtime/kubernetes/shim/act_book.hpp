#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Whether the record names the pod or its controller, and so is about the pod's application.
bool is_about(const ActRecord& record, const TrackedPod& tracked);

// The ConfigMap of operators' acts. It finds the records that are about a pod, and keeps the ConfigMap tidy: it creates
// it, makes each record name pods that are still there, and drops the records of runs that have ended.
class ActBook {
 public:
  struct Entry {
    ActRecord record;
    std::weak_ptr<TrackedApplication> app;  // the latest that it was found to be about
    Time unused_since = never;
  };

  explicit ActBook(Context& context) : context_(context) {}

  // Takes the ConfigMap from the store. Returns the keys of the records that are new, changed or gone.
  std::vector<std::string> refresh();
  // Null if there is none.
  Entry* find(const std::string& key);
  std::vector<std::string> keys_about(const TrackedPod& tracked) const;
  // Call it after a change to the application's pods or acts.
  void review(const TrackedApplication& app);

 private:
  // What the record should be. Nothing, if it is to be dropped.
  std::optional<ActRecord> tidied(const Entry& entry) const;
  void create_map();
  void write_soon();
  std::optional<Call> make_patch();
  void sweep_soon();
  void sweep();

  Context& context_;
  std::map<std::string, Entry> entries_;
  absl::flat_hash_map<std::string, std::vector<std::string>> keys_by_name_;  // by pod UID and by owner
  std::vector<std::string> warnings_;                                        // as last logged
  std::string patched_version_;  // a patch has been sent for it, so the next must wait for the watch
  bool is_writing_ = false;
  bool sweep_due_ = false;
};

}  // namespace troupe::kube
