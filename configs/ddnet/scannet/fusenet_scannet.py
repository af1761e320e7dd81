# Figure 5 and Table 4: FuseNet.
_base_ = "./ddnet_scannet_unweighted.py"
model = dict(backbone=dict(main="rgb"))
