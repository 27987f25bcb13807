#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/gateway.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "runtime/kubernetes/shim/shim.hpp"
#include "tests/runtime/kubernetes/shim/fake_api.hpp"

namespace troupe::kube {

// The shim between the real core, on a virtual clock, and a fake API server. What travels between them waits in
// queues, so that a test can hold any of it back.
class Rig : private NoticeSink {
 public:
  static constexpr Duration completing_timeout = std::chrono::seconds(5);

  explicit Rig(std::uint64_t seed = 1, GroupSources group_sources = {});

  // As after SIGKILL: calls, answers and notices on their way are lost.
  void restart();
  // Brings these queues into force, for this process and the next. They go below a root that admits nobody itself.
  void reload(const std::string& queues, const std::string& rules = "[{name: provided}]");
  // The same for a whole file.
  void configure(std::string configuration);
  const Gateway& gateway() const { return gateway_; }
  void step();
  bool deliver_notices();
  // Lets everything through until nothing moves, or until `done`.
  void settle(const std::function<bool()>& done = nullptr);
  void pass(Duration duration);
  void advance_clock(Duration duration);
  void finish(const std::string& pod);

  std::string node_of(const std::string& pod) const { return api.pods.at(pod).node; }
  // The reason of its PodScheduled condition; empty if it has none.
  std::string condition_of(const std::string& pod) const;
  // Such as `train in root.a as ann`; empty if the core has neither an ask nor an allocation of the pod.
  std::string charged_to(const std::string& pod);
  std::vector<std::string> placeholders() const;
  // How many of the server's writes begin like this.
  int count(const std::string& write) const;
  // Of the latest application with this ID, with its queue if it is live; empty if there is none.
  std::string state_of(const std::string& application);
  // Where the core's totals differ from the server's pods, or from each other, and what the server has found wrong.
  std::string faults();

  PodOptions pod_options;   // for the next restart
  Time configured = never;  // likewise
  std::string space;        // likewise
  FakeApi api;
  VirtualCore core;
  std::optional<Store> store;
  std::optional<Shim> shim;
  std::deque<NumberedCall> calls;
  // Answers in the server's place, if it gives anything.
  std::function<std::optional<Answer>(const Call&)> intercept;

 private:
  void take(Notices notices) override { notices_.push_back(std::move(notices)); }
  void start_over() override { notices_.clear(); }
  void fail(const std::string& reason) override { api.faults.push_back(reason); }
  bool deliver_watches();

  Gateway gateway_;
  std::string configuration_;
  std::deque<Notices> notices_;
  std::uint64_t seed_;
  Time next_step_ = never;
};

}  // namespace troupe::kube
