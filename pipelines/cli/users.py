"""`tocsin user`: logins for the Airflow UI and Tocsin's pages in it."""

from typing import Annotated

import typer

from pipelines.cli.homes import HomeOption

app = typer.Typer(help="Add, list and remove logins.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def add(
    name: str,
    role: Annotated[str, typer.Option(help="viewer, reviewer or admin.")] = "viewer",
    home: HomeOption = None,
) -> None:
    """Make a login and print its password. For one that exists, set its role and a new password."""
    from pipelines.home import Home
    from pipelines.launch.servers import is_up
    from pipelines.users import set_login

    opened = Home(home)
    print(f"{name}, {role}, password {set_login(opened, name, role.lower())}")
    if is_up(opened):
        print("Restart `tocsin up` for Airflow to know of a new login or role.")


@app.command()
def remove(name: str, home: HomeOption = None) -> None:
    """End a login. Its answers are kept."""
    from pipelines.home import Home
    from pipelines.users import set_login

    set_login(Home(home), name, None)
    print(f"Removed {name}.")


@app.command("list")
def list_users(home: HomeOption = None) -> None:
    """Print each login with its role."""
    from pipelines.home import Home
    from pipelines.users import roles

    for name, role in roles(Home(home)).items():
        print(name, role)
