#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/what_if/new_objects.hpp"
#include "runtime/what_if/outcome_recorder.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::what_if {

using PodsCreated = std::function<void(const std::vector<std::string>&)>;

// Creates the objects of the question's manifests, and the first pods of their workloads. `created` gets the pods' UIDs
// after each workload, and after each run of bare pods. Throws BadQuestion.
void submit_manifests(const Question& question, NewObjects& objects, OutcomeRecorder& recorder, Time now,
                      const PodsCreated& created);

}  // namespace troupe::what_if
