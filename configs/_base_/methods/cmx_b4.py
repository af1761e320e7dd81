# CMX with MiT-B4.
_base_ = "./cmx_b2.py"
weights = "https://download.openmmlab.com/mmsegmentation/v0.5/pretrain/segformer/"
mit = dict(size="b4", pretrained=weights + "mit_b4_20220624-d588d980.pth")
model = dict(backbone=dict(rgb=dict(mit), depth=dict(mit)))
del weights, mit
