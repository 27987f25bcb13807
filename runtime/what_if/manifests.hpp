#pragma once

#include <string>
#include <vector>

#include "runtime/what_if/chronicle.hpp"
#include "runtime/what_if/new_objects.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::what_if {

// Creates the objects of the question's manifests, and the first pods of their workloads. Returns the pods' UIDs.
// Throws BadQuestion.
std::vector<std::string> submit_manifests(const Question& question, NewObjects& objects, Chronicle& chronicle,
                                          Time now);

}  // namespace troupe::what_if
