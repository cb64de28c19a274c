"""What the chaos run does to the Sentinel overlay. One fault at a time: each returns once it has been mended."""

import signal
import time

from tests.harness.pods import is_ready
from tests.harness.waiting import until

PATIENCE_S = 90
# How long a fault lasts when nothing else ends it.
LASTS_S = 1.5


def _kill(name):
    def fault(pods, chance):
        process = chance.choice(pods.containers[name])
        process.kill()
        process.start()
        until(lambda: all(map(is_ready, pods.containers["hub"])), patience=PATIENCE_S)

    return fault


def _pause(name):
    def fault(pods, chance):
        process = chance.choice(pods.containers[name])
        process.signal(signal.SIGSTOP)
        time.sleep(LASTS_S)
        process.signal(signal.SIGCONT)

    return fault


def _depose(pods, strike, mend):
    primary = pods.primary()
    strike(primary)
    until(lambda: pods.primary() not in (primary, None), "a failover", PATIENCE_S)
    mend(primary)
    until(pods.is_whole, "the old primary to rejoin", PATIENCE_S)


def kill_the_primary(pods, chance):
    _depose(pods, lambda primary: primary.kill(), lambda primary: primary.start())


def pause_the_primary(pods, chance):
    _depose(pods, lambda primary: primary.signal(signal.SIGSTOP), lambda primary: primary.signal(signal.SIGCONT))


def force_a_failover(pods, chance):
    """The old primary takes writes all along, and for a moment one replica still follows it."""

    def strike(primary):
        until(lambda: pods.ask(pods.containers["sentinel"][1], "SENTINEL", "failover", "bureau"), patience=PATIENCE_S)

    _depose(pods, strike, lambda primary: None)


def kill_a_standby(pods, chance):
    standby = chance.choice([server for server in pods.containers["redis"] if server is not pods.primary()])
    standby.kill()
    time.sleep(LASTS_S)
    standby.start()
    until(pods.is_whole, "the standby to rejoin", PATIENCE_S)


def cut_off_the_primary(pods, chance):
    """Its replicas stop hearing from it while it still takes writes, and then it dies."""

    def strike(primary):
        replicas = [server for server in pods.containers["redis"] if server is not primary]
        for replica in replicas:
            replica.signal(signal.SIGSTOP)
        pods.ask(primary, "CONFIG", "SET", "min-replicas-to-write", 0)
        pods.ask(primary, "CLIENT", "KILL", "TYPE", "replica")
        time.sleep(LASTS_S / 3)
        primary.kill()
        for replica in replicas:
            replica.signal(signal.SIGCONT)

    _depose(pods, strike, lambda primary: primary.start())


def fill_redis(pods, chance):
    limit = pods.ask(primary := pods.primary(), "INFO")["maxmemory"]
    pods.ask(primary, "CONFIG", "SET", "maxmemory", 1)
    time.sleep(LASTS_S)
    pods.ask(primary, "CONFIG", "SET", "maxmemory", limit)


def restart_in_turn(pods):
    """As a cluster does it: SIGTERM, and the balancer follows each replica's readiness."""
    replicas = pods.containers["hub"]
    for replica in replicas:
        replica.signal(signal.SIGTERM)
        until(lambda: not is_ready(replica))  # noqa: B023
        pods.balancer.send_to([other for other in replicas if other is not replica])
        replica.wait()
        replica.start()
        until(lambda: is_ready(replica))  # noqa: B023
        pods.balancer.send_to(replicas)


FAULTS = {
    "kill a replica": _kill("hub"),
    "kill the sweeper": _kill("sweeper"),
    "kill a poker": _kill("poker"),
    "cut off the primary": cut_off_the_primary,
    "fill Redis": fill_redis,
    "pause a replica": _pause("hub"),
    "pause the sweeper": _pause("sweeper"),
    "pause a poker": _pause("poker"),
    "kill the primary": kill_the_primary,
    "pause the primary": pause_the_primary,
    "force a failover": force_a_failover,
    "kill a standby": kill_a_standby,
}
