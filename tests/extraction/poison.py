"""A Dask worker preload: photos with these names really crash, hang or exhaust the decoder."""

import ctypes
import os
import signal


def dask_setup(worker):
    import numpy as np

    from forensics.extraction import extract

    decode = extract.decode

    def poisoned(data, name):
        if name.endswith("crash.png"):
            os.kill(os.getpid(), signal.SIGSEGV)
        if name.endswith("hang.png"):
            ctypes.PyDLL(None).sleep(600)  # Holds the GIL, as a stuck decoder may.
        hoard = []
        while name.endswith("hoard.png") and len(hoard) < 200:
            hoard.append(np.ones(2**21))
            ctypes.CDLL(None).usleep(10_000)
        return decode(data, name)

    extract.decode = poisoned
