#include <memory>

#include "actors/application/application.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

// The shell around Application. It reports to its queue, and keeps the alarm for the application's timers.
class ApplicationActor : public Shell<ApplicationHandle> {
 public:
  ApplicationActor(caf::actor_config& config, const PartitionContext& partition_context, QueueHandle queue,
                   const ApplicationWork& first, std::string queue_path)
      : Shell(config, partition_context.options.clock_offset),
        partition_(partition_context.partition),
        queue_(std::move(queue)),
        id_(first.id),
        application_(std::make_unique<Application>(first.id, first.joins, std::move(queue_path),
                                                   partition_context.options, first.now)) {}

  const char* name() const override { return "application"; }

  // A pending Tick keeps the stopped actor in memory, so its state is freed here.
  void on_exit() override { application_.reset(); }

 protected:
  behavior_type make_behavior() override {
    post(partition_, Introduce{id_, this});
    return {
        [this](ApplicationWork& work) {
          post(queue_, application_->apply(std::move(work)));
          tick_by(application_->deadline());
        },
        [this](Describe) { post(partition_, application_->view()); },
        [this](Tick) {
          note_tick();
          if (application_->deadline() <= now()) {
            post(partition_, TimerDue{id_});
          } else {
            tick_by(application_->deadline());
          }
        },
        [this](Stop) { quit(); },
    };
  }

 private:
  PartitionHandle partition_;
  QueueHandle queue_;
  ApplicationId id_;
  std::unique_ptr<Application> application_;
};

}  // namespace

ApplicationHandle spawn_application(caf::local_actor& parent, const PartitionContext& partition_context,
                                    QueueHandle queue, const ApplicationWork& first, std::string queue_path) {
  return parent.spawn<ApplicationActor, caf::monitored + caf::lazy_init>(partition_context, std::move(queue), first,
                                                                         std::move(queue_path));
}

}  // namespace troupe
