#include "tests/support/virtual_scheduler.hpp"

#include <map>
#include <stdexcept>

#include "runtime/grpc/codec/encoder.hpp"

namespace troupe {
namespace {

Settings quietened(Settings settings) {
  settings.try_emplace("log.level", "FATAL");
  return settings;
}

}  // namespace

VirtualScheduler::VirtualScheduler(std::uint64_t seed, const SchedulerOptions& options, const history::Options& history,
                                   Duration clock_ahead)
    : history_(history), core_(options, *this, seed, &history_.keeper()) {
  core_.jump(clock_ahead);
  history_.keeper().begin([this] { return core_.now(); });
  set_log_levels(quietened({}));
}

std::string VirtualScheduler::register_with(const std::string& config, Settings settings) {
  const auto refusal = gateway_.register_shim(rm_id, config, quietened(std::move(settings)), {});
  return refusal ? refusal->reason : "";
}

std::string VirtualScheduler::reconfigure(const std::string& config, Settings settings) {
  const auto refusal = gateway_.reconfigure(rm_id, config, quietened(std::move(settings)));
  return refusal ? refusal->reason : "";
}

void VirtualScheduler::send(const WireRequest& request) {
  const auto decode = [&](auto wire) {
    wire.set_rmid(rm_id);
    return decoder_.decode(wire, *gateway_.registration()->users, core_.now());
  };
  for (Request& part : std::visit(decode, request)) core_.submit(std::move(part));
}

std::vector<WireResponse> VirtualScheduler::take_responses() {
  if (!failure_.empty()) throw std::runtime_error("an actor has failed: " + failure_);
  return std::exchange(responses_, {});
}

void VirtualScheduler::take(Notices notices) {
  std::map<std::optional<Topic>, std::vector<Notice>> by_topic;
  for (Notice& notice : notices.items) by_topic[topic_of(notice)].push_back(std::move(notice));
  const std::string partition = long_partition_name(rm_id, notices.partition);
  respond<si::v1::NodeResponse>(by_topic[Topic::Nodes], partition);
  respond<si::v1::ApplicationResponse>(by_topic[Topic::Applications], partition);
  respond<si::v1::AllocationResponse>(by_topic[Topic::Allocations], partition);
}

template <class Response>
void VirtualScheduler::respond(const std::vector<Notice>& notices, const std::string& partition) {
  for (std::size_t sent = 0; sent < notices.size();) {
    Response response;
    sent += encode(std::span(notices).subspan(sent), partition, response);
    responses_.emplace_back(std::move(response));
  }
}

}  // namespace troupe
