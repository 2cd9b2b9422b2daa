import json
import os
import re
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from .errors import ReweaveError

DEFAULT_URL = "http://127.0.0.1:4000"
TIMEOUT_S = 60
LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class NoRedirects(HTTPRedirectHandler):
    """urllib would send the token on to wherever a redirect points."""

    def redirect_request(self, *args: object) -> None:
        return None


class Connection:
    """GraphQL requests to one server, with one token. Threads may share it."""

    def __init__(self, url: str | None, token: str | None) -> None:
        url = (url or os.environ.get("REWEAVE_URL") or DEFAULT_URL).strip()
        token = (token or os.environ.get("REWEAVE_TOKEN") or "").strip()
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or parts.query:
            raise ReweaveError("BAD_USER_INPUT", f"Write the server's address in the form {DEFAULT_URL}.")
        if not (token and token.isascii() and token.isprintable()):
            raise ReweaveError("UNAUTHENTICATED", "Set REWEAVE_TOKEN to what `reweave token create` prints.")
        self.url = url.rstrip("/").removesuffix("/graphql") + "/graphql"
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        # urllib would send even a request for this machine, with its token, to the environment's proxy.
        self._opener = build_opener(NoRedirects, ProxyHandler({} if LOOPBACK.fullmatch(parts.hostname) else None))

    def request(self, query: str, variables: Mapping[str, object]) -> dict[str, Any]:
        try:
            body = json.dumps({"query": query, "variables": variables}, allow_nan=False).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise ReweaveError("BAD_USER_INPUT", f"A value cannot be written as JSON: {error}.") from None
        status, text = self._post(body)
        try:
            reply = json.loads(text)
            if not reply.get("errors"):
                return dict(reply["data"])
            code, message = reply["errors"][0]["extensions"]["code"], reply["errors"][0]["message"]
        except (ValueError, LookupError, TypeError, AttributeError):
            code = "UNAVAILABLE" if status >= 500 or status == 408 else "BAD_USER_INPUT"
            message = f"{self.url} answered with HTTP {status}, and not as Reweave does. Check the address."
        raise ReweaveError("UNAVAILABLE" if status == 429 else code, message)

    def _post(self, body: bytes) -> tuple[int, bytes]:
        try:
            try:
                response = self._opener.open(Request(self.url, body, self._headers), timeout=TIMEOUT_S)
            except HTTPError as refusal:
                response = refusal
            with response:
                return response.status, response.read()
        except (OSError, HTTPException) as error:
            raise ReweaveError("UNAVAILABLE", f"{self.url} cannot be reached: {error}") from error
