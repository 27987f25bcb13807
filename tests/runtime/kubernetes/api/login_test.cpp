#include "runtime/kubernetes/api/login.hpp"

#include <csignal>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <doctest/doctest.h>

#include "runtime/kubernetes/api/credential_cache.hpp"
#include "runtime/kubernetes/api/credentials.hpp"
#include "tests/support/test_folder.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;
using Cases = std::vector<std::pair<std::string, std::string>>;

std::string exec_v1() { return "client.authentication.k8s.io/v1"; }

std::string kubeconfig(const std::string& user, const std::string& cluster = "server: https://127.0.0.1:1") {
  return "current-context: c\ncontexts:\n- {name: c, context: {cluster: k, user: u}}\n"
         "clusters:\n- {name: k, cluster: {" +
         cluster + "}}\nusers:\n- {name: u, user: {" + user + "}}\n";
}

FreshCredentials fetch_at_epoch(const Login& login) { return fetch_credentials(login, {}); }

Login shell_plugin(const std::string& script) { return {.plugin = ExecPlugin{exec_v1(), {"sh", "-c", script}}}; }

std::string printing(const std::string& status) {
  return R"(echo '{"kind":"ExecCredential","apiVersion":")" + exec_v1() + R"(","status":{)" + status + "}}'";
}

template <class Action>
std::string login_error_of(const Action& action) {
  try {
    action();
  } catch (const LoginError& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("a kubeconfig gives the same login however it was saved") {
  const TestFolder folder;
  const std::string clean = kubeconfig("token: secret", "server: 'HTTPS://127.0.0.1:1/prefix/'");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16 += {letter, '\0'};
  const std::string json =
      "{\r\n\t\"current-context\": \"c\",\r\n"
      "\t\"contexts\": [{\"name\": \"c\", \"context\": {\"cluster\": \"k\", \"user\": \"u\"}}],\r\n"
      "\t\"clusters\": [{\"name\": \"k\", \"cluster\": {\"server\": \"https:\\/\\/127.0.0.1:1/prefix\"}}],\r\n"
      "\t\"users\": [{\"name\": \"u\", \"user\": {\"token\": \"secret\", \"exec\": null}}]\r\n}";
  const std::string merged = "---\nx: &x {token: secret}\n" + kubeconfig("<<: [*x]", "server: 127.0.0.1:1/prefix");
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + absl::StrReplaceAll(clean, {{"\n", "\r\n\r\n"}}), utf16, json, merged}) {
    CAPTURE(text);
    const Login login = find_login(folder.write("config", text), {});
    CHECK(login.server.url == "https://127.0.0.1:1/prefix");
    CHECK(login.credentials.token == "secret");
  }
}

TEST_CASE("in KUBECONFIG the first file to give a name wins, and paths start at that file") {
  const TestFolder folder;
  folder.write("a/ca", "-----BEGIN CERTIFICATE-----");
  const std::string first = folder.write("a/config", R"(
clusters:
- name: k
  cluster: {server: "https://[::1]:2", certificate-authority: ca, tls-server-name: api, proxy-url: "socks5://[::1]:3"}
)");
  const std::string second =
      folder.write("b/config", kubeconfig("tokenFile: t, client-key: /k, client-certificate: c"));
  const std::string third = folder.write("c/config", "current-context: other");
  const Login login = find_login("", {.kubeconfig = folder.path() + "/missing::" + folder.write("empty", "") + ":" +
                                                    first + ":" + second + ":" + third});
  CHECK(login.server.url == "https://[::1]:2");
  CHECK(login.server.authority == "-----BEGIN CERTIFICATE-----");
  CHECK(login.server.tls_server_name == "api");
  CHECK(login.server.proxy_url == "socks5h://[::1]:3");
  CHECK(login.token_file == folder.path() + "/b/t");
  CHECK(login.certificate_file == folder.path() + "/b/c");
  CHECK(login.key_file == "/k");
}

