"""A signal's handler ends any wait of the main thread."""
import queue
import signal
import threading
import time


class Alarm(Exception):
    pass


def ring(number, frame):
    raise Alarm


signal.signal(signal.SIGALRM, ring)
held, release = threading.Lock(), threading.Event()
held.acquire()
other = threading.Thread(target=release.wait)
other.start()
for name, wait in [("lock", held.acquire), ("join", other.join), ("queue", queue.SimpleQueue().get), ("sleep", lambda: time.sleep(60))]:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        wait()
    except Alarm:
        print(name, "was interrupted")
release.set()
other.join()
