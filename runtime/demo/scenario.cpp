#include "runtime/demo/scenario.hpp"

#include <array>

namespace troupe::demo {

std::string_view configuration() {
  return R"(
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        properties: {preemption.delay: 2s}
        queues:
          - name: data
            resources: {guaranteed: {vcore: 384, memory: 1536Gi}, max: {vcore: 480, memory: 2Ti}}
            queues:
              - name: etl
                resources: {guaranteed: {vcore: 256, memory: 1Ti}}
              - name: adhoc
                resources: {guaranteed: {vcore: 128, memory: 512Gi}}
                limits:
                  - {limit: dashboards, users: [bi-service], maxresources: {vcore: 32}}
          - name: ml
            resources: {guaranteed: {nvidia.com/gpu: 28}}
            queues:
              - name: training
                resources: {guaranteed: {nvidia.com/gpu: 16}}
              - name: tuning
                resources: {guaranteed: {nvidia.com/gpu: 8}}
              - name: serving
                resources: {guaranteed: {nvidia.com/gpu: 4}}
          - name: sandbox
            resources: {max: {vcore: 16, memory: 96Gi}}
)";
}

std::span<const NodePool> node_pools() {
  static constexpr auto pools = std::to_array<NodePool>({{"cpu", 20, {32, 128}}, {"gpu", 4, {96, 512, 8}}});
  return pools;
}

std::span<const JobKind> timetable() {
  using namespace std::chrono_literals;
  constexpr Size executor{8, 32};
  constexpr Size gpu_worker{8, 48, 2};
  static constexpr auto jobs = std::to_array<JobKind>({
      // These stay, so that there is always a full queue, a user at a limit and a pod too large for any node.
      {job_over_quota, "root.sandbox", "notebook-hub", 6, {4, 16}},
      {"spark-dashboards", "root.data.adhoc", "bi-service", 6, executor},
      {"train-llm-70b", "root.ml.training", "research-ci", 1, {64, 384, 16}},
      {"ray-serve-ranking", "root.ml.serving", "model-server", 2, gpu_worker},
      // The first borrows most of root.data, and the second preempts it to get its guarantee.
      {"spark-cohorts", "root.data.adhoc", "analyst", 40, executor, 0s, 9s},
      {"spark-clickstream", "root.data.etl", "etl-bot", 24, executor, 2s, 8s},
      // The first two leave 6 GPUs, so the third times out with 3 of its 8 placeholders.
      {"train-recommender", "root.ml.training", "ml-pipeline", 6, gpu_worker, 500ms, 8s, 1min},
      {"ray-tune-sweep", "root.ml.tuning", "automl", 5, gpu_worker, 1s, 11s},
      {"train-vision", "root.ml.training", "research-ci", 8, gpu_worker, 2s, 5s, 5s},
      {"ray-batch-scoring", "root.ml.tuning", "ml-pipeline", 3, gpu_worker, 9s, 5s, 1min},
      {"spark-billing", "root.data.etl", "finance-batch", 18, {4, 24}, 11s, 6s},
      {"train-embeddings", "root.ml.training", "ml-pipeline", 4, gpu_worker, 13s, 3s, 1min},
      {"spark-compaction", "root.data.etl", "etl-bot", 30, {2, 6}, 15s, 4s},
  });
  return jobs;
}

}  // namespace troupe::demo
