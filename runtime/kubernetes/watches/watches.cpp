#include "runtime/kubernetes/watches/watches.hpp"

#include <memory>

#include <fmt/format.h>

#include "runtime/base/log.hpp"
#include "runtime/kubernetes/config_maps/map_pair.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/shim/write_queue.hpp"

namespace troupe::kube {

namespace {

void log_trouble(const std::string& text) { log(Logger::Shim, LogLevel::Warning, text); }

}  // namespace

Relist Watches::follow(const std::string& path, WatchHandler handler, bool is_optional) {
  unlisted_.insert(path);
  handler.synced = [this, path] { count_as_listed(path); };
  if (is_optional) {
    const auto denials = std::make_shared<int>(0);  // in a row
    handler.failed = [synced = handler.synced, denials](int status) {
      if (status == 403 && ++*denials > WriteQueue::max_denial_retries) synced();
    };
    handler.synced = [synced = handler.synced, denials] {
      *denials = 0;
      synced();
    };
  } else if (on_contact_) {
    handler.failed = [this](int status) {
      if (Answer{status}.transient() && !std::exchange(is_probing_, true)) probe();
    };
  }
  handler.warn = log_trouble;
  Relist relist = watch(client_, path, std::move(handler));
  return [this, path = path, relist = std::move(relist)] {
    unlisted_.insert(path);
    relist();
  };
}

Watches::Discovered Watches::follow_if_served(DiscoveredWatch::Resource resource, DiscoveredWatch::Handler handler) {
  const std::string name = fmt::format("{}.{}", resource.plural, resource.group);
  const auto then_listed = [this, name](auto& report) {
    report = [this, name, inner = std::move(report)](auto... facts) {
      inner(facts...);
      count_as_listed(name);
    };
  };
  then_listed(handler.listed);
  then_listed(handler.absent);
  then_listed(handler.unreadable);
  handler.objects.warn = log_trouble;
  DiscoveredWatch& watch = discovered_.emplace_back(client_, std::move(resource), std::move(handler));
  Relist relist = [this, name, &watch] {
    unlisted_.insert(name);
    watch.refresh();
  };
  relist();
  return {std::move(relist), [&watch] { watch.check(); }};
}

void Watches::read_minor_version(const std::function<void(int minor)>& take) {
  client_.send({.path = "/version"}, [this, take](const Answer& answer) {
    if (answer.ok()) take(minor_version_in(answer.body));
    if (answer.transient()) client_.after(std::chrono::seconds(5), [this, take] { read_minor_version(take); });
  });
}

// A watch that is back says nothing until an object changes, so a call of its own tells.
void Watches::probe() {
  client_.send({.path = "/version", .deadline = std::chrono::seconds(5)}, [this](const Answer& answer) {
    is_probing_ = answer.transient();
    on_contact_(is_probing_ ? "The API server is out of reach: " + describe(answer) : "");
    if (is_probing_) client_.after(std::chrono::seconds(2), [this] { probe(); });
  });
}

void Watches::count_as_listed(const std::string& name) {
  if (unlisted_.erase(name) > 0 && unlisted_.empty() && when_listed_) std::exchange(when_listed_, nullptr)();
}

// `changed` does not run at once, as a map that was replaced comes as two changes.
std::string config_map_watch_path(std::string_view space, std::string_view name) {
  return "/api/v1/namespaces/" + url_escaped(space) +
         "/configmaps?fieldSelector=" + url_escaped("metadata.name=" + std::string(name));
}

std::vector<Relist> Watches::follow_config_maps(const std::string& space, MapPair& maps,
                                                const ApiClient::Task& changed) {
  const auto put = [this, &maps, changed](const simdjson::dom::element& object) {
    maps.put(read_config_map(object));
    client_.after({}, changed);
  };
  const auto gone = [this, &maps, changed](const std::string& /*uid*/, const std::string& /*space*/,
                                           const std::string& name) {
    maps.remove(name);
    client_.after({}, changed);
  };
  std::vector<Relist> relists;
  for (const std::string_view name : {defaults_map_name, configs_map_name}) {
    relists.push_back(follow(config_map_watch_path(space, name), {put, gone}));
  }
  return relists;
}

}  // namespace troupe::kube
