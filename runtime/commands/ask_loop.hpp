#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <utility>

#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::kube {

// Runs `make` on the client's loop, and waits for its result. A loop that has stopped never gets to it, so the wait
// ends with Abandoned once it is not to keep going.
template <class Make>
auto ask_loop(ApiClient& client, const what_if::KeepGoing& keep_going, Make make) {
  const auto task = std::make_shared<std::packaged_task<decltype(make())()>>(std::move(make));
  auto result = task->get_future();
  client.post([task] { (*task)(); });
  while (result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (!keep_going()) throw what_if::Abandoned();
  }
  return result.get();
}

}  // namespace troupe::kube
