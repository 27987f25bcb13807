#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "runtime/base/log_throttle.hpp"
#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Keeps the status of our PodGroups current.
class PodGroupWriter {
 public:
  // Operators wait for admission, so that is written at once. Any other change waits this long for more to come.
  static constexpr Duration gathering_delay = std::chrono::seconds(1);

  explicit PodGroupWriter(Context& context) : context_(context) {}

  // Call it when the PodGroup or the counts of its pods have changed.
  void reconcile(const ObjectKey& key);

 private:
  struct Record {
    ObjectKey key;
    std::string uid;
    bool busy = false;  // a write is due, under way, or was made a moment ago
    std::optional<PodGroupStatus> sent;
    std::optional<Backoff> backoff;  // between writes of the same status
  };
  using RecordPtr = std::shared_ptr<Record>;

  // Nothing if the PodGroup has the right status, or is gone.
  std::optional<PodGroupStatus> unwritten_status(const ObjectKey& key, const std::string& uid) const;
  void write(const RecordPtr& record);
  bool handle_answer(const RecordPtr& record, const Answer& answer);

  Context& context_;
  absl::flat_hash_map<ObjectKey, RecordPtr> records_;
  LogThrottle refusal_lines_;
};

}  // namespace troupe::kube
