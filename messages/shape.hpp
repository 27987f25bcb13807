#pragma once

#include <memory>

#include "messages/resources.hpp"

namespace troupe {

// The size of an ask. Equal sizes usually share one object, so its address makes a cheap cache key.
using Shape = std::shared_ptr<const Resources>;

// The first few thousand sizes are kept for good and have no reference count, for which all cores would contend. It
// takes a lock, so it is for the edges of the process, not for actors.
Shape intern_shape(Resources size);

}  // namespace troupe
