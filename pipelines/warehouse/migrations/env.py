from alembic import context

from pipelines.warehouse.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], **VERSION_TABLE)  # type: ignore[arg-type]
context.run_migrations()
