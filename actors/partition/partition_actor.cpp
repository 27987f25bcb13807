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

// Fewer grants take less time than waking a worker does.
constexpr std::size_t worth_a_worker = 64;

// The shell around Partition: it passes messages in, sends what `advance` returns, and keeps the other actors' handles.
class PartitionActor : public Shell<PartitionHandle> {
 public:
  PartitionActor(caf::actor_config& config, const SchedulerOptions& options, LinkHandle link, Epoch epoch,
                 std::shared_ptr<const PartitionConfig> partition)
      : Shell(config, options.clock_offset),
        options_(options),
        link_(std::move(link)),
        epoch_(epoch),
        partition_(std::make_unique<Partition>(
            std::move(partition), options, [this] { return now(); },
            [this](QueueWork slice) { post(root_, std::move(slice), Worker::Other); })) {}

  const char* name() const override { return "partition"; }

  void on_exit() override {
    if (root_) post(std::exchange(root_, nullptr), Stop{});
    if (fleet_) post(std::exchange(fleet_, nullptr), Stop{});
    applications_.clear();
    queries_.clear();
    reloads_.clear();
    partition_.reset();
  }

 protected:
  behavior_type make_behavior() override {
    root_ = spawn_queue(*this, {options_, this}, this);
    fleet_ = spawn_fleet(*this, {options_, this});
    advance();
    return {
        [this](FleetReport& report) { take(report); },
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
    for (bool goes_on = true; goes_on;) {
      Dispatch dispatch = partition_->advance(began);
      goes_on = dispatch.plans_next;
      send(std::move(dispatch));
    }
    if (!partition_->awaits_answers()) tick_by(partition_->deadline());
    partition_->count_serial_time(began);
  }

  void send(Dispatch dispatch) {
    const Worker worker =
        dispatch.plans_next && dispatch.grants.commits.size() >= worth_a_worker ? Worker::Other : Worker::Same;
    if (!dispatch.notices.items.empty() || dispatch.notices.round_records.totals) {
      post(link_, PartitionOutput{epoch_, std::move(dispatch.notices)}, worker);
    }
    if (!dispatch.grants.commits.empty()) post(fleet_, std::move(dispatch.grants), worker);
    if (!dispatch.fleet_work.empty()) post(fleet_, std::move(dispatch.fleet_work));
    if (!dispatch.fleet_query.empty()) post(fleet_, std::move(dispatch.fleet_query));
    if (dispatch.queue_work) post(root_, std::move(*dispatch.queue_work));
    for (const ApplicationId id : dispatch.application_views) post(applications_.at(id), Describe{});
    for (PartitionView& answer : dispatch.answers) answer_oldest(queries_, std::move(answer));
    for (std::size_t done = 0; done < dispatch.reloads_done; ++done) answer_oldest(reloads_, Done{});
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
  FleetHandle fleet_;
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
