"""Markdown tables, ready for the docs."""


def print_table(headers: list[str], rows: list[list[str]]) -> None:
    for cells in [headers, ["---"] * len(headers), *rows]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
