"""Each way to get Troupe gives a program that runs outside the checkout. `./dev package` must have run."""
import http.client
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from processes import Daemon, free_port

PROJECT = Path(__file__).resolve().parents[2]
# Within a prefix.
UNIT = "lib/systemd/system/troupe.service"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fetch(port, path):
    """The text, or None while there is none."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.read().decode() if response.status == 200 else None
    except ConnectionError:
        return None
    finally:
        connection.close()


def check_demo(*command):
    port = free_port()
    demo = Daemon([*command, "--http", f"127.0.0.1:{port}"], Path("demo.log"))
    try:
        page = demo.until(lambda: fetch(port, "/"), "the page")
        assert "<title>Troupe</title>" in page
        files = re.findall(r'(?:href|src)="([^"]+)"', page)
        assert "app.js" in files
        assert [name for name in files if not fetch(port, f"/{name}")] == []
        running = "/ws/v1/partition/default/applications/active?status=running"
        demo.until(lambda: json.loads(fetch(port, running) or "[]"), "an application to run")
        demo.process.terminate()
        assert demo.process.wait(60) == 0
    finally:
        demo.kill()


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def package():
    [path] = (PROJECT / "build/package").glob("troupe_*.deb")
    return path


@pytest.fixture(scope="module")
def unpacked(package, tmp_path_factory):
    """The package's /usr, somewhere else."""
    root = tmp_path_factory.mktemp("unpacked")
    run("dpkg-deb", "--extract", package, root)
    return root / "usr"


@pytest.fixture
def installed(package):
    if os.geteuid() != 0:
        pytest.skip("installing the package takes root")
    if subprocess.run(["dpkg", "--status", "troupe"], capture_output=True).returncode == 0 or shutil.which("troupe"):
        pytest.skip("this machine has a Troupe of its own")
    try:
        run("dpkg", "--install", package)
        yield
    finally:
        run("dpkg", "--purge", "troupe")


def files_below(folder, pattern="*"):
    return {path.relative_to(folder) for path in folder.rglob(pattern) if path.is_file()}


def test_the_installed_package_runs_the_demo(package, installed):
    assert run("troupe", "--version") == "troupe " + run("dpkg-deb", "--field", package, "Version")
    check_demo("troupe", "demo")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="there is no systemd")
def test_systemd_accepts_the_unit(installed):
    # An unknown key is only a warning.
    verdict = subprocess.run(["systemd-analyze", "verify", "--man=no", f"/usr/{UNIT}"], capture_output=True, text=True)
    assert (verdict.returncode, "troupe" in verdict.stderr) == (0, False), verdict.stderr


def test_the_package_depends_on_its_libraries_and_has_no_scripts(package, unpacked):
    depends = {entry.split()[0] for entry in re.split("[,|]", run("dpkg-deb", "--field", package, "Depends"))}
    libraries = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", unpacked / "bin/troupe"))
    owners = dict(line.split(": ")[::-1] for line in
                  run("dpkg", "--search", *(f"/*lib/*-linux-gnu/{library}" for library in libraries)).splitlines())
    assert {Path(path).name for path in owners} == set(libraries) != set()
    for path, owner in owners.items():
        names = run("dpkg-query", "--show", "--showformat=${Package} ${Provides}", owner)
        assert depends & set(re.split("[ ,]", names)), path
    run("dpkg-deb", "--control", package, "control")
    assert set(os.listdir("control")) == {"control", "md5sums"}


def test_the_package_has_the_protocol_the_manual_and_the_unit(unpacked):
    protocol = unpacked / "share/troupe/proto"
    assert files_below(protocol) == files_below(PROJECT / "messages/proto", "*.proto")
    run("protoc", f"--proto_path={protocol}", "--descriptor_set_out=descriptors", *files_below(protocol))
    assert files_below(unpacked / "share/doc/troupe/docs") == files_below(PROJECT / "docs")
    assert files_below(unpacked / "share/troupe/helm") == files_below(PROJECT / "deploy/helm")
    assert (unpacked / UNIT).is_file()


def test_the_package_has_the_kubectl_plugin_and_the_completions(unpacked):
    assert "kubectl troupe" in run(unpacked / "bin/kubectl-troupe", "--help")
    assert run(unpacked / "bin/kubectl_complete-troupe", "queu").startswith("queues")
    for script in ("bash-completion/completions/troupe", "fish/vendor_completions.d/troupe.fish",
                   "zsh/vendor-completions/_troupe"):
        assert "__complete" in (unpacked / "share" / script).read_text()


def test_cmake_installs_the_same_under_any_prefix(unpacked, tmp_path):
    prefix = tmp_path / "a prefix"
    # A component keeps its own list of files, which leaves that of the user's installation alone.
    run("cmake", "--install", PROJECT / "build", "--prefix", prefix, "--component", "Unspecified")
    assert files_below(prefix) == files_below(unpacked)
    check_demo(prefix / "bin/troupe", "demo")


def test_a_fresh_clone_runs_the_demo(tmp_path):
    """Builds the last commit, from what ccache kept of the checkout's own build."""
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", PROJECT.as_uri(), clone)
    try:
        run(clone / "dev", "run", "--for", "1ms", "--http", "127.0.0.1:0")
        check_demo(clone / "dev", "run")
    finally:
        shutil.rmtree(clone)
