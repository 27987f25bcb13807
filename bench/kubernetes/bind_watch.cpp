#include "bench/kubernetes/bind_watch.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include "bench/kubernetes/control_plane.hpp"
#include "runtime/kubernetes/api/watch.hpp"

namespace troupe::bench {
namespace {

bool names_a_placeholder(const std::string& name) { return name.starts_with("tg-"); }

}  // namespace

BindWatch::BindWatch(kube::Login login, const std::vector<Node>& nodes, const std::vector<Ask>& pods,
                     Progress& progress)
    : expected_(pods.size()), progress_(progress), client_(std::move(login)) {
  for (const Node& node : nodes) ledger_.add_node(node);
  for (const Ask& pod : pods) ledger_.add_ask(pod, 0);

  const auto changed = [this](const simdjson::dom::element& pod) {
    std::string_view node;
    if (pod["spec"]["nodeName"].get(node) != simdjson::SUCCESS) return;
    const std::string name(pod["metadata"]["name"].get_string().value());
    if (names_a_placeholder(name) || ledger_.is_placed(name)) return;
    ledger_.place({name, std::string(node)});
    binds_.push_back(Clock::now());
    if (binds_.size() == expected_) client_.stop();
  };
  // A failed check of the ledger is reported through this handler too.
  const auto warn = [this](const std::string& text) {
    if (error_.empty()) error_ = text;
    client_.stop();
  };
  const auto gone = [warn](const auto&, const auto&, const std::string& name) {
    if (!names_a_placeholder(name)) warn(name + " was deleted");
  };
  kube::watch(client_, ControlPlane::pods_path(), {changed, gone, [this] { client_.stop(); }, warn});
  client_.run();
  if (!error_.empty()) throw Failure(error_);
  if (!binds_.empty()) throw Failure("another scheduler is binding the pods");
}

std::vector<Clock::time_point> BindWatch::await_all(Seconds patience, const std::function<void()>& check) {
  const auto deadline = Clock::now() + patience;
  while (binds_.size() < expected_) {
    check();
    if (Clock::now() > deadline)
      throw Failure(fmt::format("{} of {} pods were bound within {} s", binds_.size(), expected_, patience.count()));
    progress_.update("pods bound", std::ssize(binds_), static_cast<std::int64_t>(expected_), Clock::now());
    client_.after(std::chrono::milliseconds(200), [this] { client_.stop(); });
    client_.run();
    if (!error_.empty()) throw Failure(error_);
  }
  return binds_;
}

}  // namespace troupe::bench
