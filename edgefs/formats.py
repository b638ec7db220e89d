"""What the checkpoint, model and classifier formats share."""

from pathlib import Path
from typing import Any

from edgefs.errors import EdgefsError
from edgefs.tokenizer import TokenizerSettings


def check_version(source: Path | str, kind: str, version: int, newest: int) -> None:
    if version > newest:
        raise EdgefsError(f"{source}: this {kind} has format {version}, newer than {newest}; upgrade edgefs")


def tokenizer_settings(fields: dict[str, Any]) -> TokenizerSettings:
    """The settings from their JSON, which has lists for tuples."""
    around: dict[str, Any] = {name: tuple(fields[name]) for name in ("prefix_ids", "suffix_ids")}
    return TokenizerSettings(**fields | around)
