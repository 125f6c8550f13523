"""What the benchmarks of one run share: the data folder, a scratch folder and what was asked for."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.commands import Cost, tocsin

Figures = dict[str, float | Cost]


class NotRun(Exception):
    """Says why a row has no figure."""


@dataclass(frozen=True)
class Bench:
    data: Path | None
    scratch: Path
    only: frozenset[str] = frozenset()

    def file(self, name: str) -> Path:
        if self.data is None:
            raise NotRun("TOCSIN_DATA is not set")
        if not (self.data / name).exists():
            raise NotRun(f"TOCSIN_DATA has no `{name}`")
        return self.data / name

    def require_named(self, name: str) -> None:
        if name not in self.only:
            raise NotRun(f"it is slow, so it needs `make bench ONLY={name}`")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def output(self, suffix: str, *arguments: str | Path, home: Path | None = None) -> tuple[Path, Cost]:
        """Run a command that takes --out, and return what it wrote."""
        folder = self.folder()
        out = folder / f"out{suffix}"
        return out, tocsin(home or folder, *arguments, "--out", out)
