#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "bench/report.hpp"
#include "runtime/engine/core.hpp"

namespace troupe::bench {

// A core on real threads, which is given one request at a time. Each decision is checked as it comes, and a wrong one
// throws Failure.
class CheckedCore final : private NoticeSink {
 public:
  CheckedCore(std::shared_ptr<const Configuration> configuration, std::size_t workers, Seconds patience);

  void add_node(AddNode node);
  // Its pods go with it.
  void remove_node(const std::string& name);
  // Its queue may hold at most `most_vcore`, and has `guaranteed_vcore`.
  void add_application(ApplicationSpec spec, Amount guaranteed_vcore, Amount most_vcore);
  void add(Input input) { inputs_.push_back(std::move(input)); }
  // With a node, the pod runs there already.
  void add_pod(troupe::Ask ask, const std::string& node = {});
  // Such a pod must never be placed.
  void add_hopeless_pod(troupe::Ask ask);
  // Returns whether the pod was still running.
  bool end_pod(const std::string& key);
  // Sends what was added, confirms evictions at once, and returns when every pod but the hopeless ones has a node.
  void settle();

  std::int64_t victims() const { return victims_; }

 private:
  struct Queue {
    Amount guaranteed = 0;
    Amount most = 0;
    Amount used = 0;
  };
  struct Host {
    Resources free;
    NodeTraitsPtr traits;
    absl::flat_hash_set<std::string> pods;
    absl::flat_hash_set<std::string> devices;  // that are held
  };
  struct RunningPod {
    AskPtr ask;
    Host* host = nullptr;
    Queue* queue = nullptr;
  };

  void take(Notices notices) override;
  void start_over() override {}
  void fail(const std::string& reason) override;
  std::vector<Notice> await_notices();
  void check(const Notice& notice);
  void check_placement(const Placed& placed);
  void release(const std::string& key, Termination type);
  AskPtr vacate(const std::string& key);
  Queue& queue_of(const troupe::Ask& ask) { return *queue_by_application_.at(ask.application); }

  Seconds patience_;
  std::vector<Input> inputs_;
  absl::node_hash_map<std::string, Host> hosts_;
  absl::node_hash_map<std::string, Queue> queues_;
  absl::flat_hash_map<std::string, Queue*> queue_by_application_;
  absl::flat_hash_map<std::string, RunningPod> running_;
  absl::flat_hash_set<std::string> expected_;  // to be placed
  std::int64_t victims_ = 0;

  std::mutex mutex_;
  std::condition_variable news_;
  std::vector<Notice> notices_;
  std::size_t inputs_under_way_ = 0;
  std::string failure_;
  Core core_;  // last, so that it stops first
};

}  // namespace troupe::bench
