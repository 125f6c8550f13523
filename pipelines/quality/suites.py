"""Great Expectations: the suites in expectations/."""

import json
from pathlib import Path

import great_expectations as gx
import pandas as pd
from great_expectations.core import RunIdentifier
from great_expectations.data_context.types.base import ProgressBarsConfig

from models.errors import TocsinError
from pipelines.quality.data_docs import add_report

SUITES = Path(__file__).parents[2] / "expectations"


def broken_expectations(rows: pd.DataFrame, suite_name: str, title: str, data_docs: Path) -> pd.Series:
    """Return, for each row, the description of the first expectation that it breaks, or ""."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    written = json.loads((SUITES / f"{suite_name}.json").read_text(encoding="utf-8"))
    asset = context.data_sources.add_pandas("tocsin").add_dataframe_asset(suite_name)
    validation = gx.ValidationDefinition(
        name=suite_name,
        data=asset.add_batch_definition_whole_dataframe("load"),
        suite=context.suites.add(gx.ExpectationSuite(**written)),
    )
    outcome = context.validation_definitions.add(validation).run(
        batch_parameters={"dataframe": rows}, result_format="COMPLETE", run_id=RunIdentifier(run_name=title)
    )
    add_report(context, data_docs)

    reasons = pd.Series("", index=rows.index, dtype="str")
    for result in reversed(outcome.results):
        if result.success:
            continue
        description = result.expectation_config.description or result.expectation_config.type
        if not result.result.get("unexpected_index_list"):
            raise TocsinError(f"the table as a whole fails the check: {description}")
        reasons.loc[result.result["unexpected_index_list"]] = description
    return reasons
