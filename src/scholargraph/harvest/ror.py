"""ROR's API, and its data dump on Zenodo."""

import io
import json
import zipfile
from pathlib import Path

from scholargraph.harvest.client import Client, secret
from scholargraph.harvest.pacing import Pacer
from scholargraph.model import keys


class Ror(Client):
    """The client for ROR's API, which is asked only for an organisation's sub-units."""

    name, title = "ror", "ROR"

    def __init__(self) -> None:
        client_id = secret("ROR_CLIENT_ID")
        credentials = {"client-id": client_id} if client_id else {}
        super().__init__("SCHOLARGRAPH_ROR_URL", "https://api.ror.org", Pacer({"any": 6}, 1), credentials)
        if not client_id:
            self.limit_advice = (
                "Without a client id ROR allows 50 requests in five minutes. Get a free one from ror.org, "
                "and set $ROR_CLIENT_ID"
            )

    def with_sub_units(self, top: list[str]) -> list[str]:
        """List these ROR keys and those of all their descendants, sorted."""
        found = list(top)
        # A mirror's address may already hold part of the route.
        route = "" if self.base.path.endswith("organizations/") else "organizations/"
        if route and "/v2" not in self.base.path:
            route = "v2/" + route
        for key in found:  # the list grows as children are found
            children = self.get(route + keys.value(key), {}, "any", _children)
            found += [child for child in children if child not in found]
        return sorted(found)


def _children(body: bytes) -> list[str]:
    """Parse a ROR record into the sorted keys of its children."""
    try:
        related = json.loads(body)["relationships"]
        return sorted(
            {key for one in related if one["type"].lower() == "child" and (key := keys.ror(one["id"]))}
        )
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("not a ROR record") from error


class RorDump(Client):
    """The client that downloads ROR's whole registry from Zenodo."""

    name, title = "ror", "Zenodo"

    def __init__(self) -> None:
        # The record of the DOI 10.5281/zenodo.6347574, which leads to the newest release.
        super().__init__(
            "SCHOLARGRAPH_ROR_DUMP_URL", "https://zenodo.org/api/records/6347574", Pacer({"any": 1}, 1), {}
        )

    def download(self, folder: Path) -> Path:
        """Save the dump in this folder, and return its path.

        The configured address may be a Zenodo record's, or the zip's own.
        """
        found = self.get(str(self.base).rstrip("/"), {}, "any", _zip_or_link)
        path = folder / "ror-data.zip"
        path.write_bytes(found if isinstance(found, bytes) else self.get(found, {}, "any", _zip))
        return path


def _zip(body: bytes) -> bytes:
    if not zipfile.is_zipfile(io.BytesIO(body)):
        raise ValueError("not a whole zip")
    return body


def _zip_or_link(body: bytes) -> bytes | str:
    """Return the body itself if it is a zip, or else the address of the last zip in a Zenodo record."""
    if body.startswith(b"PK"):
        return _zip(body)
    try:
        links = [file["links"]["self"] for file in json.loads(body)["files"] if file["key"].endswith(".zip")]
        return str(links[-1])
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("not a Zenodo record") from error
