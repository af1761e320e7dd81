# FuseNet: the sum goes on in the colour branch.
_base_ = "./ddnet_nyu_unweighted.py"
model = dict(backbone=dict(main="rgb"))
