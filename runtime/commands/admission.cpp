#include "runtime/commands/admission.hpp"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "runtime/base/log.hpp"
#include "runtime/commands/stop_signal.hpp"
#include "runtime/http/http_server.hpp"
#include "runtime/kubernetes/admission/review.hpp"
#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/watches/watches.hpp"

namespace troupe::kube::admission {
namespace {

using Rules = Verdict (*)(const ReviewContext&, const std::string&);

// The rules of the webhook at `path`, or null if there is none.
Rules rules_at(const std::string& path) {
  static const std::map<std::string, Rules> paths{{"/mutate", mutate},
                                                  {"/stamp", stamp_user},
                                                  {"/validate-user", validate_user},
                                                  {"/validate-conf", validate_config_map}};
  const auto found = paths.find(path);
  return found != paths.end() ? found->second : nullptr;
}

// The webhook's server. The watches update its context on the client's loop, and the server's threads read it.
class Webhook {
 public:
  explicit Webhook(const Options& options)
      : client_(find_login(options.kubeconfig)),
        context_(options.scheduler),
        server_({{options.listen,
                  {kind_of, [this](const HttpRequest& request) { return answer(request); }},
                  options.tls,
                  "-"}}) {
    log(Logger::Core, LogLevel::Info, "serving HTTPS on " + server_.address().text());
  }

  void run() {
    follow_table("/api/v1/namespaces", &ReviewContext::put_namespace, &ReviewContext::remove_namespace);
    follow_table("/apis/scheduling.k8s.io/v1/priorityclasses", &ReviewContext::put_priority_class,
                 &ReviewContext::remove_priority_class);
    watches_.follow_config_maps(context_.scheduler().space, maps_, [this] { apply_maps(); });
    watches_.when_listed([this] { start_judging(); });
    on_stop_signal(client_, signals_, [this] { client_.stop(); });
    client_.run();
    log(Logger::Core, LogLevel::Info, "stopping");
  }

 private:
  static std::string path_of(const HttpRequest& request) { return request.target.substr(0, request.target.find('?')); }

  // A request that is not a review is answered at once, like a probe.
  static RouteKind kind_of(const HttpRequest& request) {
    if (request.method != "POST" || path_of(request) == "/health") return RouteKind::Probe;
    return path_of(request) == "/validate-conf" ? RouteKind::Validation : RouteKind::Upload;
  }

  HttpResponse answer(const HttpRequest& request) {
    const std::string path = path_of(request);
    const bool is_probe = path == "/health";
    const Rules rules = rules_at(path);
    if (!is_probe && rules == nullptr) {
      return plain_response(HttpError::not_found,
                            "the paths are /mutate, /stamp, /validate-user, /validate-conf and /health\n");
    }
    if (!is_probe && request.method != "POST")
      return plain_response(405, "POST an AdmissionReview\n", {{"Allow", "POST"}});
    if (!ready_) return plain_response(HttpError::unavailable, "still reading the cluster\n");
    return is_probe ? plain_response(200, "ok\n") : review(rules, request.body);
  }

  HttpResponse review(Rules rules, const std::string& body) {
    try {
      const std::shared_lock lock(mutex_);
      const Verdict verdict = rules(context_, body);
      if (!verdict.denial.empty()) {
        log(Logger::Shim, LogLevel::Info, "denied: " + verdict.denial.substr(0, verdict.denial.find('\n')));
      }
      return {.body = verdict.json()};
    } catch (const BadReview& failure) {
      return plain_response(HttpError::bad_request, std::string(failure.what()) + '\n');
    }
  }

  void start_judging() {
    apply_maps();
    ready_ = true;
    log(Logger::Shim, LogLevel::Info, "judging the pods of " + context_.scheduler().names.text());
  }

  void follow_table(const std::string& path, void (ReviewContext::*put)(const simdjson::dom::element&),
                    void (ReviewContext::*remove)(const std::string&)) {
    const auto changed = [this, put](const simdjson::dom::element& object) {
      const std::scoped_lock lock(mutex_);
      (context_.*put)(object);
    };
    const auto gone = [this, remove](const std::string& /*uid*/, const std::string& /*space*/,
                                     const std::string& name) {
      const std::scoped_lock lock(mutex_);
      (context_.*remove)(name);
    };
    watches_.follow(path, {changed, gone});
  }

  // A faulty ConfigMap does not stop the webhook: with the failure policy Fail, nobody could then repair the map.
  void apply_maps() {
    if (maps_ == context_.maps()) return;
    set_log_levels(maps_.read(nullptr).settings.extra);
    const std::scoped_lock lock(mutex_);
    for (const std::string& fault : context_.set_maps(maps_)) {
      log(Logger::Config, LogLevel::Error, fault + "; it keeps its value");
    }
  }

  Signals signals_;  // before any thread starts
  ApiClient client_;
  Watches watches_{client_};
  MapPair maps_;
  std::shared_mutex mutex_;
  ReviewContext context_;
  std::atomic<bool> ready_ = false;
  HttpServer server_;  // last, as its threads use the rest
};

}  // namespace

int run(Options options) {
  Scheduler& scheduler = options.scheduler;
  if (scheduler.account.empty()) scheduler.account = "system:serviceaccount:" + scheduler.space + ":troupe";
  Webhook(options).run();
  return EXIT_SUCCESS;
}

}  // namespace troupe::kube::admission
