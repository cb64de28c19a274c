"""A hub with a history database."""

import itertools
import shutil
import sqlite3
from contextlib import closing
from functools import cached_property

from hub.history.copier import Copier
from tests.harness.site import Site
from tests.harness.waiting import until


class SqliteFiles:
    """Makes and reads databases as `Postgres` does."""

    def __init__(self, folder):
        self._names = (f"sqlite:///{folder}/history-{number}.db" for number in itertools.count(1))

    def _open(self, url):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None))

    def new_database(self):
        return next(self._names)

    def clone(self, url):
        with self._open(url) as source, self._open(copy := self.new_database()) as target:
            source.backup(target)
        return copy

    def sql(self, text, url):
        with self._open(url) as connection:
            return "\n".join("|".join(map(str, row)) for row in connection.execute(text))


class HistorySite(Site):
    def __init__(self, folder, url, *redis_options):
        super().__init__(folder, *redis_options, BUREAU_DATABASE_URL=url)

    @property
    def url(self):
        return self.settings["BUREAU_DATABASE_URL"]

    @cached_property
    def hub(self):
        return self.replica()

    @cached_property
    def chief(self):
        return self.boss(self.hub)

    @cached_property
    def agents(self):
        return self.client(self.hub)

    def use(self, url):
        """Name another database from now on."""
        self.settings["BUREAU_DATABASE_URL"] = url
        self.hub.environment["BUREAU_DATABASE_URL"] = url
        self.hub.stop()
        self.hub.start()
        self.hub.ready()

    def copy(self, *, archives=False):
        """Do what a sweeper would, until nothing is left."""

        async def passes(services):
            copier = services.get(Copier)
            while await copier.single_pass(archives=False):
                pass
            await copier.catch_up()
            while await copier.single_pass(archives=archives):
                pass

        self.with_services(passes, archive_after_days=0)

    def archive(self):
        self.copy(archives=True)

    def in_redis(self):
        numbers = sorted(int(key.rpartition(":")[2]) for key in self.redis.client.keys("{bureau}:mission:*"))
        return [f"t-{number}" for number in numbers]

    def back_up_redis(self):
        """Returns a function that puts Redis back as it is now, as a restore from its files would."""
        self.redis.stop()
        shutil.copytree(self.folder / "redis", backup := self.folder / "redis-backup")
        self.redis.start()
        self._reconnect()

        def restore():
            self.redis.stop()
            shutil.rmtree(self.folder / "redis")
            shutil.copytree(backup, self.folder / "redis")
            self.redis.start()
            self._reconnect()

        return restore

    def _reconnect(self):
        self.redis.ready()
        until(lambda: self.chief.call("GET", "/ready").status_code == 200)