TEST_CASE("the flag outranks KUBECONFIG, the service account and the home folder, in that order") {
  const TestFolder folder;
  const auto token_of = [](const Login& login) { return fetch_at_epoch(login).credentials.token; };
  folder.write(".kube/config", kubeconfig("token: home"));
  folder.write("token", "\xEF\xBB\xBFpod\r\n");
  folder.write("ca.crt", "authority");
  LoginEnvironment environment{folder.write("listed", kubeconfig("token: listed")), folder.path(), "::1", "6",
                               folder.path()};
  CHECK(token_of(find_login(folder.write("flag", kubeconfig("token: flag")), environment)) == "flag");
  CHECK(token_of(find_login("", environment)) == "listed");
  environment.kubeconfig = folder.path() + "/missing";
  CHECK_THROWS_WITH(find_login("", environment), doctest::Contains("KUBECONFIG names no file"));
  environment.kubeconfig.clear();
  const Login in_pod = find_login("", environment);
  CHECK(token_of(in_pod) == "pod");
  CHECK(in_pod.server.url == "https://[::1]:6");
  CHECK(in_pod.server.authority == "authority");
  CHECK(fetch_at_epoch(in_pod).lifetime == 60s);
  environment.service_account /= "missing";
  CHECK(token_of(find_login("", environment)) == "home");
  environment.home.clear();
  CHECK_THROWS_WITH(find_login("", environment), doctest::Contains("no service account token"));
  CHECK_THROWS_WITH(find_login("", {}), doctest::Contains("give --kubeconfig"));
}

