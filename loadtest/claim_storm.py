"""Agents that never pause, racing for fewer missions and slots than there are of them."""

from locust import task

from loadtest.agent import Agent


class Racer(Agent):
    @task(1)
    def add_work(self) -> None:
        self.file()

    @task(3)
    def grab(self) -> None:
        if claim := self.claim():
            self.release(claim, "done")
