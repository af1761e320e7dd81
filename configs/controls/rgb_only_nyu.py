# SPGNet's colour backbone, decoder and protocol, without depth.
_base_ = "../spgnet_nyu.py"
model = dict(
    backbone=dict(
        _delete_=True, type="SingleEncoder", reads="rgb", backbone=_base_.model.backbone.rgb
    ),
    neck=None,
)
