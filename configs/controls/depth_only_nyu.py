# The same model, from depth alone.
_base_ = "./rgb_only_nyu.py"
model = dict(backbone=dict(reads="depth"))
