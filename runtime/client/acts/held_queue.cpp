#include "runtime/client/acts/held_queue.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <re2/re2.h>

namespace troupe::client {
namespace {

bool waits_for_scheduler(const ListedPod& each) {
  return each.pod.node.empty() && !each.pod.gated && !each.pod.terminating;
}

}  // namespace

// The messages are those of sentence_of() for the reason `held`.
std::string held_queue_after_release(const Cluster& cluster, const Target& target) {
  static const RE2 held_by_queue(R"(The queue (\S+) is held\.)");
  constexpr int tries = 15;
  const auto waiting = std::ranges::find_if(target.pods, waits_for_scheduler);
  if (waiting == target.pods.end()) return {};
  for (int tried = 0; tried < tries; ++tried) {
    const std::vector<ListedPod> found = list_real_pods(cluster, waiting->pod.name);
    if (found.empty() || !waits_for_scheduler(found.front())) break;
    if (const auto& condition = found.front().pod.not_scheduled) {
      if (std::string queue; RE2::FullMatch(condition->message, held_by_queue, &queue)) return queue;
      if (!condition->message.starts_with("It is held by ")) break;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  return {};
}

}  // namespace troupe::client
