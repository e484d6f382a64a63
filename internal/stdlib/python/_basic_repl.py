"""The interactive prompt, for when the terminal cannot do line editing."""

import code
import linecache
import os
import sys


class Console(code.InteractiveConsole):
    """A console that prompts on standard error, and keeps its input for tracebacks."""

    def __init__(self) -> None:
        super().__init__(vars(sys.modules["__main__"]), filename="<stdin>")
        self.count = 0

    def runsource(self, source: str, filename: str = "<stdin>", symbol: str = "single") -> bool:
        name = f"<stdin-{self.count}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        incomplete = super().runsource(source, name, symbol)
        self.count += not incomplete
        return incomplete

    def raw_input(self, prompt: object = "") -> str:
        sys.stdout.flush()
        self.write(str(prompt))
        sys.stderr.flush()
        line = sys.stdin.readline()
        if not line:
            if self.buffer and self.buffer[-1]:
                return ""  # the end of input also ends a block
            raise EOFError
        return line.removesuffix("\n")


def interact() -> None:
    """Read and run statements until the input ends."""
    Console().interact(banner="", exitmsg="")


def start(startup: str, basic: bool) -> None:
    """Run the user's start-up file and hook, and then the best prompt that the terminal allows."""
    console = Console()
    try:
        if startup:
            with open(startup, "rb") as file:
                console.runcode(compile(file.read(), startup, "exec"))
        if hook := getattr(sys, "__interactivehook__", None):
            hook()
    except Exception:
        console.showtraceback()
    if basic or not os.isatty(0):
        interact()
    else:
        from _pyrepl.main import interactive_console

        interactive_console(mainmodule=sys.modules["__main__"])
