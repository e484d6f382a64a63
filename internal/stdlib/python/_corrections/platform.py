"""The platform module takes any Python that it does not know for CPython."""

import sys


def correct(namespace: dict) -> None:
    parse = namespace["_sys_version"]

    def _sys_version(sys_version: str | None = None) -> tuple[str, ...]:
        name, *rest = parse(sys_version)
        if "[taipan " in (sys_version or sys.version):
            name = "taipan"
        return (name, *rest)

    namespace["_sys_version"] = _sys_version
