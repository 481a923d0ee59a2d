"""Sends the frames given in hex to the tare that started it, and waits for a reply to each.

An argument that starts with { is left as a result file instead.
"""

import os
import sys
from pathlib import Path

folder = Path(os.environ["CODSPEED_PROFILE_FOLDER"]) / "results"
requests = os.open("/tmp/runner.ctl.fifo", os.O_RDWR)
replies = os.open("/tmp/runner.ack.fifo", os.O_RDWR)
for word in sys.argv[1:]:
    if word.startswith("{"):
        folder.mkdir(exist_ok=True)
        (folder / f"{os.getpid()}.json").write_text(word)
    else:
        os.write(requests, bytes.fromhex(word))
        os.read(replies, 64)
