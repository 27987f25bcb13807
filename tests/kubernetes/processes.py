"""Child processes that cannot outlive this one, and waiting for what they do."""
import os
import random
import socket
import subprocess
import time

DEADLINE = 60


def until(condition, what, deadline=DEADLINE):
    """Polls until the condition gives a true value, and returns that."""
    end = time.monotonic() + deadline
    pause = 0.01
    while not (result := condition()):
        if time.monotonic() > end:
            raise AssertionError(f"waited {deadline} s in vain for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.15)
    return result


_dealt_ports = set()


def free_port():
    """A port below the ephemeral range, so that no client's socket takes it while its server restarts."""
    for port in random.SystemRandom().sample(range(20000, 32768), 1000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in _dealt_ports:
            _dealt_ports.add(port)
            return port
    raise RuntimeError("found no free port on 127.0.0.1")


def spawn(command, environment=None, **options):
    """Starts a program that sees no login to any other cluster, and that the kernel kills when this *thread* ends."""
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("KUBERNETES_", "ETCD_", "HELM_")) and not name.lower().endswith("_proxy")
                 and name not in ("KUBECONFIG", "NAMESPACE")}
    return subprocess.Popen(["setpriv", "--pdeathsig", "KILL", "--", *map(str, command)],
                            env=inherited | (environment or {}), **options)


class Daemon:
    """A server whose output is appended to a file."""

    def __init__(self, command, log, environment=None):
        self.name = os.path.basename(command[0])
        self.log = log
        with open(log, "ab") as output:
            self.process = spawn(command, environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def require_alive(self):
        if self.process.poll() is not None:
            tail = self.log.read_text(errors="replace")[-3000:]
            raise AssertionError(f"{self.name} ended with status {self.process.returncode}:\n{tail}")

    def until(self, condition, what):
        """Like until(), but gives up as soon as the server is dead."""
        return until(lambda: self.require_alive() or condition(), what)

    def kill(self):
        self.process.kill()
        self.process.wait()
