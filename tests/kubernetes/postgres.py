"""A PostgreSQL server on loopback, in a temporary folder."""
import glob
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from processes import DEADLINE, Daemon, free_port, spawn

PASSWORD = "p@ss w0rd"


def program(name):
    # Debian keeps the server's programs off the PATH.
    return shutil.which(name) or max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"))


class Postgres:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="troupe-postgres-"))
        self.port = free_port()
        self.url = f"postgres://troupe:p%40ss%20w0rd@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(PASSWORD)
        self._as_user = []
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._as_user = ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups",
                             "--pdeathsig=keep"]
        self._as_user += ["env", f"--chdir={self.folder}"]
        init = spawn([*self._as_user, program("initdb"), "--pgdata=data", "--username=troupe", "--pwfile=password",
                      "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"], stdout=subprocess.DEVNULL)
        assert init.wait(DEADLINE) == 0
        self.start()

    def start(self):
        log = self.folder / "log"
        log.write_text("")
        self._daemon = Daemon([*self._as_user, program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", self.port,
                               "-k", "", "-F"], log)
        self._daemon.until(lambda: "ready to accept" in log.read_text(), "PostgreSQL to start")

    def stop(self):
        self._daemon.process.send_signal(signal.SIGINT)
        self._daemon.process.wait(DEADLINE)

    def signal_all(self, number):
        """Signals the server and its sessions, each of which leads a process group of its own."""
        server = self._daemon.process.pid
        for pid in [server, *Path(f"/proc/{server}/task/{server}/children").read_text().split()]:
            os.kill(int(pid), number)

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)
