"""`tocsin extract`: events from files alone."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption
from pipelines.cli.output import require_folder

if TYPE_CHECKING:
    from pipelines.sources.documents import Entry

log = logging.getLogger(__name__)


def extract(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines, HTML, PDF, text or saved feeds.")],
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: standard output.")] = None,
    home: HomeOption = None,
) -> None:
    """Find the outbreak events and counts in documents, and print a line of JSON for each."""
    from pipelines.home import Home

    opened = Home(home)
    check_destination(out, files)
    faults: list[str] = []
    entries = readable(files, faults)
    first = next(entries, None)  # Before the model, which is slow to load and may have to be trained.
    if first is None and faults:
        raise TocsinError("No document could be read.")

    from pipelines.products.events.extraction import extract_each
    from pipelines.products.events.training import champion_version, load_extractor

    extractor = load_extractor(opened, champion_version(opened))
    for note in extractor.notes:
        log.warning("%s", note)
    written, read = tee(chain([first] if first else [], entries))
    results = extract_each(extractor, (entry.document for entry in read))
    with out.open("w", encoding="utf-8") if out else nullcontext(sys.stdout) as stream:
        for entry, found in zip(written, results, strict=True):
            if found is None:
                faults.append(entry.document.id)
                continue
            given = {} if entry.given_id is None else {"id": entry.given_id}
            print(json.dumps(found.model_dump(mode="json") | given), file=stream, flush=True)
    if faults:
        raise TocsinError(f"{len(faults):,} of the files or lines were left out. The rest were extracted.")


def check_destination(out: Path | None, files: list[Path]) -> None:
    if out is None:
        return
    require_folder(out)
    if out.suffix.lower() in (".csv", ".parquet", ".xlsx"):
        raise TocsinError(f"{out}: extractions are nested, so they are written as JSON Lines only.")
    if out.resolve() in {path.resolve() for path in files}:
        raise TocsinError(f"{out} is one of the files to read. Name another for --out.")


def readable(files: list[Path], faults: list[str]) -> Iterator[Entry]:
    """Yield the good documents, a file at a time. Whatever is bad is logged, and added to `faults`."""
    from pipelines.sources.disk import read_file
    from pipelines.sources.documents import read_documents

    for path in files:
        try:
            entries = read_documents(read_file(path))
        except TocsinError as error:
            faults.append(str(error))
            log.error("%s", error)
            continue
        for entry in entries:
            if entry.problem:
                faults.append(f"{path}, line {entry.line}: {entry.problem}.")
                log.error("%s", faults[-1])
            else:
                yield entry
