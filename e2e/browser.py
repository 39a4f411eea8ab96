"""`python -m e2e.browser` makes sure that there is a Chromium to test with."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

PLAYWRIGHT = [sys.executable, "-m", "playwright"]
APT_INSTALL = "apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium"


def chromium_path(playwrights_own: str) -> str | None:
    """Playwright's own build if it has been downloaded, else the one on PATH."""
    if Path(playwrights_own).exists():
        return playwrights_own
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def _launches() -> bool:
    with sync_playwright() as playwright:
        try:
            playwright.chromium.launch(executable_path=chromium_path(playwright.chromium.executable_path)).close()
        except Error:
            return False
    return True


def main() -> str | None:
    if _launches():
        return None
    downloaded = subprocess.run([*PLAYWRIGHT, "install", "--no-shell", "chromium"], check=False).returncode == 0
    if downloaded and _launches():
        return None
    needs_root = f"{' '.join(PLAYWRIGHT)} install-deps chromium" if downloaded else APT_INSTALL
    if os.geteuid() == 0:
        subprocess.run(needs_root, shell=True, check=False, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
    return None if _launches() else f"The browser tests need Chromium. Run this once:\n  sudo sh -c '{needs_root}'"


if __name__ == "__main__":
    sys.exit(main())
