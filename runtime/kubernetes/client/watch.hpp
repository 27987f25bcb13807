#pragma once

#include <functional>
#include <string>

namespace simdjson::dom {
class element;  // NOLINT(readability-identifier-naming)
}

namespace troupe::kube {

class Client;

struct WatchHandler {
  // A new or changed object, valid during the call. It has a UID and a name; it may lack `kind`. If this throws a
  // std::exception, the object is reported to `trouble` and the rest go on.
  std::function<void(const simdjson::dom::element& object)> changed;
  // For an object that `changed` was given. It comes before `changed` for another object of the same name.
  std::function<void(const std::string& uid, const std::string& space, const std::string& name)> gone;
  // After each complete list: the first, and those that follow a lost watch.
  std::function<void()> synced;
  // A line for the log, which names the collection and the cause. The watch recovers by itself.
  std::function<void(const std::string& text)> trouble;
  // If set, after each call that the account has no right to make.
  std::function<void()> denied;
};

// Drops the list or watch under way and lists again. The next `synced` then vouches for all that was written before.
// Not to be called from the watch's own handler.
using Relist = std::function<void()>;

// Lists a collection and follows its changes for as long as the client lives. `path` is like "/api/v1/pods", and may
// have a query with selectors.
Relist watch(Client& client, std::string path, WatchHandler handler);

}  // namespace troupe::kube
