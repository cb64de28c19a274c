"""One attempt to hand a delivery to its receiver."""

import asyncio
import base64
import hmac
import time
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext

import httpx2

from hub.pokes.addresses import RefusedAddress, resolve
from hub.pokes.models import Subscription
from hub.pokes.outbox import Outcome
from hub.pokes.payloads import Delivery

LOOKUP_KEPT_S = 5
# A short reply is read so that the connection can be used again.
REPLY_BYTES = 64 * 1024
LONGEST_RETRY_AFTER_S = 10**8


@cache
def _trust() -> SSLContext:
    return httpx2.create_ssl_context()


def retry_after(header: str) -> float | None:
    """Seconds from now, given as a number or a date."""
    with suppress(ValueError):
        if header.strip().replace(".", "", 1).isdigit():
            return min(float(header), LONGEST_RETRY_AFTER_S)
        moment = parsedate_to_datetime(header)
        return min(max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()), LONGEST_RETRY_AFTER_S)
    return None


def signature(secret: str, delivery: Delivery, timestamp: int) -> str:
    """The `webhook-signature` header, as Standard Webhooks defines it."""
    # A secret may lack its padding, and the decoder ignores any that is too much.
    key = base64.b64decode(secret.removeprefix("whsec_") + "==")
    digest = hmac.digest(key, f"{delivery.id}.{timestamp}.{delivery.body}".encode(), "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


class Receiver:
    def __init__(self, subscription: Subscription, timeout_s: float) -> None:
        self._subscription = subscription
        self._timeout_s = timeout_s
        # No proxy is used, since a proxy would choose the address itself and bypass our check of it.
        self._client = httpx2.AsyncClient(timeout=None, follow_redirects=False, trust_env=False, verify=_trust())
        self._looking_up = asyncio.Lock()
        self._addresses: list[str] = []
        self._looked_up_at = -float("inf")

    async def close(self) -> None:
        await self._client.aclose()

    async def send(self, delivery: Delivery) -> Outcome:
        try:
            async with asyncio.timeout(self._timeout_s) as deadline:
                response = await self._post(delivery)
        except TimeoutError:
            return Outcome(f"no answer in {self._timeout_s:g} s")
        except (RefusedAddress, OSError, httpx2.ConnectError) as error:
            return Outcome(f"cannot connect: {error}")
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            # Give only the error's type, since its message may quote the address or a header.
            return Outcome(f"the exchange failed: {type(error).__name__}")

        try:
            with suppress(TimeoutError, httpx2.HTTPError):
                async with asyncio.timeout_at(deadline.when()):
                    async for _ in response.aiter_raw():
                        if response.num_bytes_downloaded > REPLY_BYTES:
                            break
        finally:
            await response.aclose()
        if response.is_success:
            return Outcome()
        wait = retry_after(response.headers.get("retry-after", ""))
        return Outcome(f"answered {response.status_code}", response.status_code == 410, wait)

    async def _post(self, delivery: Delivery) -> httpx2.Response:
        url, now = httpx2.URL(self._subscription.url), int(time.time())
        host = url.raw_host.decode()
        headers = {"host": url.netloc.decode(), "content-type": "application/json", "user-agent": "bureau-poker"}
        headers |= self._subscription.headers
        headers |= {"webhook-id": delivery.id, "webhook-timestamp": str(now)}
        if self._subscription.secret:
            headers["webhook-signature"] = signature(self._subscription.secret, delivery, now)

        async def post_to(address: str) -> httpx2.Response:
            request = httpx2.Request(
                "POST",
                url.copy_with(host=address),
                headers=headers,
                content=delivery.body,
                extensions={"sni_hostname": host},
            )
            return await self._client.send(request, stream=True)

        *others, last = await self._resolve(host)
        for address in others:
            with suppress(httpx2.ConnectError):
                return await post_to(address)
        return await post_to(last)

    async def _resolve(self, host: str) -> list[str]:
        # One lookup at a time, since a slow one holds a thread that other receivers need.
        async with self._looking_up:
            if time.monotonic() > self._looked_up_at + LOOKUP_KEPT_S:
                self._addresses, self._looked_up_at = await resolve(host), time.monotonic()
            return self._addresses
