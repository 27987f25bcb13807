#include <deque>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <caf/typed_response_promise.hpp>

#include "actors/partition/partition.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

// The shell around Partition: it passes messages in, sends what `advance` returns, and keeps the other actors' handles.
class PartitionActor : public Shell<PartitionHandle> {
 public:
  PartitionActor(caf::actor_config& config, const SchedulerOptions& options, LinkHandle link, Epoch epoch,
                 std::shared_ptr<const PartitionConfig> partition)
      : Shell(config, options.clock_offset),
        options_(options),
        link_(std::move(link)),
        epoch_(epoch),
        partition_(std::make_unique<Partition>(std::move(partition), options, [this] { return now(); })) {}

  const char* name() const override { return "partition"; }

  void on_exit() override {
    if (root_) post(std::exchange(root_, nullptr), Stop{});
    for (const NodeHandle& node : std::exchange(nodes_, {})) {
      if (node) post(node, Stop{});
    }
    applications_.clear();
    queries_.clear();
    reloads_.clear();
    partition_.reset();
  }

 protected:
  behavior_type make_behavior() override {
    root_ = spawn_queue(*this, {options_, this}, this);
    advance();
    return {
        [this](NodeReport& report) {
          if (report.removed) post(std::exchange(nodes_[report.node], nullptr), Stop{});
          take(report);
        },
        [this](QueueReport& report) {
          for (const ApplicationReport& application : report.applications) {
            if (application.ended) applications_.erase(application.offer->id);
          }
          take(report);
        },
        [this](Request& request) {
          partition_->submit(std::move(request));
          advance();
        },
        [this](Introduce& introduction) { applications_[introduction.id] = std::move(introduction.application); },
        [this](NodeView& view) { take(view); },
        [this](Occupants& occupants) { take(occupants); },
        [this](ApplicationView& view) { take(view); },
        [this](TimerDue due) {
          partition_->wake(due.application);
          advance();
        },
        [this](Tick) {
          note_tick();
          advance();
        },
        [this](Query& query) {
          auto promise = queries_.emplace_back(make_response_promise<PartitionView>());
          partition_->submit_query(std::move(query));
          advance();
          return promise;
        },
        [this](ReconfigurePartition& reload) {
          auto promise = reloads_.emplace_back(make_response_promise<Done>());
          partition_->reload(std::move(reload.config));
          advance();
          return promise;
        },
        [this](Stop) { quit(); },
    };
  }

 private:
  template <class Answer>
  void take(Answer& answer) {
    const Time began = now();
    partition_->take(std::move(answer));
    partition_->count_serial_time(began);
    advance();
  }

  void advance() {
    if (partition_->awaits_answers()) return;
    const Time began = now();
    Dispatch dispatch = partition_->advance(began);
    if (!dispatch.notices.items.empty() || dispatch.notices.round_records.totals) {
      post(link_, PartitionOutput{epoch_, std::move(dispatch.notices)});
    }
    for (NodeWork& work : dispatch.node_work) {
      if (work.joins) add_node(work.joins);
      const NodeSlot slot = work.node;
      post(nodes_[slot], std::move(work));
    }
    if (dispatch.queue_work) post(root_, std::move(*dispatch.queue_work));
    for (const NodeSlot slot : dispatch.view_requests.nodes) post(nodes_[slot], Describe{});
    for (const NodeSlot slot : dispatch.occupant_requests) post(nodes_[slot], ListOccupants{});
    for (const ApplicationId id : dispatch.view_requests.applications) post(applications_.at(id), Describe{});
    for (PartitionView& answer : dispatch.answers) answer_oldest(queries_, std::move(answer));
    for (std::size_t done = 0; done < dispatch.reloads_done; ++done) answer_oldest(reloads_, Done{});
    if (!partition_->awaits_answers()) tick_by(partition_->deadline());
    partition_->count_serial_time(began);
  }

  void add_node(const NodeRef& node) {
    if (node->slot >= nodes_.size()) nodes_.resize(node->slot + 1);
    nodes_[node->slot] = spawn_node(*this, {options_, this}, node);
  }

  template <class Answer>
  static void answer_oldest(std::deque<caf::typed_response_promise<Answer>>& promises, Answer answer) {
    promises.front().deliver(std::move(answer));
    promises.pop_front();
  }

  SchedulerOptions options_;
  LinkHandle link_;
  Epoch epoch_;
  std::unique_ptr<Partition> partition_;
  QueueHandle root_;
  std::vector<NodeHandle> nodes_;  // by slot
  absl::flat_hash_map<ApplicationId, ApplicationHandle> applications_;
  std::deque<caf::typed_response_promise<PartitionView>> queries_;
  std::deque<caf::typed_response_promise<Done>> reloads_;
};

}  // namespace

PartitionHandle spawn_partition(caf::local_actor& parent, const SchedulerOptions& options, LinkHandle link, Epoch epoch,
                                std::shared_ptr<const PartitionConfig> config) {
  return parent.spawn<PartitionActor, caf::monitored>(options, std::move(link), epoch, std::move(config));
}

}  // namespace troupe
