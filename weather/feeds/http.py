"""A bounded GET, and the one error that every feed raises."""

import time
from collections.abc import Sequence

import requests

CONNECT_SECONDS = 10
READ_SECONDS = 60
WHOLE_SECONDS = 300
MOST_BYTES = 50_000_000
LONGEST_RETRY_SECONDS = 3600


class FeedError(Exception):
    """The service gave no usable answer. Nothing of it is stored."""

    def __init__(self, cause: str, retry_after: int = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


def fetch_text(url: str, query: Sequence[tuple[str, str]]) -> str:
    try:
        with requests.get(
            url,
            params=query,
            headers={"User-Agent": "siltwatch"},
            timeout=(CONNECT_SECONDS, READ_SECONDS),
            stream=True,
        ) as response:
            if response.status_code != 200:
                raise FeedError(f"{url} answered {response.status_code}", _retry_after(response))
            return _body(response).decode(errors="replace")
    except requests.RequestException as error:
        raise FeedError(f"{url} gave no whole answer ({type(error).__name__})") from error


def _body(response: requests.Response) -> bytes:
    give_up = time.monotonic() + WHOLE_SECONDS
    body = bytearray()
    for chunk in response.iter_content(65_536):
        body += chunk
        if len(body) > MOST_BYTES:
            raise FeedError(f"the answer is larger than {MOST_BYTES // 1_000_000} MB")
        if time.monotonic() > give_up:
            raise FeedError(f"the answer took more than {WHOLE_SECONDS} seconds")
    return bytes(body)


def _retry_after(response: requests.Response) -> int:
    seconds = response.headers.get("Retry-After", "")
    return min(int(seconds), LONGEST_RETRY_SECONDS) if seconds.isdecimal() else 0
