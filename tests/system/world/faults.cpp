#include "tests/system/world/faults.hpp"

#include <algorithm>

namespace troupe::system_simulation {
namespace {

constexpr Duration longest_back_off = std::chrono::seconds(31);
// Covers the time that a decision spends behind the rate limit, and on its way.
constexpr Duration reaction_time = std::chrono::seconds(2);

std::string kind_of(const kube::Call& call) {
  if (call.path.ends_with("/events")) return "event";
  if (call.path.ends_with("/binding")) return "bind";
  if (call.method == kube::Method::Post) return "create";
  if (call.method == kube::Method::Get) return "get";
  return call.method == kube::Method::Delete ? "delete" : "patch";
}

}  // namespace

void Faults::add_failure(const CaseStep& step) {
  Mishap mishap;
  if (step.options.contains("status")) mishap.status = std::stoi(step.option("status"));
  if (step.options.contains("lands") || !mishap.status) mishap.lands = seconds_of(step.option("lands", "0"));
  failures_.push_back({step.words.at(0), mishap, std::stoi(step.option("skip", "0")),
                       std::stoi(step.option("count", "1")), agenda_.now() + seconds_of(step.option("for", "100"))});
}

void Faults::add_lag(const CaseStep& step) {
  Channel& channel = channels_[step.words.at(0)];
  channel.lag = seconds_of(step.words.at(1));
  channel.until = agenda_.now() + seconds_of(step.option("for", "10"));
}

void Faults::clear() {
  failures_.clear();
  for (auto& [name, channel] : channels_) channel.until = {};
}

std::optional<Mishap> Faults::mishap_of(const kube::Call& call) {
  for (Failure& failure : failures_) {
    if (failure.count == 0 || failure.until <= agenda_.now()) continue;
    if ((failure.calls != "any" && failure.calls != kind_of(call)) || failure.skip-- > 0) continue;
    --failure.count;
    if (!failure.mishap.lands && kind_of(call) == "create") last_refused_creation_ = agenda_.now();
    if (failure.mishap.status && kind_of(call) == "bind") last_refused_bind_ = agenda_.now();
    strike(failure.mishap.lands.value_or(Duration()) + (failure.mishap.status ? longest_back_off : Duration()));
    return failure.mishap;
  }
  return std::nullopt;
}

Time Faults::arrival_on(const std::string& channel) {
  const auto found = channels_.find(channel);
  if (found == channels_.end()) return agenda_.now();
  Channel& slow = found->second;
  if (slow.until > agenda_.now()) strike(slow.lag);
  slow.last_arrival = std::max(slow.last_arrival, agenda_.now() + (slow.until > agenda_.now() ? slow.lag : Duration()));
  return slow.last_arrival;
}

void Faults::strike(Duration effect) {
  if (over_ + reaction_time < agenda_.now()) began_ = agenda_.now();
  over_ = std::max(over_, agenda_.now() + effect);
}

Time Faults::known_before() const {
  return (over_ + reaction_time < agenda_.now() ? agenda_.now() : began_) - reaction_time;
}

}  // namespace troupe::system_simulation
