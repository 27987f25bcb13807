#include "messages/devices/device_selector.hpp"

#include "messages/cel/program.hpp"

namespace troupe {

struct DeviceSelector::Compiled : cel::Program {
  using Program::Program;
};

DeviceSelector::DeviceSelector(std::string expression) : expression_(std::move(expression)) {
  try {
    compiled_ = std::make_shared<const Compiled>(expression_);
  } catch (const cel::Refusal& refusal) {
    flaw_ = refusal.what();
  }
}

DeviceSelector::Result DeviceSelector::test(const Device& device) const {
  if (!compiled_) return {.error = flaw_};
  try {
    cel::Context context = compiled_->new_context();
    const cel::Value value = compiled_->evaluate(device, context);
    if (value.is<bool>()) return {.matches = value.as<bool>()};
    if (value.is<cel::Error>()) return {.error = std::string(value.bytes())};
    return {.error = fmt::format("its result is of type {}, not bool", value.type_name())};
  } catch (const cel::Refusal& refusal) {
    return {.error = refusal.what()};
  }
}

}  // namespace troupe
