#pragma once

#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "messages/configuration.hpp"
#include "runtime/grpc/shim_client.hpp"

namespace troupe::simulation {

class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using PodName = std::pair<std::string, std::string>;  // the application and the key

struct Pod {
  si::v1::Allocation sent;  // its first request, with its latest size
  Resources size;
  Time sent_at;
  std::string node;                                // once it is allocated
  std::optional<si::v1::TerminationType> release;  // one that the scheduler has started

  // Since the last quiet moment.
  bool fresh = true;
  bool sent_again = false;
  bool confirmed_early = false;
  bool placed = false;   // by the scheduler's own choice
  bool going = false;    // the shim has sent what ends it
  bool unknown = false;  // messages crossed in a way that the wire does not resolve

  bool is_placeholder() const { return sent.placeholder(); }
  bool allocated() const { return !node.empty(); }
  std::string required_node() const;
};

struct Job {
  si::v1::AddApplicationRequest request;
  std::string queue;
  std::string state;
  bool live = false;
  bool may_idle = false;  // it has resumed, and nothing has ended since
  bool ever_allocated = false;
  int window = 0;  // of its acceptance; within one, the wire does not tell the order
  // Its limit counts from its first allocation, which the wire dates only roughly. Never, without either.
  Time earliest_end = never;
  Time latest_end = never;
  bool may_start_anew = false;  // it has been Completing, so its limit may count from its next allocation

  struct Submission {
    si::v1::AddApplicationRequest request;
    std::string queue;
    bool removed = false;
  };
  std::optional<Submission> submission;  // awaiting its verdict

  // Since the last quiet moment.
  bool unknown = false;
  bool held_allocation = false;
  bool began_running = false;
  bool began_completing = false;
  bool timed_out = false;
  bool was_live = false;
  bool first_allocated = false;

  // Zero if it gave none.
  Duration limit() const;
};

struct Machine {
  Resources capacity;
  bool drained = false;
  std::string rack;
  std::map<std::string, Resources> foreign;
  bool disturbed = true;  // since the last quiet moment, by something that the scheduler does not check
};

struct QueueRules {
  bool leaf = true;
  bool configured = true;
  bool backs_off = false;
  Quota quota;
  std::vector<Limit> limits;
  bool whole_gangs = false;
  bool fair = false;
  bool has_offset = false;
};

// What a shim can know of the partition `default`, from its requests and the responses alone. It throws Violation at a
// response that cannot be right. While messages are under way it may lag; at a quiet moment it is exact, but for the
// pods and jobs marked unknown, which the shim then removes.
class Ledger {
 public:
  void configure(const Configuration& configuration);
  void note_request(const WireRequest& request);
  void note_response(const WireResponse& response);
  // All that was sent is answered.
  void note_quiet();
  // The checks of this quiet moment are done.
  void start_window();

  bool is_placed_whole(const Job& job) const;
  // The size, with the flavored types that it counts as on the node.
  Resources charge_on(const std::string& node, const Resources& size) const;

  Time now;
  Time window_start;  // the last quiet moment
  bool has_partition = false;
  std::map<std::string, QueueRules> queues;  // dropped ones too, as they keep their quota while they drain
  std::vector<Flavor> flavors;
  std::map<std::string, Machine> nodes;
  std::map<std::string, Job> jobs;
  std::map<PodName, Pod> pods;
  std::set<std::string> removed_nodes;  // in this window
  std::vector<Pod> ended_pods;          // the same
  bool muddled = false;   // a name has stood for two jobs, or the wire has left a fate open, in this window
  bool disturbed = true;  // usage or limits have changed past the scheduler's checks, in this window

 private:
  void configure(const QueueConfig& queue, const std::string& path);
  void note(const si::v1::NodeInfo& node);
  void note(const si::v1::AddApplicationRequest& application);
  void note(const si::v1::Allocation& allocation);
  void note_foreign(const si::v1::Allocation& allocation);
  void note(const si::v1::AllocationRelease& release);
  void note_responses(const si::v1::ApplicationResponse& response);
  void note_state(const si::v1::UpdatedApplication& update);
  void note_placed(const si::v1::Allocation& allocation);
  void note_released(const si::v1::AllocationRelease& release);
  void end_pods_of(const std::string& application);
  Pod& pod_named(const std::string& application, const std::string& key);
  void forget(Pod& pod);

  int window_ = 0;
};

Resources resources_of(const si::v1::Resource& resource);

}  // namespace troupe::simulation
