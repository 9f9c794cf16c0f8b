"""Makes .venv and installs the studio into it, on any platform. With "dev", also what the tests need."""

import os
import platform
import subprocess
import sys
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
_STATUS_WIDTH = 78


def step(title: str, command: list[str]) -> None:
    """Run a command behind one line that shows the time and its latest output. A failure shows all of it."""
    process = subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    lines = [""]
    reader = threading.Thread(target=lambda: lines.extend(process.stdout or ()), daemon=True)
    reader.start()
    started, terminal = time.monotonic(), sys.stderr.isatty()
    while reader.is_alive():
        status = f"{title} ({time.monotonic() - started:.0f} s) {lines[-1].strip()}"[:_STATUS_WIDTH]
        print(status.ljust(_STATUS_WIDTH), end="\r" if terminal else "\n", file=sys.stderr, flush=True)
        reader.join(0.25 if terminal else 5)
    if process.wait():
        sys.exit("".join(["\n", *lines, f"{title} failed."]))
    print(f"{title}: done in {time.monotonic() - started:.0f} s".ljust(_STATUS_WIDTH), file=sys.stderr)


def check_platform() -> None:
    """Without a wheel, pip would try to build a library, and fail with a page of compiler errors."""
    mac, (libc, libc_version) = platform.mac_ver()[0], platform.libc_ver()
    if sys.maxsize < 2**32:
        sys.exit("mogstudio needs a 64-bit system and a 64-bit Python.")
    if mac and _numbers(mac) < (14,):
        sys.exit(f"mogstudio needs macOS 14 or later for its video libraries. This is {mac}.")
    if mac and platform.machine() == "x86_64" and sys.version_info >= (3, 14):
        sys.exit("On an Intel Mac, mogstudio needs Python 3.11 to 3.13. Set PYTHON to one of them.")
    if libc == "glibc" and _numbers(libc_version) < (2, 28):
        sys.exit(f"mogstudio needs glibc 2.28 or later, as in Debian 10 or RHEL 8. This is {libc_version}.")


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".")[:2])


def install(extra: str) -> None:
    check_platform()
    if not any(PROGRAMS.glob("pip*")):
        step("Making .venv", [sys.executable, "-m", "venv", str(VENV)])
    # A copy of pyproject.toml records what was last installed.
    wanted, record = (ROOT / "pyproject.toml").read_bytes(), VENV / f"installed-{extra}.toml"
    if record.exists() and record.read_bytes() == wanted:
        return
    pip = [PYTHON, "-u", "-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary"]
    step("Installing Python packages", [*pip, "--editable", f".[{extra}]" if extra else "."])
    if not extra:
        step("Compiling the methods", [PYTHON, "-m", "mogstudio.precompile"])
    for each in {record, VENV / "installed-.toml"}:
        each.write_bytes(wanted)


if __name__ == "__main__":
    install("".join(sys.argv[1:]))
