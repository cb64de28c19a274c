"""`make kubernetes`: checks every overlay against a real API server, under the restricted pod-security profile."""

import json
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import yaml

from loadtest.shapes import Json
from tests.harness.pods import KUBERNETES, OVERLAYS, render
from tests.harness.processes import Process, free_port

PROGRAMS = ("etcd", "kube-apiserver", "kubectl", "kustomize")

Kubectl = Callable[..., subprocess.CompletedProcess[str]]


def start_api_server(stack: ExitStack, folder: Path) -> Kubectl:
    """Start etcd and a Kubernetes API server. Returns a function that runs kubectl against that server."""
    store, peer, port, token = (
        f"http://127.0.0.1:{free_port()}",
        f"http://127.0.0.1:{free_port()}",
        free_port(),
        secrets.token_hex(),
    )
    urls = [f"--listen-client-urls={store}", f"--advertise-client-urls={store}", f"--listen-peer-urls={peer}"]
    stack.enter_context(Process(["etcd", f"--data-dir={folder}/etcd", *urls]))
    subprocess.run(["openssl", "genrsa", "-out", folder / "key.pem"], check=True, capture_output=True)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    options = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "cert-dir": folder,
        "token-auth-file": folder / "tokens.csv",
        "authorization-mode": "RBAC",
        "service-account-key-file": folder / "key.pem",
        "service-account-signing-key-file": folder / "key.pem",
        "service-account-issuer": "https://127.0.0.1",
        "service-cluster-ip-range": "10.0.0.0/24",
        "disable-admission-plugins": "ServiceAccount",
    }
    server = stack.enter_context(Process(["kube-apiserver", *(f"--{name}={value}" for name, value in options.items())]))
    access = [
        f"--server=https://127.0.0.1:{port}",
        f"--token={token}",
        f"--certificate-authority={folder}/apiserver.crt",
    ]

    def kubectl(*arguments: str | Path, given: str | None = None) -> subprocess.CompletedProcess[str]:
        command = ["kubectl", "--kubeconfig=/dev/null", f"--cache-dir={folder}/cache", *access, *map(str, arguments)]
        return subprocess.run(command, input=given, capture_output=True, text=True)

    server.until(lambda: kubectl("get", "--raw=/readyz").returncode == 0)
    return kubectl


def containers(objects: list[Json]) -> list[str]:
    """Each container's command, arguments and environment, and each ConfigMap's data, in a form that compares."""
    maps = [each for each in objects if each["kind"] == "ConfigMap"]
    pods = [each["spec"]["template"]["spec"] for each in objects if each["kind"] in ("Deployment", "StatefulSet")]
    runs = [[each.get(part) for part in ("command", "args", "env")] for pod in pods for each in pod["containers"]]
    return sorted(json.dumps(each, sort_keys=True) for each in [*runs, *(each["data"] for each in maps)])


def unused_config_maps(objects: list[Json]) -> list[str]:
    """kustomize adds a hash to each name. A pod whose optional reference lacked it would start without the settings."""
    workloads = json.dumps([each for each in objects if each["kind"] in ("Deployment", "StatefulSet")])
    names = [each["metadata"]["name"] for each in objects if each["kind"] == "ConfigMap"]
    return [name for name in names if f'"{name}"' not in workloads]


def check(kubectl: Kubectl) -> None:
    def try_applying(text: str) -> subprocess.CompletedProcess[str]:
        return kubectl("apply", "--dry-run=server", "--warnings-as-errors", "-f", "-", given=text)

    assert kubectl("apply", "-f", KUBERNETES / "base/namespace.yaml").returncode == 0
    for overlay in OVERLAYS:
        built = subprocess.check_output(["kustomize", "build", KUBERNETES / overlay], text=True)
        if (run := try_applying(built)).returncode:
            sys.exit(f"{overlay}: {run.stderr}")
        objects = list(yaml.safe_load_all(built))
        assert containers(objects) == containers(list(render(KUBERNETES / overlay)))
        assert not unused_config_maps(objects)
        assert "PodSecurity" in try_applying(built.replace("runAsNonRoot: true", "runAsNonRoot: false")).stderr
        print(f"{overlay}: {len(run.stdout.splitlines())} objects accepted; the same with a root pod is refused")


if missing := [program for program in PROGRAMS if not shutil.which(program)]:
    sys.exit(
        f"Not on PATH: {', '.join(missing)}. conda-forge has kubernetes-server, kubernetes-client, etcd, kustomize."
    )
with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
    check(start_api_server(stack, Path(scratch)))
