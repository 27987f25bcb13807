"""Does for all nodes what kubelets would, as far as the API server can tell. It runs no containers."""
import threading

from api import Refused, Unreachable, collection_path

# A pod with this annotation ends as soon as it runs, in the phase that the value names: Succeeded or Failed.
EXIT = "troupe.test/exit"
FINISHED = ("Succeeded", "Failed")


class Kubelet:
    def __init__(self, api):
        self._api = api
        self._held = set()
        self._stopping = threading.Event()
        self.pods = {}  # The latest version of each pod that exists, by UID.
        self.history = []  # Every version of every pod that was seen, each with whether it was its deletion.
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self):
        self._stopping.set()

    def finish(self, pod, phase="Succeeded"):
        self._api.patch(pod, {"metadata": {"annotations": {EXIT: phase}}})

    def hold(self, pod):
        """Keeps the pod running after it is deleted, like one that is slow to shut down."""
        self._held.add(pod["metadata"]["uid"])

    def release(self, pod):
        self._held.discard(pod["metadata"]["uid"])
        if current := self._api.get(pod):
            self._tend(current)

    def _run(self):
        while not self._stopping.is_set():
            try:
                self._follow()
            except (Refused, Unreachable):
                self._stopping.wait(0.2)

    def _follow(self):
        listing = self._api.request("GET", collection_path("Pod"))
        self.pods = {pod["metadata"]["uid"]: pod | {"kind": "Pod"} for pod in listing["items"]}
        for pod in self.pods.values():
            self.history.append((pod, False))
            self._tend(pod)
        for event in self._api.watch("Pod", listing["metadata"]["resourceVersion"]):
            if event["type"] == "ERROR" or self._stopping.is_set():
                return
            pod = event["object"]
            self.history.append((pod, event["type"] == "DELETED"))
            if event["type"] == "DELETED":
                self.pods.pop(pod["metadata"]["uid"], None)
            else:
                self.pods[pod["metadata"]["uid"]] = pod
                self._tend(pod)

    def _tend(self, pod):
        metadata, phase = pod["metadata"], pod["status"]["phase"]
        if "nodeName" not in pod["spec"]:
            return
        if "deletionTimestamp" in metadata:
            if metadata["uid"] not in self._held:
                self._remove(pod)
        elif phase == "Pending":
            self._set_phase(pod, "Running")
        elif phase == "Running" and metadata.get("annotations", {}).get(EXIT) in FINISHED:
            self._set_phase(pod, metadata["annotations"][EXIT])

    def _remove(self, pod):
        awaits_kubelet = pod["metadata"]["deletionGracePeriodSeconds"] > 0
        if pod["status"]["phase"] in FINISHED:
            if awaits_kubelet:
                self._api.delete(pod, gracePeriodSeconds=0)
        elif awaits_kubelet or pod["metadata"].get("finalizers"):
            self._set_phase(pod, "Failed")

    def _set_phase(self, pod, phase):
        # After a conflict the watch brings the newer version, which is tended in its turn.
        change = {"metadata": {"resourceVersion": pod["metadata"]["resourceVersion"]}, "status": {"phase": phase}}
        self._api.patch(pod, change, "status", tolerate=[404, 409])
