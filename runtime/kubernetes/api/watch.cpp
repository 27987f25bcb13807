#include "runtime/kubernetes/api/watch.hpp"

#include <memory>
#include <random>

#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/api/collection.hpp"

namespace troupe::kube {
namespace {

// The state of one watch, which the client's callbacks own.
struct WatchState {
  WatchState(std::string path, WatchHandler handler)
      : collection(std::move(path), std::move(handler), std::random_device()()) {}

  Collection collection;
  std::uint64_t relists = 0;  // Calls that began before the latest relist are ignored.
};

void follow(ApiClient& client, const std::shared_ptr<WatchState>& state) {
  using Clock = std::chrono::steady_clock;
  const auto is_void = [state, relists = state->relists] { return state->relists != relists; };
  const auto on_data = [state, is_void](std::string_view data) {
    return !is_void() && state->collection.receive(data);
  };
  const auto on_end = [&client, state, is_void](const Answer& answer) {
    if (is_void()) return;
    const std::chrono::milliseconds wait = state->collection.end_call(answer, Clock::now());
    if (state->collection.withdrawn()) return;
    client.after(wait, [&client, state, is_void] {
      if (!is_void()) follow(client, state);
    });
  };
  client.stream(state->collection.begin_call(Clock::now()), on_data, on_end);
}

}  // namespace

Relist watch(ApiClient& client, std::string path, WatchHandler handler) {
  const auto state = std::make_shared<WatchState>(std::move(path), std::move(handler));
  follow(client, state);
  return [&client, state] {
    ++state->relists;
    state->collection.begin_list();
    follow(client, state);
  };
}

}  // namespace troupe::kube
