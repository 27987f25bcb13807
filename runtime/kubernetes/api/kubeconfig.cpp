#include "runtime/kubernetes/api/kubeconfig.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/base/url.hpp"
#include "runtime/kubernetes/api/foreign_text.hpp"
#include "runtime/kubernetes/api/kubeconfig_section.hpp"

namespace troupe::kube {
namespace {

using Section = KubeconfigSection;

std::optional<Section> find_entry(const std::vector<Section>& files, const std::string& kind, const std::string& name) {
  for (const Section& file : files)
    for (const Section& entry : file.sections(kind + "s"))
      if (entry.text("name") == name) return entry.section(kind);
  return std::nullopt;
}

// The context, cluster or user (`kind`) that `key` of `referrer` names.
Section named_entry(const std::vector<Section>& files, const std::string& kind, const Section& referrer,
                    const std::string& key) {
  const std::string name = referrer.text(key);
  if (name.empty()) throw referrer.error(key, key + " is not set");
  if (auto entry = find_entry(files, kind, name)) return *entry;
  throw referrer.error(key, fmt::format("there is no {} named \"{}\"", kind, one_line(name)));
}

Section chosen_context(const std::vector<Section>& files, const std::string& name) {
  if (auto entry = find_entry(files, "context", name)) return *entry;
  throw LoginError(fmt::format("the kubeconfig has no context named \"{}\"", one_line(name)));
}

Section current_context(const std::vector<Section>& files) {
  const std::string key = "current-context";
  for (const Section& file : files)
    if (file.has(key)) return named_entry(files, "context", file, key);
  throw files.front().error(key, "current-context is not set; choose one with `kubectl config use-context`");
}

std::string authority_of(const Section& cluster) {
  const bool is_inline = cluster.has("certificate-authority-data");
  const std::string key = is_inline ? "certificate-authority-data" : "certificate-authority";
  if (!cluster.has(key)) return {};
  std::string pem = is_inline ? cluster.base64(key) : read_login_file(cluster.path(key), key);
  if (pem.find("-----BEGIN ") == std::string::npos) throw cluster.error(key, key + " holds no PEM certificate");
  return pem;
}

Url url_of(const Section& cluster) {
  if (!cluster.has("server")) throw cluster.error("server", "the cluster has no server");
  const auto url = Url::parse(trimmed_text(cluster.text("server")));
  if (!url || !url->is_http()) throw cluster.error("server", "server must be an https or http URL");
  return *url;
}

Server server_of(const Section& cluster) {
  Server server{url_of(cluster).text(), authority_of(cluster), cluster.text("tls-server-name"),
                cluster.text("proxy-url"), cluster.flag("insecure-skip-tls-verify")};
  if (server.skip_verification && !server.authority.empty())
    throw cluster.error("insecure-skip-tls-verify", "insecure-skip-tls-verify contradicts the certificate authority");
  if (!server.tls_server_name.empty() && !Url::parse(as_url_host(server.tls_server_name)))
    throw cluster.error("tls-server-name", "tls-server-name must be a host name");
  if (server.proxy_url.empty()) return server;
  const std::string scheme = Url::parse(server.proxy_url).value_or(Url()).scheme;
  if (server.proxy_url.find("://") == std::string::npos ||
      (scheme != "http" && scheme != "https" && scheme != "socks5"))
    throw cluster.error("proxy-url", "proxy-url must be an http, https or socks5 URL");
  // Kubernetes clients leave it to the proxy to resolve names, which libcurl spells with an h.
  if (scheme == "socks5") server.proxy_url.insert(scheme.size(), "h");
  return server;
}

nlohmann::json cluster_info(const Section& cluster, const Server& server) {
  nlohmann::json info{{"server", cluster.text("server")}};
  for (const char* key : {"tls-server-name", "proxy-url"})
    if (cluster.has(key)) info[key] = cluster.text(key);
  if (server.skip_verification) info["insecure-skip-tls-verify"] = true;
  if (!server.authority.empty()) info["certificate-authority-data"] = absl::Base64Escape(server.authority);
  for (const Section& extension : cluster.sections("extensions"))
    if (extension.text("name") == "client.authentication.k8s.io/exec")
      info["config"] = nlohmann::json::parse(extension.json("extension"));
  return info;
}

ExecPlugin plugin_of(const Section& exec, const Section& cluster, const Server& server) {
  ExecPlugin plugin{.api_version = exec.text("apiVersion"), .install_hint = exec.text("installHint")};
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1")
    throw exec.error("apiVersion", "the apiVersion of exec must be client.authentication.k8s.io/v1 or v1beta1");
  if (exec.text("interactiveMode") == "Always")
    throw exec.error("interactiveMode", "interactiveMode Always is not supported, as plugins get no terminal");
  const std::string command = exec.text("command");
  if (command.empty()) throw exec.error("command", "exec has no command");

  plugin.command = exec.texts("args");
  const bool is_on_path = command.find('/') == std::string::npos;
  plugin.command.insert(plugin.command.begin(), is_on_path ? command : exec.path("command").string());
  for (const Section& variable : exec.sections("env"))
    plugin.environment[variable.text("name")] = variable.text("value");
  nlohmann::json info{{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  info["spec"]["interactive"] = false;
  if (exec.flag("provideClusterInfo")) info["spec"]["cluster"] = cluster_info(cluster, server);
  plugin.environment["KUBERNETES_EXEC_INFO"] = info.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return plugin;
}

void add_user(Login& login, const Section& user, const Section& cluster) {
  for (const std::string key : {"as", "as-uid", "as-groups", "as-user-extra"})
    if (user.has(key)) throw user.error(key, "impersonation (" + key + ") is not supported");
  login.credentials = {user.text("token"), user.base64("client-certificate-data"), user.base64("client-key-data")};
  login.token_file = user.path("tokenFile");
  if (login.credentials.certificate.empty()) login.certificate_file = user.path("client-certificate");
  if (login.credentials.key.empty()) login.key_file = user.path("client-key");

  const bool has_own = user.has("token") || user.has("tokenFile") || user.has("client-certificate") ||
                       user.has("client-certificate-data");
  if (!has_own && !user.has("exec")) {
    for (const std::string key : {"auth-provider", "username"})
      if (user.has(key)) throw user.error(key, key + " is not supported; use a token, a client certificate or exec");
    return;
  }
  if (const Url url = url_of(cluster); url.scheme == "http" && !url.is_loopback())
    throw cluster.error("server", "the user's credentials would cross the network unencrypted; use https");
  if (!has_own) login.plugin = plugin_of(user.section("exec"), cluster, login.server);
}

}  // namespace

Login read_kubeconfig(const std::vector<std::filesystem::path>& files, const std::string& context_name) {
  std::vector<Section> roots;
  roots.reserve(files.size());
  for (const auto& file : files) roots.push_back(Section::of_file(file));
  const Section context = context_name.empty() ? current_context(roots) : chosen_context(roots, context_name);
  const Section cluster = named_entry(roots, "cluster", context, "cluster");
  Login login{.server = server_of(cluster), .space = context.text("namespace")};
  if (context.has("user")) add_user(login, named_entry(roots, "user", context, "user"), cluster);
  return login;
}

}  // namespace troupe::kube
