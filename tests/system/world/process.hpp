#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <simdjson.h>

#include "runtime/engine/gateway.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "runtime/kubernetes/shim/shim.hpp"
#include "runtime/what_if/on_kubernetes.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/system/world/api_server.hpp"
#include "tests/system/world/faults.hpp"

namespace troupe::system_simulation {

struct ProcessOptions {
  static constexpr Duration completing_timeout = std::chrono::seconds(10);

  std::uint64_t seed = 1;
  BatchSizes batch_sizes;
  int qps = 1000;
  int jitter = 0;  // up to so many milliseconds are added to each call, which reorders them
};

// A plan to kill the process.
struct Kill {
  int writes = 0;  // after so many more calls have reached the server, events aside
  Duration downtime{};
  bool calls_land = false;  // whether the calls that are on their way still reach the server
};

// The real shim and the real actors, joined to the model server as `troupe kube` joins them to a real one.
class Process final : private NoticeSink {
 public:
  Process(const ProcessOptions& options, Agenda& agenda, ApiServer& api, Faults& faults);

  // Throws if the configuration is refused.
  void configure(std::string yaml);
  // From now on the configurations of one moment make one reload, as a what-if takes only one file.
  void combine_reloads() { combines_reloads_ = true; }
  void plan(const Kill& kill);
  void spare() { kill_.reset(); }

  // Does what is due now. Throws if an actor has failed.
  void work();
  // Moves the clock to `limit`, or to an earlier time at which the process has work.
  Time sleep_until(Time limit);

  // `never` while the process is down.
  Time started() const { return started_; }
  Time last_kill() const { return last_kill_; }
  // Where the actors' totals disagree with each other. Empty if they agree.
  std::string audit_totals();
  // These two are for a what-if, and need the process to be up.
  what_if::Origin origin() const;
  what_if::ClusterCopy copy_cluster() const;

 private:
  struct CallInFlight {
    kube::Call call;
    bool answered = false;
  };

  void take(Notices notices) override;
  void start_over() override {}
  void fail(const std::string& reason) override { failure_ = reason; }

  SchedulerOptions scheduler_options() const;
  kube::ShimOptions shim_options() const;
  void reload();
  void start();
  void kill();
  void store(const WatchEvent& event);
  void send(kube::NumberedCall numbered);
  void land(kube::CallId id);
  // Runs `input` at that time, unless the process is killed first, and then steps the shim.
  template <class Input>
  void deliver(Time time, Input input);

  ProcessOptions options_;
  Agenda& agenda_;
  ApiServer& api_;
  Faults& faults_;
  simulation::Dice dice_;
  std::string failure_;
  std::string yaml_;
  bool combines_reloads_ = false;
  bool is_reload_due_ = false;
  int life_ = 0;  // counts the kills
  Time due_to_start_{};
  Time started_ = never;
  Time last_kill_{};
  Time configured_{};
  Time next_step_ = never;
  std::optional<Kill> kill_;
  std::map<kube::CallId, CallInFlight> in_flight_;
  simdjson::dom::parser parser_;
  std::optional<kube::Store> store_;
  std::optional<kube::Shim> shim_;
  VirtualCore core_;
  Gateway gateway_{core_, nullptr, Platform::Kubernetes};
};

}  // namespace troupe::system_simulation
