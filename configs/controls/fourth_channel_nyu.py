# The same model, with depth as a fourth channel.
_base_ = "./rgb_only_nyu.py"
model = dict(backbone=dict(reads="both", backbone=dict(in_chans=4)))
