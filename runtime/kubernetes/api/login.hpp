#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace troupe::kube {

// Logging in has failed. The message names the cause, and holds no secret.
struct LoginError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where the API server is, and how to verify its certificate.
struct Server {
  std::string url;        // Without a final slash.
  std::string authority;  // PEM. When empty, the system's authorities are trusted.
  std::string tls_server_name;
  std::string proxy_url;
  bool skip_verification = false;
};

struct Credentials {
  std::string token;
  std::string certificate;  // PEM, like the key.
  std::string key;
};

// A program that prints credentials.
struct ExecPlugin {
  std::string api_version;
  std::vector<std::string> command;                // With its arguments.
  std::map<std::string, std::string> environment;  // Added to ours.
  std::string install_hint;
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
};

struct Login {
  Server server;
  Credentials credentials;
  // Files that are read again from time to time, and then replace their part of `credentials`.
  std::filesystem::path token_file;
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
  std::optional<ExecPlugin> plugin;
  std::string space;  // The namespace that the context or the pod names, if any.
};

// What a login may take from the process.
struct LoginEnvironment {
  std::string kubeconfig;  // KUBECONFIG
  std::string home;
  std::string service_host;
  std::string service_port;
  std::filesystem::path service_account = "/var/run/secrets/kubernetes.io/serviceaccount";

  static LoginEnvironment of_process();
};

// Finds the login in the first of these that exists: the file `kubeconfig` (empty for none), KUBECONFIG, the pod's
// service account, and ~/.kube/config. A `context` stands in for the current one, and rules out the service account.
// Throws LoginError.
Login find_login(const std::string& kubeconfig, const LoginEnvironment& environment = LoginEnvironment::of_process(),
                 const std::string& context = {});

}  // namespace troupe::kube
