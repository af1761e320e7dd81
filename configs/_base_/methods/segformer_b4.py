# PrimKD's teacher: CMX-B4's colour branch and head alone.
_base_ = "./cmx_b4.py"
importer = "segformer"
model = dict(
    data_preprocessor=dict(depth_mean=[0.48], depth_std=[0.28]),
    backbone=dict(
        _delete_=True, type="SingleEncoder", reads="rgb", backbone=_base_.model.backbone.rgb
    ),
)
