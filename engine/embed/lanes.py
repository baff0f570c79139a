"""Running a model on the CPU as independent single-threaded lanes.

torch splits each operation between cores and waits for the slowest, hundreds of times a batch.
That stalls whenever another thread, such as an image decoder, takes a core. Lanes never wait for
each other.
"""

import threading
from concurrent.futures import ThreadPoolExecutor

import torch


def start_lanes(count: int) -> ThreadPoolExecutor:
    """A pool of `count` threads, in each of which torch uses one core."""
    usual_threads = torch.get_num_threads()
    everyone = threading.Barrier(count)

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # A thread's first use of torch would undo the setting.
        torch.set_num_threads(1)
        everyone.wait()

    lanes = ThreadPoolExecutor(count, thread_name_prefix="embed")
    try:
        list(lanes.map(use_one_core, range(count)))
    finally:
        everyone.abort()
        # The setting is per thread, but also becomes the default for threads started later.
        torch.set_num_threads(usual_threads)
    return lanes
