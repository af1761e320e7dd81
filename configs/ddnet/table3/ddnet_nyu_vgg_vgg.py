# From scratch, with both weights 1. Names give the depth backbone, then the colour one.
_base_ = "../table1/ddnet_nyu_unweighted.py"
model = dict(backbone=dict(rgb=dict(pretrained=False), depth=dict(pretrained=False)))
