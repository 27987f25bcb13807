// The scheduler's end of the connection with its shim: it starts and stops the partitions and routes to and from them.
#include <map>
#include <memory>
#include <string>

#include <caf/typed_response_promise.hpp>
#include <fmt/format.h>

#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

class LinkActor : public Shell<LinkHandle> {
 public:
  LinkActor(caf::actor_config& config, const SchedulerOptions& options, ShimHandle shim)
      : Shell(config, options.clock_offset), options_(options), shim_(std::move(shim)) {}

  const char* name() const override { return "link"; }

  void on_exit() override { stop_all(); }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](Request& request) { route(request); },
        [this](PartitionOutput& output) {
          const auto instance = instances_.find(output.epoch);
          if (instance == instances_.end()) return;
          instance->second.inputs_under_way -= output.notices.inputs_done;
          post(shim_, std::move(output.notices));
        },
        [this](Query& query) {
          auto promise = make_response_promise<PartitionView>();
          const auto named = by_name_.find(query.partition);
          if (named == by_name_.end()) {
            promise.deliver(PartitionView{});
          } else {
            promise.delegate(instances_.at(named->second).partition, std::move(query));
          }
          return promise;
        },
        [this](const Register& registration) {
          stop_all();
          post(shim_, StartedOver{});
          for (const PartitionConfig& config : registration.configuration->partitions) {
            start({registration.configuration, &config});
          }
          return Done{};
        },
        [this](const Reconfigure& reload) { return reconfigure(reload.configuration); },
        [this](Stop) { quit(); },
    };
  }

 private:
  // One running partition.
  struct Instance {
    std::string name;
    PartitionHandle partition;
    std::size_t inputs_under_way = 0;
  };
  struct Reload {
    caf::typed_response_promise<Done> promise;
    std::size_t awaited = 1;

    void count_answer() {
      if (--awaited == 0) promise.deliver(Done{});
    }
  };

  void route(Request& request) {
    if (const auto named = by_name_.find(request.partition); named != by_name_.end()) {
      Instance& instance = instances_.at(named->second);
      if (request.is_of_shim) instance.inputs_under_way += request.inputs.size();
      post(instance.partition, std::move(request));
      return;
    }
    if (!request.is_of_shim) return;
    const std::string reason = fmt::format("the partition {} is unknown", request.partition);
    Notices notices{
        .partition = std::move(request.partition), .partition_unknown = true, .inputs_done = request.inputs.size()};
    for (Input& input : request.inputs) {
      if (auto refusal = refusal_of(std::move(input), reason)) notices.items.push_back(std::move(*refusal));
    }
    post(shim_, std::move(notices));
  }

  caf::typed_response_promise<Done> reconfigure(const std::shared_ptr<const Configuration>& configuration) {
    const auto reload = std::make_shared<Reload>(Reload{make_response_promise<Done>()});
    auto promise = reload->promise;
    auto left_out = by_name_;
    for (const PartitionConfig& config : configuration->partitions) {
      if (const auto known = left_out.extract(config.name)) {
        tell(known.mapped(), {configuration, &config}, reload);
      } else {
        start({configuration, &config});
      }
    }
    for (const auto& [name, epoch] : left_out) {
      by_name_.erase(name);
      tell(epoch, nullptr, reload);
    }
    reload->count_answer();
    return promise;
  }

  void tell(Epoch epoch, std::shared_ptr<const PartitionConfig> config, const std::shared_ptr<Reload>& reload) {
    ++reload->awaited;
    const bool ends = config == nullptr;
    request(instances_.at(epoch).partition, caf::infinite, ReconfigurePartition{std::move(config)})
        .then(
            [this, epoch, ends, reload](Done) {
              if (ends) stop(epoch);
              reload->count_answer();
            },
            // A registration has stopped the partition meanwhile. A real failure arrives as a down message.
            [reload](const caf::error&) { reload->count_answer(); });
  }

  void start(std::shared_ptr<const PartitionConfig> config) {
    const Epoch epoch = by_name_[config->name] = epochs_.next();
    instances_[epoch].name = config->name;
    instances_[epoch].partition = spawn_partition(*this, options_, this, epoch, std::move(config));
  }

  void stop(Epoch epoch) {
    const auto instance = instances_.extract(epoch);
    if (!instance) return;
    post(instance.mapped().partition, Stop{});
    const std::string& name = instance.mapped().name;
    post(shim_, Notices{.partition = name,
                        .inputs_done = instance.mapped().inputs_under_way,
                        .round_records = {.last = !by_name_.contains(name)}});
  }

  void stop_all() {
    by_name_.clear();
    while (!instances_.empty()) stop(instances_.begin()->first);
  }

  SchedulerOptions options_;
  ShimHandle shim_;
  IdSource<Epoch> epochs_;
  std::map<Epoch, Instance> instances_;  // including those that a reload is removing
  std::map<std::string, Epoch> by_name_;
};

}  // namespace

LinkHandle spawn_link(caf::actor_system& system, const SchedulerOptions& options, ShimHandle shim) {
  return system.spawn<LinkActor>(options, std::move(shim));
}

}  // namespace troupe
