#pragma once

#include <functional>
#include <string>

namespace simdjson::dom {
class element;  // NOLINT(readability-identifier-naming)
}

namespace troupe::kube {

class ApiClient;

struct WatchHandler {
  // Called with a new or changed object, which is valid during the call. It has a UID and a name; it may lack `kind`.
  // If this throws a std::exception, the object is reported to `warn` and the watch goes on.
  std::function<void(const simdjson::dom::element& object)> changed;
  // Called when an object that `changed` was given is deleted, and before `changed` for another object of the same
  // name.
  std::function<void(const std::string& uid, const std::string& space, const std::string& name)> gone;
  // Called after each complete list: the first, and those that follow a lost watch.
  std::function<void()> synced;
  // Called with a line for the log, which names the collection and the cause. The watch recovers by itself.
  std::function<void(const std::string& text)> warn;
  // Optional. Called after each call that fails, with its status.
  std::function<void(int status)> failed;
  // Optional. If it is given, the watch ends when the server no longer has the collection. All objects are then gone.
  std::function<void()> withdrawn;
};

// Drops the list or watch under way and lists again, so that the next `synced` covers every earlier write. Not to be
// called from the watch's own handler.
using Relist = std::function<void()>;

// Lists a collection and follows its changes for as long as the client lives. `path` is like "/api/v1/pods", and may
// have a query with selectors.
Relist watch(ApiClient& client, std::string path, WatchHandler handler);

}  // namespace troupe::kube
