#include <absl/container/btree_map.h>

#include "actors/queue/queue.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

// The shell around Queue. It spawns and stops its child queues and applications.
class QueueActor : public Shell<QueueHandle> {
 public:
  QueueActor(caf::actor_config& config, PartitionContext partition_context, QueueParentHandle parent)
      : Shell(config, partition_context.options.clock_offset),
        partition_context_(std::move(partition_context)),
        parent_(std::move(parent)) {}

  const char* name() const override { return "queue"; }

  void on_exit() override {
    for (const auto& [id, application] : std::exchange(applications_, {})) post(application, Stop{});
    for (const auto& [id, child] : std::exchange(children_, {})) post(child, Stop{});
  }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](ApplicationReport& report) {
          if (report.ended) post(applications_.extract(report.offer->id).mapped(), Stop{});
          queue_.take(std::move(report));
          answer_if_done();
        },
        [this](QueueWork& work) {
          if (queue_.answered()) {
            begin(work);
          } else {
            waiting_.push_back(std::move(work));
          }
        },
        [this](QueueReport& report) {
          if (report.retired) post(children_.extract(report.offers.back()->id).mapped(), Stop{});
          queue_.take(std::move(report));
          answer_if_done();
        },
        [this](Stop) { quit(); },
    };
  }

 private:
  void begin(QueueWork& work) {
    queue_.begin(work);
    pass_down(work);
    answer_if_done();
  }

  void pass_down(QueueWork& work) {
    for (ApplicationWork& part : work.applications) {
      ApplicationHandle& application = applications_[part.id];
      if (part.joins) application = spawn_application(*this, partition_context_, this, part, queue_.path());
      post(application, std::move(part));
    }
    for (QueueWork& part : work.children) {
      QueueHandle& child = children_[part.id];
      if (!child) child = spawn_queue(*this, partition_context_, this);
      post(child, std::move(part));
    }
  }

  void answer_if_done() {
    if (!queue_.answered()) return;
    post(parent_, queue_.finish());
    if (waiting_.empty()) return;
    QueueWork next = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    begin(next);
  }

  PartitionContext partition_context_;
  QueueParentHandle parent_;
  Queue queue_{partition_context_.options.batch_sizes.chunk};
  std::vector<QueueWork> waiting_;  // the slices of a plan that the root got while it was busy with the one before
  absl::btree_map<ApplicationId, ApplicationHandle> applications_;
  absl::btree_map<QueueId, QueueHandle> children_;
};

}  // namespace

QueueHandle spawn_queue(caf::local_actor& parent, const PartitionContext& partition_context,
                        QueueParentHandle answers_to) {
  return parent.spawn<QueueActor, caf::monitored + caf::lazy_init>(partition_context, std::move(answers_to));
}

}  // namespace troupe
