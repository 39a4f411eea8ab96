"""`python -m reference_app.migrate` brings the database up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy.exc import OperationalError

if __name__ == "__main__":
    package = Path(__file__).parent
    # Inside the package in a wheel, beside it in a checkout.
    folder = next(path for path in (package / "migrations", package.parent / "migrations") if path.is_dir())
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except OperationalError as error:
        raise SystemExit(f"The database failed: {error.orig}") from None
