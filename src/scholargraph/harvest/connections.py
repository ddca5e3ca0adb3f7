"""Making an HTTP client from an environment that may name a proxy or certificates."""

from typing import Any

import httpx

from scholargraph.errors import UsageError


def http_client(**options: Any) -> httpx.Client:
    """Make an httpx client, or raise UsageError if the proxy or the certificates cannot be used.

    The error leaves the proxy's address out, since that may hold a password.
    """
    try:
        return httpx.Client(**options)
    except (ValueError, ImportError, httpx.InvalidURL):
        raise UsageError(
            "The proxy in $ALL_PROXY, $HTTPS_PROXY or $HTTP_PROXY cannot be used. Give an http://, "
            "https:// or socks5:// address, or unset it."
        ) from None
    except OSError as error:
        raise UsageError(
            f"The certificates in $SSL_CERT_FILE or $SSL_CERT_DIR cannot be read ({error}). Correct it, "
            "or unset it."
        ) from error
