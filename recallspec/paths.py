"""Where the files that ship with the harness are."""

from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).parent


def bundled(folder: str) -> Path:
    """A folder that lies inside the package in a wheel, and beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


def reference_folder() -> Path:
    spec = find_spec("reference_app")
    assert spec, "the reference app is installed with the harness"
    return Path(str(spec.origin)).parent
