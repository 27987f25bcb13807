#pragma once

#include "runtime/submissions/user_resolver.hpp"

namespace troupe {

// A few threads for look-ups of groups. With its last copy, it drops the tasks that wait, and joins those that run.
RunInBackground make_lookup_threads();

}  // namespace troupe
