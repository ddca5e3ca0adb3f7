"""Whether a generation is what its archive would give under today's rules."""

from scholargraph.archive.records import Archive
from scholargraph.store.folder import StoreFolder
from scholargraph.store.manifest import Manifest
from scholargraph.transform.rules import change_of_rules
from scholargraph.transform.settings import Settings, is_linking


def why_outdated(folder: StoreFolder, manifest: Manifest, archive: Archive) -> str | None:
    """Say why a generation must be rebuilt, or return None if an update can bring it up to date."""
    if not stems_from(manifest, archive):
        return f"The archive in {folder.path} is not the one that its graph was made from"
    if change := change_of_rules(manifest.rules, Settings.of(archive), is_linking=is_linking(archive)):
        return f"The graph in {folder.path} is out of date: {change}"
    return None


def stems_from(manifest: Manifest, archive: Archive) -> bool:
    """Whether a generation was made from this archive, as it is or as it once was."""
    is_ours = manifest.archive == archive.setting("id") and manifest.revision <= archive.revision
    return is_ours and manifest.revision_id in ("", archive.revision_id(manifest.revision))
