#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <string_view>

#include "messages/time.hpp"
#include "runtime/grpc/shim_client.hpp"

namespace troupe {

// A stand-in for a cluster and its shim: it keeps submitting jobs and gangs, ends their pods after a while, and
// confirms the releases that the scheduler starts.
class DemoCluster {
 public:
  static const std::string_view configuration;

  DemoCluster(std::function<void(WireRequest)> send, std::function<void(const std::string&)> print)
      : send_(std::move(send)), print_(std::move(print)) {}

  // Does what is due.
  void advance(Time now);
  void take(const WireResponse& response);

 private:
  struct Kind {
    std::string_view name;
    std::string_view queue;
    std::string_view user;
    int pods = 0;
    int cores = 0;
    int gpus = 0;
    bool gang = false;
    Duration run_time{};
  };
  struct Job {
    const Kind* kind = nullptr;
    bool sent_real_asks = false;
  };

  void add_nodes();
  void submit_job();
  void send_asks(const std::string& name, bool placeholders);
  void take(const si::v1::NodeResponse&) {}
  void take(const si::v1::ApplicationResponse& response);
  void take(const si::v1::AllocationResponse& response);

  std::function<void(WireRequest)> send_;
  std::function<void(const std::string&)> print_;
  std::minstd_rand dice_;
  Time now_;
  Time next_job_;
  std::size_t jobs_submitted_ = 0;
  std::map<std::string, Job> jobs_;
  std::multimap<Time, si::v1::AllocationRelease> releases_;  // pods that will end, and confirmations
};

}  // namespace troupe
