#pragma once

#include <optional>
#include <string>

#include "runtime/client/rest_reader.hpp"

// `pod/NAME`, as kubectl writes it, in place of an application.
namespace troupe::client {

// `NAMESPACE/NAME`, if the options' object has that form.
std::optional<std::string> pod_named_by(const Options& options);

// The options with the ID of the pod's application as their object. Throws Failure if the scheduler knows no such pod.
Options with_application_of_pod(Options options, const RestReader& api, const Environment& environment);

// Environment::describe_pod, for a pod that the scheduler does not have.
std::string describe_pod(const ClusterOptions& options, const std::string& pod);

}  // namespace troupe::client
