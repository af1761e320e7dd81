_base_ = "./ddnet_nyu_scratch.py"
model = dict(backbone=dict(fuse=dict(rgb_weight=0.1)))
