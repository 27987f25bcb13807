#pragma once

#include "runtime/base/json_writer.hpp"
#include "runtime/rest/listing.hpp"
#include "runtime/rest/troupe/fair_share_json.hpp"

// The fields of Troupe's own objects.
namespace troupe {

// `explanation` is null for an application that has none.
void put_summary(JsonWriter& json, const ApplicationRow& row, const Explanation* explanation);
void put_detail(JsonWriter& json, const ApplicationView& application, const RouteCall& call, const Page& allocations,
                const Page& asks, const Page& vacancies);
// The fields `status` and `members`.
void put_status(JsonWriter& json, const ApplicationRow& row);
void put_node_row(JsonWriter& json, const NodeSummary& node);
// The view needs its queues and application summaries.
void write_queue_rows(JsonWriter& json, const PartitionView& partition, const FairShares& shares);
void write_explanation(JsonWriter& json, const ApplicationRow& row, const Explanation& explanation,
                       const FairShares& shares);

template <class Row, class Fill>
void write_listing(JsonWriter& json, const Listing<Row>& list, const Fill& fill) {
  json.object([&] {
    json.field("total", list.total);
    json.key("items").objects(list.rows, fill);
  });
}

}  // namespace troupe
