#pragma once

#include <memory>

#include "messages/resources.hpp"

namespace troupe {

// The size of an ask. Equal sizes usually share one object, so its address makes a cheap cache key.
using Shape = std::shared_ptr<const Resources>;

}  // namespace troupe
