#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/kubernetes/api/alarm.hpp"
#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/api/backoff.hpp"
#include "runtime/kubernetes/api/watch.hpp"

namespace troupe::kube {

// Watches a resource for as long as the cluster serves it, and asks discovery for it otherwise. It must live as long
// as the client runs.
class DiscoveredWatch {
 public:
  struct Resource {
    std::string_view group;
    std::vector<std::string_view> versions;  // the preferred one first
    std::string_view plural;
    std::chrono::milliseconds period;  // between checks, while it is absent
  };

  struct Handler {
    WatchHandler objects;  // needs `changed`, `gone` and `warn`
    std::function<void()> checking;
    // One of these three follows each call of refresh(), and each change of the answer.
    std::function<void(std::string_view version)> listed;
    std::function<void()> absent;
    std::function<void()> unreadable;
  };

  DiscoveredWatch(ApiClient& client, Resource resource, Handler handler);

  // Lists the resource again if it is being watched, and otherwise checks for it.
  void refresh();
  // Asks discovery now, unless that is under way or the resource is being watched.
  void check();

 private:
  using Clock = std::chrono::steady_clock;

  std::string path_of(std::size_t version) const;
  void ask(std::size_t version);
  void handle_discovery(std::size_t version, const Answer& answer);
  void follow(std::size_t version);
  void check_after(std::chrono::milliseconds delay);
  // Whether so many calls in a row have failed that the resource should not be waited for.
  bool count_failure();

  ApiClient& client_;
  Resource resource_;
  Handler handler_;
  Relist relist_;  // null unless it is being watched
  bool asking_ = false;
  bool awaits_list_ = false;
  bool was_absent_ = false;  // at the last check that got an answer
  int failures_ = 0;
  Backoff backoff_;
  Alarm<Clock::time_point> alarm_{client_, [this] { check(); }};
};

}  // namespace troupe::kube
