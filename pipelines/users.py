"""The people who may log in, and what each may do."""

import json
import re
import secrets
from pathlib import Path

from filelock import FileLock

from models.errors import TocsinError
from pipelines.home import Home

OWNER = "admin"
"""The login that every home has, with which Tocsin itself talks to Airflow."""
ROLES = ("viewer", "reviewer", "admin")
NAME = re.compile(r"[a-z0-9][a-z0-9._@-]{0,63}")


def passwords_file(home: Home) -> Path:
    return home.path / "airflow" / "passwords.json"


def roles(home: Home) -> dict[str, str]:
    return {OWNER: "admin"} | read_names(home.path / "users.json")


def set_login(home: Home, name: str, role: str | None) -> str:
    """Give the login a role and a new password, which is returned. With no role, remove it."""
    if role is not None and role not in ROLES:
        raise TocsinError(f"There is no role '{role}'. Choose from: {', '.join(ROLES)}.")
    if name == OWNER or not NAME.fullmatch(name):
        raise TocsinError(f"A name is up to 64 small letters, digits and . _ @ -, and is not '{OWNER}'.")
    if role is None and name not in roles(home):
        raise TocsinError(f"There is no login '{name}'.")
    password = secrets.token_hex(12)
    write_name(passwords_file(home), name, role and password)
    write_name(home.path / "users.json", name, role)
    return password


def read_names(path: Path) -> dict[str, str]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def write_name(path: Path, name: str, value: str | None) -> None:
    path.parent.mkdir(exist_ok=True)
    with FileLock(f"{path}.lock"):
        names = {key: own for key, own in (read_names(path) | {name: value}).items() if own}
        partial = path.with_suffix(".partial")
        partial.touch(mode=0o600)
        partial.write_text(json.dumps(names, indent=2))
        partial.replace(path)
