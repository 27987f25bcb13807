#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/grpc/shim_client.hpp"
#include "tests/support/case_step.hpp"

// The `.case` format, which docs/contributing/testing.md describes.
namespace troupe {

// Empty if the step is not one that sends a request.
std::optional<WireRequest> request_of(const CaseStep& step);

// Such as `allocated job k1 n1`.
std::vector<std::string> events_of(const WireResponse& response);

}  // namespace troupe
