"""Install the copy of pip that taipan holds, without using the network."""

import os
import subprocess
import sys
import tempfile
import zipfile

import _ensurepip

__all__ = ["bootstrap", "version"]

# An installer adds these, so they have no place in a wheel.
_INSTALLER_FILES = (".dist-info/INSTALLER", ".dist-info/REQUESTED", ".dist-info/RECORD")


def version() -> str:
    """Return the version of pip that bootstrap() installs."""
    metadata = next(n for n in _ensurepip.names() if n.endswith(".dist-info/METADATA"))
    return metadata.removeprefix("pip-").removesuffix(".dist-info/METADATA")


def _write_wheel(directory: str) -> str:
    """Pack pip's files, which are held as they were installed, into a wheel again."""
    release = f"pip-{version()}"
    path = os.path.join(directory, f"{release}-py3-none-any.whl")
    record = f"{release}.dist-info/RECORD"
    names = {n for n in _ensurepip.names() if not n.endswith(_INSTALLER_FILES)}
    rows = _ensurepip.read(record).decode().splitlines()
    rows = [row for row in rows if row.partition(",")[0] in names]
    with zipfile.ZipFile(path, "w") as wheel:
        for name in sorted(names):
            wheel.writestr(zipfile.ZipInfo(name), _ensurepip.read(name))
        wheel.writestr(zipfile.ZipInfo(record), "\n".join([*rows, f"{record},,\n"]))
    return path


def _run_pip(arguments: list[str], wheel: str, scripts: str) -> None:
    """Run pip in a process of its own, out of reach of the user's settings for it."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PIP_")}
    environment["PIP_CONFIG_FILE"] = os.devnull
    environment.pop("ENSUREPIP_OPTIONS", None)
    if scripts:
        environment["ENSUREPIP_OPTIONS"] = scripts
    program = f"import runpy, sys; sys.path.insert(0, {wheel!a}); runpy.run_module('pip', run_name='__main__', alter_sys=True)"
    isolation = "-I" if sys.flags.isolated else "-P"
    command = [sys.executable, isolation, "-W", "ignore::DeprecationWarning", "-c", program]
    subprocess.run([*command, *arguments], env=environment, check=True)


def bootstrap(
    *,
    root: str | None = None,
    upgrade: bool = False,
    user: bool = False,
    altinstall: bool = False,
    default_pip: bool = False,
    verbosity: int = 0,
) -> None:
    """Install pip in this environment, or under root.

    The scripts are pip3.14 and pip3. altinstall leaves out pip3, and default_pip adds pip.
    """
    if altinstall and default_pip:
        raise ValueError("Cannot use altinstall and default_pip together")
    sys.audit("ensurepip.bootstrap", root)
    scripts = "altinstall" if altinstall else "" if default_pip else "install"
    with tempfile.TemporaryDirectory() as directory:
        arguments = ["install", "--no-cache-dir", "--no-index", "--find-links", directory]
        if root:
            arguments += ["--root", root]
        if upgrade:
            arguments.append("--upgrade")
        if user:
            arguments.append("--user")
        arguments += ["-v"] * verbosity
        _run_pip([*arguments, "pip"], _write_wheel(directory), scripts)


def _main(argv: list[str] | None = None) -> int:
    import argparse

    parser = argparse.ArgumentParser(prog="python -m ensurepip", description=__doc__)
    add = parser.add_argument
    add("--version", action="version", version=f"pip {version()}")
    add("-v", "--verbose", action="count", default=0, dest="verbosity", help="say more")
    add("-U", "--upgrade", action="store_true", help="replace an older pip")
    add("--user", action="store_true", help="install in the user's site-packages")
    add("--root", help="install under this directory instead of /")
    add("--altinstall", action="store_true", help="leave out the script pip3")
    add("--default-pip", action="store_true", help="add the script pip")
    options = parser.parse_args(argv)
    try:
        bootstrap(**vars(options))
    except ValueError as error:
        parser.error(str(error))
    except subprocess.CalledProcessError as error:
        return error.returncode  # pip has said why
    return 0
