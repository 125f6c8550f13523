"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import free_port


class Postgres:
    def __init__(self, pg_ctl, folder):
        self.pg_ctl, self.folder, self.port = pg_ctl, folder, free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self.control("init", "-o", "--auth=trust --username=tocsin --encoding=UTF8 --no-sync")

    def control(self, *arguments):
        command = [self.pg_ctl, "--silent", "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F"
        self.control("start", "-l", f"{self.folder}/log", "-o", options)

    def crash(self):
        self.control("stop", "-m", "immediate")

    def new_database(self):
        server, name = f"postgresql+psycopg://tocsin@127.0.0.1:{self.port}", f"test_{uuid.uuid4().hex}"
        engine = sa.create_engine(f"{server}/postgres", isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@contextmanager
def running_postgres():
    found = [shutil.which("pg_ctl"), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
    pg_ctl = next(filter(None, found), None)
    if pg_ctl is None:
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(pg_ctl, folder)
        server.start()
        yield server
        server.crash()
