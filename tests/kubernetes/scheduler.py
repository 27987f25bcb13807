"""The Troupe under test. It has the account and the arguments that the chart gives it."""
import contextlib
import json
import signal

import urllib3

from api import Unreachable
from processes import DEADLINE, Daemon, free_port, until

# A test that wants an election passes these itself. The others would wait for a killed process's Lease.
ELECTION_FLAGS = ("--leader-elect", "--lease-name")


class Troupe:
    def __init__(self, account, log, without=ELECTION_FLAGS):
        self.account = account
        self._log = log
        self._without = without
        self._daemon = None

    def launch(self, *flags, **environment):
        self.ports = {"http": free_port(), "https": free_port()}
        self._rest = urllib3.HTTPConnectionPool("127.0.0.1", self.ports["http"], retries=False, timeout=DEADLINE)
        command = self.account.command("--completing-timeout", "1s", *flags, without=self._without, ports=self.ports)
        self._daemon = Daemon(command, self._log, environment)

    def start(self, *flags, **environment):
        self.launch(*flags, **environment)
        self._daemon.until(self._answers, "Troupe to answer")

    def kill(self):
        self._daemon.require_alive()
        self._daemon.kill()
        self._daemon = None

    @contextlib.contextmanager
    def paused(self):
        self._daemon.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._daemon.process.send_signal(signal.SIGCONT)

    def exit_status(self):
        status = self._daemon.process.wait(DEADLINE)
        self._daemon = None
        return status

    def stop(self):
        if daemon := self._daemon:
            try:
                daemon.require_alive()
                daemon.process.terminate()
                assert self.exit_status() == 0
            finally:
                daemon.kill()

    def log(self):
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def get(self, path, prefix="/ws/v1"):
        """The answer from a REST route of the partition, or None if that knows no such thing."""
        response = self._rest.request("GET", f"{prefix}/partition/default/{path}")
        return json.loads(response.data) if response.status == 200 else None

    def page(self, path):
        """The text at that path, or None unless the answer is 200."""
        try:
            response = self._rest.request("GET", path)
        except Unreachable:
            return None
        return response.data.decode() if response.status == 200 else None

    def what_if(self, **question):
        return json.loads(self._rest.request("POST", "/troupe/v1/what-if", body=json.dumps(question)).data)

    def validate(self, queues):
        return json.loads(self._rest.request("POST", "/ws/v1/validate-conf", body=queues).data)

    def wait_pages(self, paths):
        self._daemon.until(lambda: None not in map(self.page, paths), f"Troupe to serve {paths}")

    def wait_application(self, name, state):
        def find():
            known = self.get("applications/active") + self.get("applications/completed")
            return {(app["applicationID"], app["applicationState"]): app for app in known}.get((name, state))
        return self._daemon.until(find, f"application {name} to be {state}")

    def wait_cpu_in_use(self, queue, thousandths):
        until(lambda: (self.get(f"queue/{queue}") or {}).get("allocatedResource", {}).get("vcore", 0) == thousandths,
              f"{queue} to use {thousandths} thousandths of a CPU")

    def _answers(self):
        try:
            return self.get("queues")
        except Unreachable:
            return False
