from alembic import context
from sqlalchemy import func, select

from reference_app import db
from reference_app.tables import metadata

MIGRATION_LOCK = 0x7265_6361_6C6C

if context.is_offline_mode():
    context.configure(dialect_name="postgresql", literal_binds=True)
    with context.begin_transaction():
        context.run_migrations()
else:
    with db.transaction() as connection:
        # Replicas that start together take turns, and the later ones find nothing to do.
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        context.configure(connection, target_metadata=metadata, compare_server_default=True)
        context.run_migrations()
