"""Threads that share a queue and a lock, and hand the interpreter to each other on a timer."""

import queue
import threading

jobs, results, lock = queue.Queue(), [], threading.Lock()


def work():
    while (size := jobs.get()) is not None:
        total = sum(i * i % 7 for i in range(size))
        with lock:
            results.append(total)


threads = [threading.Thread(target=work) for _ in range(3)]
for thread in threads:
    thread.start()
for job in [*range(20000, 20009), None, None, None]:
    jobs.put(job)
for thread in threads:
    thread.join()
print(sorted(results))
