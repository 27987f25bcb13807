#pragma once

#include <functional>

#include "runtime/kubernetes/shim/context.hpp"

// A gang's mark is a condition on its pods that tells a new process how far the gang has got.
namespace troupe::kube {

// The furthest mark that an earlier process has left on the application's pods.
GangMark gang_mark_on(const TrackedApplication& app);
// Calls `then` once the mark is written, or was refused.
void write_gang_mark(Context& context, const TrackedPodPtr& tracked, GangMark mark,
                     std::function<void()> then = nullptr);

}  // namespace troupe::kube
