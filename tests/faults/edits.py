"""What the catalogues are written with. An edit is (file, old, new), applied to a copy of the reference app."""

from functools import partial


class Fault:
    def __init__(self, catcher, name, *edits, by_chance=False):
        self.catcher, self.name, self.edits, self.by_chance = catcher, name, edits, by_chance


class Liberty:
    """`forgoes` names the SHOULDs that object. A `rival` excludes another liberty, so it is not taken with all."""

    def __init__(self, name, *edits, forgoes=(), rival=False):
        self.name, self.edits, self.forgoes, self.rival = name, edits, set(forgoes), rival


def edit(file, old, new):
    return file, old, new


def top(place, code):
    """Code for the start of a file, such as an import."""
    return place("", code + "\n")


access = partial(edit, "access.py")
api = partial(edit, "api.py")
blocks = partial(edit, "blocks.py")
budget = partial(edit, "history.py")
chat = partial(edit, "chat.py")
errors = partial(edit, "errors.py")
extraction = partial(edit, "facts.py")
inputs = partial(edit, "inputs.py")
migrate = partial(edit, "migrate.py")
model = partial(edit, "model.py")
prompt = partial(edit, "prompt.py")
settings = partial(edit, "settings.py")
gunicorn = partial(edit, "gunicorn_conf.py")

accounts = partial(edit, "queries/accounts.py")
context = partial(edit, "queries/context.py")
messages = partial(edit, "queries/messages.py")
recent = partial(edit, "queries/recent.py")
sheets = partial(edit, "queries/sheets.py")

alembic_env = partial(edit, "../migrations/env.py")
ddl = partial(edit, "../migrations/versions/0001_contract_tables.py")
