// Between the harness's values and the bytes of the scheduler interface.
#pragma once

#include <span>
#include <string>

#include "bench/model.hpp"

namespace troupe::bench {

std::string encode_registration(const std::string& configuration);
Message encode(std::span<const Node> nodes);
Message encode(std::span<const Application> applications);
Message encode(std::span<const Ask> asks);
Message encode(std::span<const Release> releases);

// Throws Failure if the bytes are no response of their stream.
Response decode(const Message& message);

}  // namespace troupe::bench
