#include "bench/in_process/checked_core.hpp"

#include <algorithm>
#include <iterator>

#include "bench/model.hpp"
#include "messages/devices/device_needs.hpp"

namespace troupe::bench {
namespace {

// An application that is idle for a while must still take pods.
constexpr std::chrono::hours longer_than_any_run(24);

std::vector<DevicePick> devices_of(const troupe::Ask& ask) {
  return ask.traits && ask.traits->picks ? ask.traits->picks->devices : std::vector<DevicePick>();
}

// Devices are checked one by one.
Resources plain_size_of(const troupe::Ask& ask) {
  return ask.traits && ask.traits->picks ? ask.size() - ask.traits->picks->counted : ask.size();
}

}  // namespace

CheckedCore::CheckedCore(std::shared_ptr<const Configuration> configuration, std::size_t workers, Seconds patience)
    : patience_(patience), core_({.completing_timeout = longer_than_any_run}, {.workers = workers}, *this) {
  core_.start_over(std::move(configuration));
}

void CheckedCore::add_node(AddNode node) {
  hosts_[node.node] = {*node.capacity, node.traits};
  inputs_.emplace_back(std::move(node));
}

void CheckedCore::remove_node(const std::string& name) {
  while (!hosts_.at(name).pods.empty()) vacate(std::string(*hosts_.at(name).pods.begin()));
  hosts_.erase(name);
  inputs_.emplace_back(RemoveNode{name});
}

void CheckedCore::add_application(ApplicationSpec spec, Amount guaranteed_vcore, Amount most_vcore) {
  queue_by_application_[spec.name] =
      &queues_.try_emplace(spec.queue, Queue{guaranteed_vcore, most_vcore}).first->second;
  inputs_.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
}

void CheckedCore::add_pod(troupe::Ask ask, const std::string& node) {
  expected_.insert(ask.key);
  inputs_.emplace_back(PutAllocation{std::make_shared<troupe::Ask>(std::move(ask)), node});
}

void CheckedCore::add_hopeless_pod(troupe::Ask ask) {
  inputs_.emplace_back(PutAllocation{std::make_shared<troupe::Ask>(std::move(ask))});
}

bool CheckedCore::end_pod(const std::string& key) {
  if (!running_.contains(key)) return false;
  release(key, Termination::StoppedByShim);
  return true;
}

void CheckedCore::release(const std::string& key, Termination type) {
  inputs_.emplace_back(ReleaseAllocation{vacate(key)->application, key, type});
}

AskPtr CheckedCore::vacate(const std::string& key) {
  const RunningPod pod = std::move(running_.extract(key).mapped());
  Host& host = *pod.host;
  host.free += plain_size_of(*pod.ask);
  host.pods.erase(key);
  for (const DevicePick& pick : devices_of(*pod.ask)) host.devices.erase(pick.hold.device);
  pod.queue->used -= pod.ask->size()[ResourceType::Vcore];
  return pod.ask;
}

void CheckedCore::settle() {
  while (!inputs_.empty() || !expected_.empty()) {
    if (!inputs_.empty()) {
      std::unique_lock lock(mutex_);
      inputs_under_way_ += inputs_.size();
      lock.unlock();
      core_.submit({"default", std::exchange(inputs_, {})}, Core::Thread::Caller);
      lock.lock();
      if (!news_.wait_for(lock, patience_, [&] { return inputs_under_way_ == 0 || !failure_.empty(); }))
        throw Failure("a round did not end in time");
    }
    for (const Notice& notice : await_notices()) check(notice);
  }
}

std::vector<Notice> CheckedCore::await_notices() {
  std::unique_lock lock(mutex_);
  if (!news_.wait_for(lock, patience_, [&] { return expected_.empty() || !notices_.empty() || !failure_.empty(); }))
    throw Failure(*expected_.begin() + " was not placed in time");
  if (!failure_.empty()) throw Failure(failure_);
  return std::exchange(notices_, {});
}

void CheckedCore::check(const Notice& notice) {
  if (const auto* placed = std::get_if<Placed>(&notice)) check_placement(*placed);
  if (const auto* refused = std::get_if<AskRefused>(&notice)) throw Failure(refused->ask->key + ": " + refused->reason);
  const auto* released = std::get_if<Released>(&notice);
  if (released == nullptr || released->type == Termination::StoppedByShim) return;
  const troupe::Ask& victim = *released->ask;
  if (released->type != Termination::Preempted) throw Failure(victim.key + " was released without cause");
  if (queue_of(victim).used <= queue_of(victim).guaranteed) throw Failure(victim.key + " was no borrower");
  ++victims_;
  release(victim.key, released->type);
}

void CheckedCore::check_placement(const Placed& placed) {
  const troupe::Ask& ask = *placed.ask;
  const std::string& name = placed.node->name;
  if (expected_.erase(ask.key) == 0) throw Failure(ask.key + " must not be placed, or not again");
  Host& host = hosts_.at(name);
  host.free -= plain_size_of(ask);
  if (host.free.any_negative()) throw Failure(name + " is overfilled");
  if (ask.traits && first_unmet(ask.traits->constraints->node, *host.traits, name))
    throw Failure(ask.key + " may not use " + name);
  if (ask.traits && ask.traits->claims && devices_of(ask).empty()) throw Failure(ask.key + " lacks its device");
  for (const DevicePick& pick : devices_of(ask)) {
    if (!host.devices.insert(pick.hold.device).second) throw Failure(ask.key + " has a device that is taken");
  }
  Queue& queue = queue_of(ask);
  queue.used += ask.size()[ResourceType::Vcore];
  if (queue.used > queue.most) throw Failure(ask.key + " takes its queue above its maximum");
  host.pods.insert(ask.key);
  running_[ask.key] = {placed.ask, &host, &queue};
}

void CheckedCore::take(Notices notices) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(notices.items, std::back_inserter(notices_));
  inputs_under_way_ -= notices.inputs_done;
  news_.notify_one();
}

void CheckedCore::fail(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  failure_ = reason;
  news_.notify_one();
}

}  // namespace troupe::bench
