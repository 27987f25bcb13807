from manifests import is_unschedulable, node, pod


def test_what_if_answers_one_question_after_another(cluster, troupe):
    cluster.create(node("n1", cpu=1))
    cluster.run(pod("runs", cpu=1, app="runs"))
    cluster.wait(cluster.create(pod("waits", cpu=1, app="waits")), is_unschedulable)
    assert troupe.what_if()["totals"] == {"started": 0, "evicted": 0, "waiting": 1, "failed": 0}
    assert "no node" in troupe.what_if(drain=["n2"])["message"]
    assert [each["node"] for each in troupe.what_if(addNodes=[{"count": 1, "like": "n1"}])["started"]] == ["n1-new-1"]
    assert [each["application"] for each in troupe.what_if(drain=["n1"])["evicted"]] == ["runs"]
