from tests.faults.edits import Fault, alembic_env, ddl, migrate

UPGRADE = 'command.upgrade(config, "head")'
MESSAGES_OWNER = "{SESSION_ID},\n            role"
INDEX = "messages_in_order ON session_messages (session_id, created_at, position)"
NO_MIGRATION_LOCK = alembic_env("connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))", "")

FAULTS = [
    Fault("SCHEMA-1", "relies on an extension that it does not create", ddl("gen_random_uuid", "uuid_generate_v4")),
    Fault("SCHEMA-2", "drops and recreates", migrate(UPGRADE, f'command.downgrade(config, "base"); {UPGRADE}')),
    Fault("SCHEMA-2", "keeps no record of what ran", migrate(UPGRADE, f'{UPGRADE}; command.stamp(config, "base")')),
    Fault(
        "SCHEMA-2",
        "adds an unnamed index on every run",
        alembic_env(
            "True)\n        context.run_migrations()",
            'True); context.run_migrations(); context.execute("CREATE INDEX ON sessions (title)")',
        ),
    ),
    Fault("SCHEMA-3", "timestamps without a zone", ddl("created_at timestamptz", "created_at timestamp")),
    Fault("SCHEMA-3", "a nullable token count", ddl("token_count integer NOT NULL", "token_count integer")),
    Fault("SCHEMA-3", "no default token count", ddl("integer NOT NULL DEFAULT 0", "integer NOT NULL")),
    Fault(
        "SCHEMA-3",
        "no primary key",
        ddl("uuid PRIMARY KEY", "uuid NOT NULL UNIQUE"),
        ddl("users ON DELETE", "users (id) ON DELETE"),
        ddl("sessions ON DELETE", "sessions (id) ON DELETE"),
    ),
    Fault("SCHEMA-3", "DEFAULT 'now', fixed at migration", ddl('NOT NULL DEFAULT now()"', "NOT NULL DEFAULT 'now'\"")),
    Fault("SCHEMA-4", "the role `system` is allowed", ddl("'assistant')", "'assistant', 'system')")),
    Fault("SCHEMA-4", "no foreign key", ddl(MESSAGES_OWNER, "session_id uuid NOT NULL, role")),
    Fault("SCHEMA-5", "no cascade", ddl(MESSAGES_OWNER, "session_id uuid NOT NULL REFERENCES sessions, role")),
    Fault("SCHEMA-6", "an index on the session alone", ddl(INDEX, "by_session ON session_messages (session_id)")),
    Fault(
        "SCHEMA-6", "the index's columns swapped", ddl(INDEX, "by_time ON session_messages (created_at, session_id)")
    ),
    Fault("SCHEMA-7", "no lock around migrations", NO_MIGRATION_LOCK, by_chance=True),
    Fault(
        "SCHEMA-2",
        "empties the derived tables",
        alembic_env(
            "True)\n        context.run_migrations()",
            'True); context.run_migrations(); context.execute("TRUNCATE fact_sheets")',
        ),
    ),
]
