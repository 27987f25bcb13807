#pragma once

#include <functional>
#include <list>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/api/watch.hpp"
#include "runtime/kubernetes/watches/discovered_watch.hpp"

namespace troupe::kube {

class MapPair;

// What to follow for one ConfigMap.
std::string config_map_watch_path(std::string_view space, std::string_view name);

// A process's watches. It logs their problems, and tells when all have been listed.
class Watches {
 public:
  // `on_contact` is told why the API server is out of reach, and then, with no text, that it is back.
  using OnContact = std::function<void(const std::string& problem)>;

  explicit Watches(ApiClient& client, OnContact on_contact = {})
      : client_(client), on_contact_(std::move(on_contact)) {}
  Watches(const Watches&) = delete;
  Watches& operator=(const Watches&) = delete;

  // `handler` needs only `changed` and `gone`. An optional collection also counts as listed when the account proves to
  // have no right to it. After a relist, it is waited for again.
  Relist follow(const std::string& path, WatchHandler handler, bool is_optional = false);
  struct Discovered {
    Relist relist;
    ApiClient::Task check;  // asks discovery now
  };
  // Follows a resource that the cluster may lack. It also counts as listed when it proves absent or unreadable.
  Discovered follow_if_served(DiscoveredWatch::Resource resource, DiscoveredWatch::Handler handler);
  // Asks for the minor version of Kubernetes, such as 34, until the API server has answered or refused.
  void read_minor_version(const std::function<void(int minor)>& take);
  // Keeps `maps` as they are in the namespace.
  std::vector<Relist> follow_config_maps(const std::string& space, MapPair& maps, const ApiClient::Task& changed);

  // Runs the task once, when the last list that is being waited for has come.
  void when_listed(ApiClient::Task task) { when_listed_ = std::move(task); }

 private:
  void count_as_listed(const std::string& name);
  void probe();

  ApiClient& client_;
  OnContact on_contact_;
  bool is_probing_ = false;
  std::list<DiscoveredWatch> discovered_;
  std::set<std::string> unlisted_;
  ApiClient::Task when_listed_;
};

}  // namespace troupe::kube
