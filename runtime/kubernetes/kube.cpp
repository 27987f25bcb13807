#include "runtime/kubernetes/kube.hpp"

#include <array>
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include <unistd.h>

#include "runtime/kubernetes/client/client.hpp"
#include "runtime/kubernetes/client/watch.hpp"
#include "runtime/kubernetes/config_maps.hpp"
#include "runtime/kubernetes/election/candidate.hpp"
#include "runtime/kubernetes/shim/shim.hpp"
#include "runtime/signals.hpp"

namespace troupe::kube {
namespace {

struct Watched {
  Kind kind;
  std::string_view path;
  bool is_optional = false;  // an account that has no right to it can still schedule
};

constexpr auto collections = std::to_array<Watched>({
    {Kind::Namespace, "/api/v1/namespaces"},
    {Kind::PriorityClass, "/apis/scheduling.k8s.io/v1/priorityclasses"},
    {Kind::Volume, "/api/v1/persistentvolumes"},
    {Kind::Claim, "/api/v1/persistentvolumeclaims"},
    {Kind::Node, "/api/v1/nodes"},
    // Finished ones too: a placeholder that has failed must still be deleted.
    {Kind::Pod, "/api/v1/pods"},
    {Kind::DisruptionBudget, "/apis/policy/v1/poddisruptionbudgets", true},
    {Kind::StorageClass, "/apis/storage.k8s.io/v1/storageclasses", true},
    {Kind::CsiDriver, "/apis/storage.k8s.io/v1/csidrivers", true},
    {Kind::StorageCapacity, "/apis/storage.k8s.io/v1/csistoragecapacities", true},
    {Kind::CsiNode, "/apis/storage.k8s.io/v1/csinodes", true},
    {Kind::VolumeAttachment, "/apis/storage.k8s.io/v1/volumeattachments", true},
});

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// Joins the watches, the election, the shim and the core. All but the NoticeSink's functions run on the client's loop.
class Process final : private NoticeSink {
 public:
  explicit Process(const KubeOptions& options)
      : options_(options), client_(find_login(options.kubeconfig)), host_(options.host, *this) {}

  void run() {
    host_.api().set_loading(true);
    if (options_.leader_elect) stand_by("");
    log(Logger::Core, LogLevel::Info, "serving HTTP on " + host_.http_address().text());
    for (const std::string_view name : {defaults_map_name, configs_map_name}) watch_config_map(name);
    poll_signals();
    client_.run();
    log(Logger::Core, LogLevel::Info, "stopping");
  }

 private:
  void take(Notices notices) override {
    if (notices.items.empty()) return;
    client_.post([this, notices = std::move(notices)]() mutable {
      shim_->take(std::move(notices));
      step_soon();
    });
  }

  void start_over() override {}

  void fail(const std::string& reason) override {
    log(Logger::Core, LogLevel::Critical, "an actor has failed, so the scheduler stops: " + reason);
    std::_Exit(EXIT_FAILURE);
  }

  void poll_signals() {
    if (signals_.poll() == Signals::Signal::Stop) stop();
    client_.after(std::chrono::milliseconds(100), [this] { poll_signals(); });
  }

  void stop() {
    if (candidate_) {
      candidate_->resign();
    } else {
      client_.stop();
    }
  }

  Relist follow(const std::string& path, WatchHandler handler, bool is_optional = false) {
    unlisted_.insert(path);
    handler.synced = [this, path] {
      if (unlisted_.erase(path) > 0 && unlisted_.empty()) (this->*when_listed_)();
    };
    if (is_optional) {
      const auto denials = std::make_shared<int>(0);  // in a row
      handler.denied = [synced = handler.synced, denials] {
        if (++*denials > WriteQueue::denials_doubted) synced();
      };
      handler.synced = [synced = handler.synced, denials] {
        *denials = 0;
        synced();
      };
    }
    handler.trouble = [](const std::string& text) { log(Logger::Shim, LogLevel::Warning, text); };
    return watch(client_, path, std::move(handler));
  }

  void watch_config_map(std::string_view name) {
    const auto changed = [this](const simdjson::dom::element& object) {
      config_maps_.put(read_config_map(object));
      reload_soon();
    };
    const auto gone = [this](const std::string& /*uid*/, const std::string& /*space*/, const std::string& which) {
      config_maps_.remove(which);
      reload_soon();
    };
    follow("/api/v1/namespaces/" + url_escaped(options_.space) +
               "/configmaps?fieldSelector=" + url_escaped("metadata.name=" + std::string(name)),
           {changed, gone});
  }

