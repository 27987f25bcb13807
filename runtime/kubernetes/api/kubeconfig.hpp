#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/kubernetes/api/login.hpp"

namespace troupe::kube {

// The login of the context with this name, or else of the current one. The first file to set that, or to define a name,
// wins. Throws LoginError.
Login read_kubeconfig(const std::vector<std::filesystem::path>& files, const std::string& context_name);

}  // namespace troupe::kube
