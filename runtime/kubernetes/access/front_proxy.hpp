#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/kubernetes/access/reviews.hpp"

namespace troupe::kube {

// How the API server proves itself when it passes on a user's request. It then names the user in headers.
class FrontProxy {
 public:
  // Gets the ConfigMap in which the API server publishes its authority and its names.
  static Call settings_call();
  // Nothing unless the answer is that ConfigMap, or says that there is none.
  static std::optional<FrontProxy> of(const Answer& answer);

  // Whether a chain of PEM certificates, whose first one's key the peer holds, is the API server's.
  bool owns(const std::string& certificates) const;

 private:
  std::string authority_;           // PEM; empty if the cluster has no front proxy
  std::vector<std::string> names_;  // empty: any
};

// The user whom HttpRequest::proxy_headers name.
ReviewedUser proxied_user(const std::string& headers);

}  // namespace troupe::kube