  // Not at once, as a map that was replaced comes as two changes.
  void reload_soon() {
    client_.after({}, [this] { config_maps_.reload(); });
  }

  void watch_cluster() {
    settings_ = config_maps_.start();
    when_listed_ = options_.leader_elect ? &Process::stand_for_election : &Process::start_scheduling;
    store_.emplace(PodOptions{options_.scheduler_name, settings_.unique_application_ids, settings_.gangs_disabled});
    for (const auto& [each, path, is_optional] : collections) {
      const auto changed = [this, kind = each](const simdjson::dom::element& object) {
        store_->put(kind, object);
        step_soon();
      };
      const auto gone = [this, kind = each](const std::string& uid, const std::string& space, const std::string& name) {
        store_->remove(kind, uid, space, name);
        step_soon();
      };
      relists_.emplace(path, follow(std::string(path), {changed, gone}, is_optional));
    }
  }

  // Only now, so that a replica that cannot read the cluster never keeps the Lease from one that can.
  void stand_for_election() {
    host_.api().set_loading(false);
    candidate_.emplace(
        client_, options_.election, options_.space, host_name(),
        Candidate::Handler{[this](const std::string& leader) { stand_by(leader); }, [this] { catch_up(); }});
  }

  void stand_by(const std::string& leader) {
    host_.api().set_standby("this replica is a standby; " +
                            (leader.empty() ? "it knows of no leader" : "the leader is " + leader));
  }

  // The watches may lag behind the last leader's writes, and a bind that we missed would overfill its node.
  void catch_up() {
    host_.api().set_standby("this replica was a standby, and is taking over");
    when_listed_ = &Process::start_scheduling;
    for (const auto& [path, relist] : relists_) {
      unlisted_.insert(path);
      relist();
    }
  }

  void start_scheduling() {
    std::random_device entropy;
    shim_.emplace(*store_, ShimOptions{.users = host_.gateway().registration()->users,
                                       .completing_timeout = options_.host.scheduler.completing_timeout,
                                       .placeholder = settings_.placeholder,
                                       .volume_bind_timeout = settings_.volume_bind_timeout,
                                       .qps = settings_.qps,
                                       .burst = settings_.burst,
                                       .instance = host_name(),
                                       .seed = std::uniform_int_distribution<std::uint64_t>()(entropy)});
    step();
    host_.api().set_loading(false);
    host_.api().set_standby(std::nullopt);
    log(Logger::Shim, LogLevel::Info, "scheduling the pods that name " + options_.scheduler_name);
  }

  // One step takes all that came in this turn of the loop.
  void step_soon() {
    if (!shim_ || std::exchange(step_due_, true)) return;
    client_.after({}, [this] {
      step_due_ = false;
      step();
    });
  }

  void step() {
    Core& core = host_.gateway().core();
    const Time now = core.now();
    Effects effects = shim_->step(now);
    for (Request& request : effects.requests) core.submit(std::move(request));
    for (NumberedCall& each : effects.calls) send(std::move(each));
    if (effects.next_step >= alarm_) return;
    alarm_ = effects.next_step;
    client_.after(alarm_ - now, [this, time = alarm_] {
      if (time != alarm_) return;
      alarm_ = never;
      step_soon();
    });
  }

  void send(NumberedCall numbered) {
    const auto on_answer = [this, id = numbered.id](Answer answer) {
      shim_->take(id, std::move(answer));
      step_soon();
    };
    if (candidate_) {
      candidate_->send(std::move(numbered.call), on_answer);
    } else {
      client_.send(std::move(numbered.call), on_answer);
    }
  }

  const KubeOptions& options_;
  Signals signals_;  // before any thread starts
  Client client_;
  HostedCore host_;  // after the client, to which its threads post
  ConfigMaps config_maps_{host_.gateway()};
  Settings settings_;  // as at the start
  std::set<std::string> unlisted_;
  void (Process::*when_listed_)() = &Process::watch_cluster;  // runs when the last of those has been listed
  std::map<std::string, Relist> relists_;                     // by path
  std::optional<Candidate> candidate_;
  std::optional<Store> store_;
  std::optional<Shim> shim_;
  bool step_due_ = false;
  Time alarm_ = never;
};

}  // namespace

int run_kube(const KubeOptions& options) {
  require_valid(options.election);
  Process(options).run();
  return EXIT_SUCCESS;
}

}  // namespace troupe::kube
