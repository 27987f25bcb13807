#include "runtime/grpc/sender.hpp"

#include <utility>

namespace troupe {

void Sender::begin(const google::protobuf::MessageLite& message) {
  grpc_slice slice = grpc_slice_malloc(message.ByteSizeLong());
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(slice));
  bytes_ = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  grpc_op send{.op = GRPC_OP_SEND_MESSAGE};
  send.data.send_message.send_message = bytes_;
  if (grpc_call_start_batch(call_, &send, 1, this, nullptr) != GRPC_CALL_OK) {
    grpc_byte_buffer_destroy(std::exchange(bytes_, nullptr));
  }
}

Sender::Outcome Sender::finish(Wait wait) {
  if (bytes_ == nullptr) return Outcome::Failed;
  const gpr_timespec deadline = (wait == Wait::Yes ? gpr_inf_future : gpr_inf_past)(GPR_CLOCK_MONOTONIC);
  const grpc_event event = grpc_completion_queue_pluck(completions_, this, deadline, nullptr);
  if (event.type == GRPC_QUEUE_TIMEOUT) return Outcome::UnderWay;
  grpc_byte_buffer_destroy(std::exchange(bytes_, nullptr));
  return event.success != 0 ? Outcome::Sent : Outcome::Failed;
}

}  // namespace troupe
