#pragma once

#include <exception>
#include <string>

#include "runtime/http/message.hpp"

// What ends an HttpConnection's request early.
namespace troupe {

struct ConnectionClosed : std::exception {};

inline HttpError too_busy(const std::string& cause) { return {HttpError::unavailable, "the server is busy: " + cause}; }

}  // namespace troupe
