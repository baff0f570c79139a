"""Making Ctrl-C answer within a second, whatever a library is in the middle of."""

import os
import signal
import socket
import sys
import threading
import time

GRACE_SECONDS, INTERRUPTED = 0.8, 130
_SHOW_CURSOR = b"\x1b[?25h\n"


def bound_interruption() -> None:
    """A command gets a moment to unwind. An index survives being killed, so then it is."""
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        while signal.SIGINT not in (received := signals.recv(64)):
            if not received:
                return
        time.sleep(GRACE_SECONDS)
        if sys.stderr.isatty():
            os.write(sys.stderr.fileno(), _SHOW_CURSOR)
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