TEST_CASE("a bad kubeconfig is refused with the cause, and without its secrets") {
  const TestFolder folder;
  const std::string server = "server: https://127.0.0.1:1, ";
  const std::string exec = "exec: {command: x, apiVersion: " + exec_v1();
  for (const auto& [text, cause] : Cases{
           {"", "current-context is not set"},
           {"secret", "expected a map"},
           {"a: b\nusers: [token: secret", "not valid YAML or JSON"},
           {std::string(100'000, '['), "not valid YAML or JSON"},
           {std::string(9 << 20, '#'), "over the limit of 8 MiB"},
           {"&a {<<: [*a, *a]}", "current-context is not set"},
           {"\ncurrent-context: x", "line 2: there is no context named \"x\""},
           {"current-context: x\ncontexts: secret", "contexts must be a list"},
           {kubeconfig("token: [secret]"), "line 7: token must be text"},
           {kubeconfig(R"(token: "secret\r\nHeader: x")"), "the token has a space, a line break"},
           {kubeconfig("tokenFile: missing"), "/missing: No such file"},
           {kubeconfig("tokenFile: ."), "Is a directory"},
           {kubeconfig("client-key-data: secret!"), "client-key-data is not base64"},
           {kubeconfig("client-certificate-data: YQ=="), "the client certificate has no key"},
           {kubeconfig("client-certificate-data: YQ==, client-key-data: YQ=="), "not in PEM form"},
           {kubeconfig("auth-provider: {name: oidc}"), "auth-provider is not supported"},
           {kubeconfig("username: u, password: secret"), "username is not supported"},
           {kubeconfig("token: secret, as: other"), "impersonation (as) is not supported"},
           {kubeconfig("exec: {command: x}"), "the apiVersion of exec"},
           {kubeconfig(exec + ", interactiveMode: Always}"), "plugins get no terminal"},
           {kubeconfig(exec + ", provideClusterInfo: true}",
                       server + "extensions: [{name: client.authentication.k8s.io/exec, extension: &a [*a]}]"),
            "extension is over the limit"},
           {kubeconfig("", ""), "the cluster has no server"},
           {kubeconfig("", "server: 'ftp://127.0.0.1'"), "server must be an https or http URL"},
           {kubeconfig("token: secret", "server: 'http://api.invalid'"), "unencrypted"},
           {kubeconfig("", server + "certificate-authority-data: YQ=="), "holds no PEM certificate"},
           {kubeconfig("", server + "insecure-skip-tls-verify: maybe"), "must be true or false"},
           {kubeconfig("", server + "proxy-url: 'ftp://u:secret@127.0.0.1'"), "proxy-url must be"},
       }) {
    const std::string file = folder.write("config", text);
    const std::string error = login_error_of([&] { fetch_at_epoch(find_login(file, {})); });
    CAPTURE(error);
    CHECK(error.find(cause) != std::string::npos);
    CHECK(error.find("secret") == std::string::npos);
  }
}

TEST_CASE("a plugin gets its arguments as they are, its variables and the cluster") {
  const TestFolder folder;
  const std::string script = folder.write("plugin", "#!/bin/sh\n" + printing(R"("token":"'"$1-$HOME"'")"));
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  const std::string user =
      "exec: {command: ./plugin, args: ['$(x);*'], env: [{name: HOME, value: h}], "
      "provideClusterInfo: true, apiVersion: " +
      exec_v1() + "}";
  const std::string cluster =
      "server: 'https://127.0.0.1:1', extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1, "
      "'1']}}]";
  const Login login = find_login(folder.write("config", kubeconfig(user, cluster)), {});
  CHECK(login.plugin->environment.at("KUBERNETES_EXEC_INFO") ==
        R"({"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","spec":{"cluster":)"
        R"({"config":{"a":[1,"1"]},"server":"https://127.0.0.1:1"},"interactive":false}})");
  CHECK(fetch_at_epoch(login).credentials.token == "$(x);*-h");
  CHECK_FALSE(fetch_at_epoch(login).lifetime.has_value());
  const std::string expiring = printing(R"("token":"t","expirationTimestamp":"1970-01-01T01:10:00+01:00")");
  CHECK(fetch_at_epoch(shell_plugin(expiring)).lifetime == 600s);
}

TEST_CASE("a plugin that fails is named with the cause") {
  sigset_t blocked;
  sigset_t before;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const absl::Cleanup unblock = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };
  for (const auto& [script, cause] : Cases{
           {"exit 3", "ended with status 3"},
           {"kill -TERM $$", "ended with signal 15"},
           {"yes", "printed more than 1 MiB"},
           {"echo secret", "did not print JSON"},
           {"echo {}", "did not print an ExecCredential of " + exec_v1()},
           {printing(""), "gave neither a token nor a client certificate"},
           {printing(R"("token":"t","expirationTimestamp":"soon")"),
            "gave an expirationTimestamp that is not an RFC 3339 time"},
       }) {
    const Login login = shell_plugin(script);
    CHECK(login_error_of([&] { fetch_at_epoch(login); }) == "the credential plugin sh " + cause);
  }
  Login login = shell_plugin("sleep 600");
  login.plugin->timeout = 1ms;
  CHECK_THROWS_WITH(fetch_at_epoch(login), doctest::Contains("did not finish within 1 ms"));
  login.plugin = {.command = {"/no/such/plugin"}, .install_hint = "Install it\nfirst."};
  CHECK_THROWS_WITH(fetch_at_epoch(login), doctest::Contains("No such file or directory. Install it first."));
}

TEST_CASE("credentials are fetched when they expire or are refused, but not over and over") {
  using enum CredentialCache::AfterRefusal;
  const CredentialCache::Instant start;
  CredentialCache cache;
  cache.fetched({{"old"}, 60s}, start);
  CHECK_FALSE(cache.is_stale(start + 59s));
  CHECK(cache.is_stale(start + 60s));

  cache.fetch_failed("unreadable", start + 60s);
  CHECK(cache.current().token == "old");
  CHECK_FALSE(cache.is_stale(start + 60s));
  CHECK(cache.refused(1, start + 60s) == GiveUp);
  CHECK(cache.is_stale(start + 61s));

  CHECK(cache.refused(1, start + 61s) == Fetch);
  cache.fetched({{"new"}}, start + 61s);
  CHECK(cache.failure().empty());
  CHECK(cache.refused(1, start + 61s) == Repeat);
  CHECK(cache.refused(2, start + 61s) == GiveUp);
  CHECK_FALSE(cache.is_stale(start + 1000h));

  cache.fetched({{"already expired"}, 0s}, start + 70s);
  CHECK_FALSE(cache.is_stale(start + 70s));
}

}  // namespace
}  // namespace troupe::kube
