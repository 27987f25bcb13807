#include "runtime/kubernetes/watches/discovered_watch.hpp"

#include <random>

#include <fmt/format.h>

#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/shim/write_queue.hpp"

namespace troupe::kube {

using namespace std::chrono_literals;

namespace {

constexpr int tolerated_failures = WriteQueue::max_denial_retries;

}  // namespace

DiscoveredWatch::DiscoveredWatch(ApiClient& client, Resource resource, Handler handler)
    : client_(client),
      resource_(std::move(resource)),
      handler_(std::move(handler)),
      backoff_(100ms, 5s, std::random_device()()) {}

void DiscoveredWatch::refresh() {
  failures_ = 0;
  if (!relist_) {
    check();
    return;
  }
  awaits_list_ = true;
  relist_();
}

void DiscoveredWatch::check() {
  if (relist_ || std::exchange(asking_, true)) return;
  handler_.checking();
  ask(0);
}

std::string DiscoveredWatch::path_of(std::size_t version) const {
  return fmt::format("/apis/{}/{}", resource_.group, resource_.versions.at(version));
}

void DiscoveredWatch::ask(std::size_t version) {
  client_.send({.path = path_of(version), .deadline = 5s},
               [this, version](const Answer& answer) { handle_discovery(version, answer); });
}

void DiscoveredWatch::handle_discovery(std::size_t version, const Answer& answer) {
  if (!answer.ok() && answer.status != 404) {
    if (count_failure()) {
      if (failures_ == tolerated_failures + 1) {
        handler_.objects.warn(fmt::format("cannot read {}, trying again: {}", path_of(version), describe(answer)));
      }
      was_absent_ ? handler_.absent() : handler_.unreadable();
    }
    client_.after(backoff_.next(answer.retry_after), [this] { ask(0); });
  } else if (answer.ok() && lists_resource(answer.body, resource_.plural)) {
    asking_ = false;
    was_absent_ = false;
    follow(version);
  } else if (version + 1 < resource_.versions.size()) {
    ask(version + 1);
  } else {
    asking_ = false;
    was_absent_ = true;
    failures_ = 0;
    backoff_.reset();
    check_after(resource_.period);
    handler_.absent();
  }
}

void DiscoveredWatch::follow(std::size_t version) {
  WatchHandler objects = handler_.objects;
  objects.synced = [this, version] {
    awaits_list_ = false;
    failures_ = 0;
    backoff_.reset();
    handler_.listed(resource_.versions.at(version));
  };
  objects.failed = [this](int /*status*/) {
    if (awaits_list_ && count_failure()) handler_.unreadable();
  };
  // Discovery may lag behind the removal of a CRD, so it is asked only after a pause.
  objects.withdrawn = [this] {
    relist_ = nullptr;
    if (count_failure()) handler_.unreadable();
    check_after(backoff_.next());
  };
  awaits_list_ = true;
  relist_ = watch(client_, fmt::format("{}/{}", path_of(version), resource_.plural), std::move(objects));
}

void DiscoveredWatch::check_after(std::chrono::milliseconds delay) {
  const Clock::time_point now = Clock::now();
  alarm_.ring_by(now + delay, now);
}

bool DiscoveredWatch::count_failure() { return ++failures_ > tolerated_failures; }

}  // namespace troupe::kube
