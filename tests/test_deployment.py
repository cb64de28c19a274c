"""The manifests' own commands and settings, run as local processes."""

import json
import re
import shutil
from contextlib import ExitStack

import httpx2
import yaml

from tests.harness.client import Client
from tests.harness.pods import PASSWORD, Pods
from tests.harness.processes import ROOT, ComposedRedis, Redis, free_port
from tests.harness.site import AGENTS_TOKEN, BOSS_TOKEN
from tests.harness.stock import run_dummy_agent
from tests.harness.tls import self_signed
from tests.harness.waiting import until

QUICK = {"BUREAU_DRAIN_S": 0, "DOWN_AFTER_MS": 1000, "BUREAU_ROOM_GATHER_S": 0}


def passes(pods):
    run_dummy_agent(pods.start().balancer.url)
    assert pods.command("doctor").stdout == "No problems found.\n"


def test_one_redis_with_metrics_for_every_alert_and_logs_without_secrets(tmp_path):
    with Pods("single", tmp_path, **QUICK, BUREAU_LOG_REQUESTS=1) as pods:
        passes(pods)
        with Client(pods.balancer.url, BOSS_TOKEN) as boss:
            boss.ok("POST", "/api/pokes", {"url": f"{boss.url}/health", "events": "task.created"})
            assert (
                boss.http.post("/api/tasks?title=x", headers={"x-request-id": "mine"}).headers["x-request-id"] == "mine"
            )

        def scrape():
            processes = [process for name in ("hub", "sweeper", "poker") for process in pods.containers[name]]
            ports = (process.environment["BUREAU_METRICS_PORT"] for process in processes)
            return "".join(httpx2.get(f"http://127.0.0.1:{port}", trust_env=False).text for port in ports)

        wanted = set(re.findall(r"bureau_\w+", (ROOT / "deploy/alerts.yaml").read_text()))
        until(lambda: wanted <= set(re.findall(r"^bureau_\w+", scrape(), re.MULTILINE)))
        metrics, logs = scrape(), pods.output

    for expected in ('route="/r/{token}",status="410"}', 'bureau_missions{status="queued"} 1', "expiries_total 6"):
        assert expected in metrics
    (line,) = (line for line in map(json.loads, logs.splitlines()) if line.get("request_id") == "mine")
    assert (line["process"], line["route"], line["status"]) == ("hub", "/api/tasks", 200)
    assert not re.search(rf"[0-9a-f]{{32}}|{AGENTS_TOKEN}|{BOSS_TOKEN}|pass/word", metrics + logs)


def test_sentinel_and_a_primary_that_comes_back_without_its_disk(tmp_path):
    with Pods("sentinel", tmp_path, **QUICK) as pods:
        passes(pods)
        with Client(pods.balancer.url, AGENTS_TOKEN) as agents:
            id, lost = agents.create("acknowledged")["id"], pods.primary()
            lost.kill()
            shutil.rmtree(f"{lost.environment['DATA']}/appendonlydir")
            lost.start()
            until(lambda: agents.call("PATCH", f"/api/tasks/{id}", {"note": "x"}).status_code == 200)
            until(pods.is_whole)
            assert (agents.task(id)["title"], pods.primary() is lost) == ("acknowledged", False)


def test_a_managed_redis_with_tls_a_password_and_no_config_command(tmp_path):
    certificate, key = self_signed(tmp_path, "IP:127.0.0.1")
    with ExitStack() as stack:
        pods = Pods("managed", tmp_path, **QUICK, SSL_CERT_FILE=certificate)
        tls = ["--tls-port", pods.ports["redis.example.com:6380"], "--tls-auth-clients", "no"]
        tls += ["--tls-cert-file", certificate, "--tls-key-file", key]
        stack.enter_context(
            Redis(tmp_path / "redis", *tls, "--requirepass", PASSWORD, "--rename-command", "CONFIG", "")
        )
        passes(stack.enter_context(pods))


def test_the_compose_file_starts_the_same_processes(own_site):
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    default = json.loads(re.search(r"CMD (.*)", (ROOT / "deploy/Dockerfile").read_text())[1])
    started = {name: service.get("command", default)[-1] for name, service in services.items() if "build" in service}
    assert started == {"hub-1": "hub", "hub-2": "hub", "sweeper": "sweeper", "poker": "poker"}
    assert re.findall(r"server (hub-\d)", (ROOT / "deploy/nginx.conf").read_text()) == ["hub-1", "hub-2"]

    unset = {name: "" for name, value in services["poker"]["environment"].items() if value.endswith(":-}")}
    with ComposedRedis(own_site.folder / "composed").ready() as composed:
        assert own_site.client(own_site.replica(**unset, BUREAU_REDIS_URL=composed.url)).create()["id"] == "t-1"
        assert composed.client.config_get("appendfsync") == {"appendfsync": "always"}


def test_a_busy_metrics_port_stops_the_start(own_site):
    own_site.sweeper(BUREAU_METRICS_PORT=(port := free_port()))
    second = own_site.start("poker", BUREAU_METRICS_PORT=port)
    assert (second.wait(), second.output.startswith("poker: BUREAU_METRICS_PORT")) == (1, True)
