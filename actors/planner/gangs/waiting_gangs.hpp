#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/gangs/waiting_gang.hpp"
#include "actors/planner/walk/walk.hpp"

namespace troupe {

// The gangs that wait, each worked out once for each of its offers. Gangs with members of one kind share their counts,
// and a few gangs of each chunk stand for the rest, so a long line costs little more than a short one.
class WaitingGangs {
 public:
  using Test = absl::FunctionRef<bool(const ApplicationDraft&, const WaitingGang&)>;

  // Whether some of the application's asks wait for its gang.
  static bool includes(const ApplicationOffer& offer, const QueuePolicy& policy);
  std::shared_ptr<WaitingGang> of(const ApplicationDraft& application, const Draft& draft);

  // Whether the step has nothing to do in the chunk but to try gangs that fail the test. The test must pass a gang
  // whenever it would pass one that the gang stands for. It adds the triggers for gangs that a `maxapplications` stops.
  bool all_fail(Step step, const ApplicationChunk& chunk, QueueDraft& leaf, Draft& draft, Test test,
                Triggers& triggers);

  // Returns what it has forgotten, if anything.
  std::shared_ptr<WaitingGang> forget(ApplicationId application);
  void clear();

 private:
  struct Summary {
    std::weak_ptr<const void> chunk;  // keeps the make_shared block, so that the address is not reused
    bool has_other_work = false;
    std::vector<std::size_t> to_test;  // places in the chunk
  };

  Summary summarise(Step step, const ApplicationChunk& chunk, QueueDraft& leaf, Draft& draft);
  void sweep();

  absl::flat_hash_map<ApplicationId, std::shared_ptr<WaitingGang>> gangs_;
  absl::flat_hash_map<MemberKind, std::shared_ptr<RoomCount>> counts_;
  absl::flat_hash_map<const void*, Summary> summaries_;
  std::size_t next_sweep_ = 0;
};

}  // namespace troupe
