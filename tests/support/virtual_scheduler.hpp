#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/engine/gateway.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "runtime/grpc/codec/decoder.hpp"
#include "runtime/grpc/shim_client.hpp"
#include "runtime/rest/events/event_routes.hpp"
#include "runtime/rest/history/history_routes.hpp"
#include "runtime/rest/metrics/metric_routes.hpp"
#include "runtime/rest/rest_api.hpp"
#include "runtime/rest/troupe/troupe_routes.hpp"
#include "runtime/rest/yunikorn/yunikorn_routes.hpp"

namespace troupe {

// With every third seed, plans are so short that a small cluster commits them in slices.
inline SchedulerOptions options_for_seed(std::uint64_t seed) {
  SchedulerOptions options{.completing_timeout = std::chrono::seconds(1)};
  if (seed % 3 == 0) options.batch_sizes.decisions_per_plan = 6;
  return options;
}

// A history with no threads. It stores its changes when it is read.
class VirtualHistory final : public history::Source {
 public:
  explicit VirtualHistory(const history::Options& options) : keeper_(options) {}

  history::Keeper& keeper() { return keeper_; }
  const history::Keeper& keeper() const override { return keeper_; }
  std::string read(history::Keeper::Need need, history::Keeper::Read read) override {
    keeper_.write(need);
    return keeper_.read(read);
  }

 private:
  history::Keeper keeper_;
};

// The whole scheduler but for its sockets: wire messages in and out, the real actors on a virtual clock.
class VirtualScheduler : private NoticeSink {
 public:
  static constexpr const char* rm_id = "rm-1";

  explicit VirtualScheduler(std::uint64_t seed = 1,
                            const SchedulerOptions& options = {.completing_timeout = std::chrono::seconds(1)},
                            const history::Options& history = {}, Duration clock_ahead = {});

  // Both return the reason for a refusal, or nothing. They run the actors until all are idle.
  std::string register_with(const std::string& config, Settings settings = {});
  std::string reconfigure(const std::string& config, Settings settings = {});
  // Only queues the request: core().run() or core().advance() lets the actors work.
  void send(const WireRequest& request);
  // What has come since the last call. Throws if an actor has failed.
  std::vector<WireResponse> take_responses();
  HttpResponse get(const std::string& target) const { return api_.handle({"GET", target}); }

  VirtualCore& core() { return core_; }
  const RestApi& api() const { return api_; }
  Gateway& gateway() { return gateway_; }
  history::Keeper& history() { return history_.keeper(); }
  HealthCheck& health() { return health_; }

 private:
  void take(Notices notices) override;
  void start_over() override { responses_.clear(); }
  void fail(const std::string& reason) override { failure_ = reason; }
  template <class Response>
  void respond(const std::vector<Notice>& notices, const std::string& partition);

  std::vector<WireResponse> responses_;
  std::string failure_;
  VirtualHistory history_;
  VirtualCore core_;
  Gateway gateway_{core_};
  HealthCheck health_{gateway_};
  RestApi api_{
      gateway_,
      health_,
      {yunikorn_routes(), troupe_routes(), event_routes(), history_routes(history_), metric_routes(history_.keeper())}};
  Decoder decoder_;
};

}  // namespace troupe
