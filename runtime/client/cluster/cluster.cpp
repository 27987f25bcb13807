#include "runtime/client/cluster/cluster.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include <absl/strings/str_join.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "runtime/kubernetes/api/api_client.hpp"

namespace troupe::client {
namespace {

kube::Login login_of(const ClusterOptions& options) {
  return kube::find_login(options.kubeconfig, kube::LoginEnvironment::of_process(), options.context);
}

Cluster::Send blocking_sender(const kube::Login& login) {
  return [client = std::make_shared<kube::ApiClient>(login)](const kube::Call& call) {
    kube::Answer result;
    client->send(call, [&](kube::Answer answer) {
      result = std::move(answer);
      client->stop();
    });
    client->run();
    return result;
  };
}

std::vector<Install> installs_in(const kube::Answer& groups) {
  static const RE2 pattern(R"(([a-z0-9.-]+)\.([a-z0-9-]+)\.scheduler\.troupe)");
  if (!groups.ok())
    throw Failure(fmt::format("The Kubernetes API server does not list its APIs ({}).", kube::describe(groups)));
  std::vector<Install> installs;
  try {
    const nlohmann::json list = nlohmann::json::parse(groups.body);
    for (const nlohmann::json& group : list.at("groups")) {
      Install install{.group = group.at("name")};
      if (RE2::FullMatch(install.group, pattern, &install.release, &install.space))
        installs.push_back(std::move(install));
    }
  } catch (const nlohmann::json::exception&) {
    throw Failure("The kubeconfig's server answers, but not as Kubernetes does.");
  }
  return installs;
}

}  // namespace

Cluster::Cluster(ClusterOptions options) : options_(std::move(options)) {
  try {
    const kube::Login login = login_of(options_);
    if (options_.space.empty()) options_.space = login.space;
    send_ = blocking_sender(login);
  } catch (const kube::LoginError& error) {
    throw Failure(fmt::format("Cannot log in to Kubernetes: {}.", error.what()));
  }
}

kube::Answer Cluster::call(const kube::Call& call) const {
  kube::Answer answer = send_(call);
  if (answer.status == 0)
    throw Outage(fmt::format("The Kubernetes API server does not answer ({}).", kube::describe(answer)));
  return answer;
}

std::string Cluster::scheduler_space() const {
  if (!options_.scheduler_space.empty()) return options_.scheduler_space;
  const std::optional<Install> install = find_install();
  return install ? install->space : space();
}

std::optional<Install> Cluster::find_install() const {
  std::vector<Install> installs = installs_in(call({.path = "/apis"}));
  const std::string& chosen = options_.scheduler_space;
  if (!chosen.empty()) std::erase_if(installs, [&](const Install& each) { return each.space != chosen; });
  if (installs.empty()) return std::nullopt;
  if (installs.size() == 1) return installs.front();
  const auto name = [](std::string* out, const Install& each) { *out += each.space + "/" + each.release; };
  throw Failure(fmt::format("Troupe is installed more than once ({}). Choose with {}.",
                            absl::StrJoin(installs, ", ", name),
                            chosen.empty() ? "--scheduler-namespace" : "--server"));
}

std::string space_of(const ClusterOptions& options) {
  if (!options.space.empty()) return options.space;
  try {
    const std::string space = login_of(options).space;
    return space.empty() ? "default" : space;
  } catch (const kube::LoginError&) {
    return "default";
  }
}

}  // namespace troupe::client
