#pragma once

#include <map>
#include <string>
#include <string_view>

#include "messages/resources.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/type_budget.hpp"

namespace troupe::kube {

// By the core's names, which have no place in the table of types yet. The names are borrowed.
using Amounts = std::map<std::string_view, Amount>;

// Each of these does what it can, and sets `flaw` to the first cause of trouble unless it is set already.
void add_quantity(Amounts& amounts, std::string_view name, std::string_view text, std::string& flaw);
Amounts read_amounts(const Field& quantities, std::string& flaw);
// These two leave out zeros, and types that get no place in the table.
Resources requested_resources(const Amounts& amounts, TypeBudget& budget, std::string& flaw);
Resources offered_resources(const Amounts& amounts, std::string& flaw);

// Whether they are within the limits for what users write, and now in the table.
bool admit_request(const Amounts& amounts, TypeBudget& budget, std::string& flaw);

// Throws Malformed if there is one.
void refuse_flaw(const std::string& flaw);

// The size of a pod, given its whole object.
Amounts read_pod_size(const Field& pod, std::string& flaw);

}  // namespace troupe::kube
