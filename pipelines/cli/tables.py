"""Tables printed for people."""

from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pipelines.home import Home
from pipelines.warehouse.exports import read_current

TITLES = {"loads": "Latest loads", "runs": "Latest runs"}


def as_records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def print_records(title: str, records: list[dict[str, Any]]) -> None:
    if not records:
        print(f"\n{title}: none")
        return
    print(f"\n{title}")
    columns = [Column(name.replace("_", " "), overflow="fold") for name in records[0]]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
    for record in records:
        table.add_row(*(Text("" if value is None else str(value)) for value in record.values()))
    console = Console()
    if not console.is_terminal:
        console.width = 140
    console.print(table)


def print_status(status: dict[str, Any], parts: list[str]) -> None:
    for part in parts:
        title = TITLES.get(part, part.capitalize())
        print_records(f"{title} (simulated)" if status["simulated"] else title, status[part])


def print_forecast(home: Home) -> None:
    forecasts = read_current(home.warehouse, "forecasts").query("output_type == 'quantile'")
    levels = forecasts.pivot(index="target_end_date", columns="output_type_id", values="value").round(1)
    records = [
        {
            "week ending": f"{week:%Y-%m-%d}",
            "median": row["0.5"],
            "95% interval": f"{row['0.025']} to {row['0.975']}",
        }
        for week, row in levels.iterrows()
    ]
    print_records(home.label(f"Forecast of {forecasts['target'].iloc[0]}"), records)


def print_events(home: Home) -> None:
    events = read_current(home.warehouse, "events").query("status != 'earlier'")
    columns = ["status", "disease", "host", "country", "place", "cases", "deaths", "articles", "evidence"]
    print_records(
        home.label("This week's events"), as_records(events.sort_values(["status", "disease"])[columns])
    )
