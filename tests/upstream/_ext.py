"""Stands in for `mmcv._ext` beside mmcv-lite: upstream mmseg imports ops that we never call."""


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return None
