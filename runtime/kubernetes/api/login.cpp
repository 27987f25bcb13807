#include "runtime/kubernetes/api/login.hpp"

#include <cstdlib>

#include <absl/strings/str_split.h>

#include "runtime/base/read_file.hpp"
#include "runtime/base/url.hpp"
#include "runtime/kubernetes/api/foreign_text.hpp"
#include "runtime/kubernetes/api/kubeconfig.hpp"

namespace troupe::kube {
namespace {

constexpr std::size_t max_namespace_bytes = 63;

// A file that we may not look at does not count as missing, so that reading it reports the real cause.
bool is_missing(const std::filesystem::path& path) {
  std::error_code error;
  return !std::filesystem::exists(path, error) && !error;
}

Login listed_login(const std::string& list, const std::string& context) {
  std::vector<std::filesystem::path> files;
  for (const auto& name : absl::StrSplit(list, ':', absl::SkipEmpty()))
    if (!is_missing(std::string(name))) files.emplace_back(std::string(name));
  if (files.empty()) throw LoginError("KUBECONFIG names no file that exists: " + one_line(list));
  return read_kubeconfig(files, context);
}

Login in_cluster_login(const LoginEnvironment& environment) {
  const std::string address = as_url_host(environment.service_host) + ":" + environment.service_port;
  const auto url = Url::parse("https://" + address);
  if (!url)
    throw LoginError("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT give no address: " + one_line(address));
  const std::string authority = read_login_file(environment.service_account / "ca.crt", "service account's authority");
  return {.server = {.url = url->text(), .authority = authority},
          .token_file = environment.service_account / "token",
          .space = read_file_text(environment.service_account / "namespace", max_namespace_bytes).text};
}

}  // namespace

LoginEnvironment LoginEnvironment::of_process() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing changes the environment
    return std::string(value ? value : "");
  };
  return {variable("KUBECONFIG"), variable("HOME"), variable("KUBERNETES_SERVICE_HOST"),
          variable("KUBERNETES_SERVICE_PORT")};
}

Login find_login(const std::string& kubeconfig, const LoginEnvironment& environment, const std::string& context) {
  if (!kubeconfig.empty()) return read_kubeconfig({kubeconfig}, context);
  if (!environment.kubeconfig.empty()) return listed_login(environment.kubeconfig, context);
  const bool in_pod = context.empty() && !environment.service_host.empty() && !environment.service_port.empty();
  const std::filesystem::path token = environment.service_account / "token";
  if (in_pod && !is_missing(token)) return in_cluster_login(environment);
  const std::filesystem::path usual = std::filesystem::path(environment.home) / ".kube/config";
  if (!environment.home.empty() && !is_missing(usual)) return read_kubeconfig({usual}, context);
  if (in_pod) throw LoginError("this pod has no service account token at " + token.string() + ", and no kubeconfig");
  throw LoginError("found no cluster: give --kubeconfig, set KUBECONFIG, create ~/.kube/config, or run in a pod");
}

}  // namespace troupe::kube
