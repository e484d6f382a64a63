import os
import signal
import subprocess
import sys


class Alarm(Exception):
    pass


def ring(number, frame):
    raise Alarm


signal.signal(signal.SIGALRM, ring)
reader, writer = os.pipe()
child = subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=reader)
os.mkfifo("fifo")
for name, wait in [
    ("read", lambda: os.read(os.pipe()[0], 1)),
    ("open", lambda: open("fifo")),
    ("waitpid", lambda: os.waitpid(child.pid, 0)),
]:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        wait()
    except Alarm:
        print(name, "was interrupted")
os.close(writer)
print(child.wait())

signal.signal(signal.SIGUSR1, lambda number, frame: print("handled"))
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
signal.raise_signal(signal.SIGUSR1)
print(signal.sigpending())
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1])
print("unblocked")
