#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

struct ClaimWrite {
  std::string claim;                                // its key
  Call call;                                        // which fails unless the claim is as the store has it now
  std::vector<DevicePick> picks;                    // the devices that it allocates
  std::function<bool()> wanted;                     // asked when its turn comes. Null: always
  std::function<void(const std::string&)> refused;  // given the cause. Null: it is logged
  bool releases = false;                            // it gives up devices, or a pod's part in them
};

// Makes one write to a ResourceClaim at a time. A write is under way until the watch shows another version of the
// claim, or the API server has refused it: from then on it cannot land, and the store shows whether it has.
class ClaimWriter {
 public:
  explicit ClaimWriter(Context& context) : context_(context), cache_(context.store.device_cache()) {}

  // An allocation that an earlier process sent may still land, with devices that look free. Such a claim has the
  // finalizer and no allocation, and removing the finalizer makes that write fail.
  void fence_off_earlier_writes();

  // If the answer is yes, these two mark the pod dirty when it becomes no.
  bool awaits_write(const std::string& claim, const TrackedPodPtr& tracked);
  bool awaits_fences(const TrackedPodPtr& tracked);

  // No write to the claim may be under way. The pod is marked dirty when this one is over.
  void write(ClaimWrite write, const TrackedPodPtr& tracked);
  void handle_change(const std::string& claim);

  bool is_releasing(const std::string& claim) const;
  // What claims hold in the pool, with the allocations that are under way.
  std::vector<DeviceHold> holds_in(const std::string& pool) const;

 private:
  struct UnderWay {
    ClaimWrite write;
    std::string version;        // that it was made from; empty if it creates the claim
    std::optional<Call> patch;  // that was refused, and is being made as a verbatim update
    bool may_have_landed = false;
    bool is_fence = false;
    PodSet waiting;
  };
  using UnderWayPtr = std::shared_ptr<UnderWay>;

  UnderWayPtr start(ClaimWrite write);
  void send(const UnderWayPtr& pending);
  // Returns whether it has sent the next call of a verbatim update.
  bool goes_on_verbatim(const UnderWayPtr& pending, const Answer& answer);
  std::string version_of(const std::string& claim) const;
  bool is_current(const UnderWay& pending) const;
  std::optional<Call> make(const UnderWayPtr& pending);
  bool handle_answer(const UnderWayPtr& pending, const Answer& answer);
  void handle_refusal(const UnderWayPtr& pending, const std::string& cause);
  void end_after(Duration delay, const UnderWayPtr& pending);
  void end(const UnderWayPtr& pending);
  void end_fences();

  Context& context_;
  DeviceCache& cache_;
  std::map<std::string, UnderWayPtr> under_way_;
  std::map<std::string, std::set<std::string>> allocating_by_pool_;
  std::size_t fences_ = 0;
  PodSet behind_fences_;
};

}  // namespace troupe::kube
