// The actors on real threads decide as they do one message at a time.
#include <condition_variable>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "runtime/config/load.hpp"
#include "runtime/engine/core.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

using NodeByAsk = std::map<std::string, std::string>;

class PlacementSink final : public NoticeSink {
 public:
  void take(Notices notices) override {
    const std::scoped_lock lock(mutex_);
    for (const Notice& notice : notices.items) {
      if (const auto* placed = std::get_if<Placed>(&notice)) nodes_[placed->ask->key] += placed->node->name;
    }
    news_.notify_one();
  }
  void start_over() override {}
  void fail(const std::string& reason) override {
    const std::scoped_lock lock(mutex_);
    failure_ = reason;
    news_.notify_one();
  }

  NodeByAsk await(std::size_t count) {
    std::unique_lock lock(mutex_);
    news_.wait(lock, [&] { return nodes_.size() >= count || !failure_.empty(); });
    REQUIRE(failure_ == "");
    return nodes_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable news_;
  NodeByAsk nodes_;
  std::string failure_;
};

constexpr std::size_t crowd_applications = 200;
constexpr std::size_t crowd_asks = 3000;

// All of it fits. Every fortieth application is a gang, which no slice may cut.
Request crowd() {
  Request request{"default"};
  for (int node = 0; node < 300; ++node)
    request.inputs.emplace_back(AddNode{fmt::format("n{}", node), {}, shape_of("memory:40")});
  for (std::size_t number = 0; number < crowd_applications; ++number) {
    ApplicationSpec spec{
        .name = fmt::format("job{}", number), .queue = fmt::format("root.q{}", number % 4), .user = {"u"}};
    const bool is_gang = number % 40 == 39;
    const std::size_t size = 1 + (number % 5);
    const std::size_t asks = crowd_asks / crowd_applications;
    if (is_gang) spec.gang = amounts(fmt::format("memory:{}", size * asks));
    request.inputs.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(spec)});
    for (std::size_t count = 0; count < asks; ++count) {
      request.inputs.emplace_back(
          PutAllocation{std::make_shared<Ask>(Ask{.key = fmt::format("{}-{}", spec.name, count),
                                                  .application = spec.name,
                                                  .task_group = is_gang ? "workers" : "",
                                                  .shape = shape_of(fmt::format("memory:{}", size)),
                                                  .placeholder = is_gang})});
    }
  }
  return request;
}

}  // namespace

TEST_CASE("several workers, with plans committed in slices, place each ask where one whole plan does") {
  const auto configuration = load_config(R"(partitions:
- name: default
  queues: [{name: root, submitacl: '*', queues: [{name: q0}, {name: q1}, {name: q2}, {name: q3}]}])")
                                 .configuration;
  SchedulerOptions options;
  options.batch_sizes.decisions_per_plan = 10 * crowd_asks;
  PlacementSink whole;
  VirtualCore one_at_a_time(options, whole, 1);
  one_at_a_time.start_over(configuration);
  one_at_a_time.submit(crowd());
  one_at_a_time.run();
  const NodeByAsk expected = whole.await(0);
  REQUIRE(expected.size() == crowd_asks);

  for (const std::size_t decisions_per_plan : {30, 300, 3000}) {
    options.batch_sizes.decisions_per_plan = decisions_per_plan;
    PlacementSink sliced;
    Core core(options, {.workers = 4}, sliced);
    core.start_over(configuration);
    core.submit(crowd());
    CHECK(sliced.await(crowd_asks) == expected);
    const PartitionView view = core.query({.partition = "default", .nodes = {true}, .totals = true});
    Resources on_nodes;
    for (const NodeViewPtr& node : view.nodes) on_nodes += node->allocated;
    CHECK(on_nodes == view.allocated);
  }
}

}  // namespace troupe
