#include "runtime/kubernetes/client/watch.hpp"

#include <memory>
#include <random>

#include "runtime/kubernetes/client/client.hpp"
#include "runtime/kubernetes/client/collection.hpp"

namespace troupe::kube {
namespace {

// The collection lives in the client's callbacks.
void follow(Client& client, const std::shared_ptr<Collection>& collection) {
  using Clock = std::chrono::steady_clock;
  const auto on_data = [collection](std::string_view data) { return collection->receive(data); };
  const auto on_end = [&client, collection](const Answer& answer) {
    client.after(collection->end_call(answer, Clock::now()), [&client, collection] { follow(client, collection); });
  };
  client.stream(collection->begin_call(Clock::now()), on_data, on_end);
}

}  // namespace

void watch(Client& client, std::string path, WatchHandler handler) {
  follow(client, std::make_shared<Collection>(std::move(path), std::move(handler), std::random_device()()));
}

}  // namespace troupe::kube
