"""On random nodes and pods, Troupe must choose a node that kube-scheduler scores highest."""
import collections
import itertools
import random
import re

import pytest

from manifests import name_of, node_of
from preference_worlds import PREFERENCES, PreferenceWorld
from test_differential import FIRST_SEED, ROUNDS, SEEDS, WORLDS, Trial, build, disagreement, verdicts
from worlds import NAMESPACE_LABELS

SCORE = re.compile(r'"Calculated node\'s final score for pod" pod="[^/]+/([^"]+)" node="([^"]+)" score=(\d+)')


@pytest.fixture
def start_scorer(plane):
    """Starts a kube-scheduler that logs each node's score, as its choice among equals is random."""
    started = []

    def start():
        started.append(plane.start_kube_scheduler("--vmodule=schedule_one=10"))
        return started[-1], started[-1].log.stat().st_size
    yield start
    for daemon in started:
        daemon.kill()


def scores_in(scorer):
    """The latest, by pod and node."""
    daemon, start = scorer
    scores = collections.defaultdict(dict)
    for pod, node, score in SCORE.findall(daemon.log.read_bytes()[start:].decode()):
        scores[pod][node] = int(score)
    return scores


def best_nodes(scores, pod):
    """A pod that can use one node or none gets no scores."""
    by_node = scores[name_of(pod)]
    return {node for node, score in by_node.items() if score == max(by_node.values())} or {node_of(pod)}


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
@pytest.mark.no_webhook
def test_troupe_prefers_what_kube_scheduler_does(cluster, unstarted, start_scorer, seed):
    dice = random.Random(seed)
    namespaces = [cluster.new_namespace(labels=labels) for labels in NAMESPACE_LABELS]
    worlds = [PreferenceWorld(f"w{index}", dice, namespaces) for index in range(WORLDS)]
    rounds = [[Trial(world, rule, *world.candidate(f"candidate-{number}", rule))
               for world, rule in zip(worlds, itertools.islice(itertools.cycle(PREFERENCES), number, None))]
              for number in range(ROUNDS)]
    build(cluster, worlds)
    scorer = start_scorer()
    unstarted.start(DISABLE_RESERVATION="true")

    singled_out, faults = collections.Counter(), []
    for trials in rounds:
        ours, theirs = verdicts(cluster, "yunikorn", trials), verdicts(cluster, "default-scheduler", trials)
        scores = scores_in(scorer)
        for trial, our, their in zip(trials, ours, theirs):
            if node_of(our) not in best_nodes(scores, their):
                # kube-scheduler may take a new pod before it has noticed that the previous one is deleted.
                [their] = verdicts(cluster, "default-scheduler", [trial])
                scores = scores_in(scorer)
            best = best_nodes(scores, their)
            assert node_of(their) in best, "kube-scheduler's log does not explain its choice"
            singled_out[trial.rule] += len(best) == 1 < len(scores[name_of(their)])
            if node_of(our) not in best:
                faults.append(f"{scores[name_of(their)]}: {disagreement(trial, our, their)}")

    print(f"of {WORLDS * ROUNDS} pods, preferences singled out a node for {singled_out.total()}: {dict(singled_out)}")
    assert not faults, f"{len(faults)} disagreements\n" + "\n".join(faults[:3])
    assert all(singled_out[rule] for rule in PREFERENCES), "some preference never singled out a node"
    assert singled_out.total() > 0.25 * WORLDS * ROUNDS, "preferences rarely single out a node"
