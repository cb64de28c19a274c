"""Heartbeats without a pause, with changing fleets, and a trickle of missions to show what that does to them."""

import random

from locust import task

from loadtest.agent import Agent


class Beater(Agent):
    @task(100)
    def flood(self) -> None:
        self.beat(note="still here", sub_agents=[f"variant {number}" for number in range(random.randrange(6))])

    @task(1)
    def work(self) -> None:
        self.file()
        if claim := self.claim():
            self.release(claim, "done")
