#pragma once

#include <functional>

#include "runtime/rest/route.hpp"
#include "runtime/what_if/outcome.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe {

// Runs on the thread that answers the request, and on one at a time.
using WhatIf = std::function<what_if::Outcome(const what_if::Question&, const Gateway&, const what_if::KeepGoing&)>;

Routes what_if_routes(WhatIf answer);

}  // namespace troupe
