# mmseg's FCN on VGG-16, from colour alone.
_base_ = "../../ddnet_nyu.py"
model = dict(
    backbone=dict(
        _delete_=True,
        type="SingleEncoder",
        reads="rgb",
        backbone=dict(type="TimmPyramid", name="vgg16.tv_in1k", pretrained=True, out_indices=[4]),
    ),
    decode_head=dict(
        _delete_=True,
        type="FCNHead",
        in_channels=512,
        channels=512,
        dilation=6,
        concat_input=False,
        num_classes=40,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="ValidPixelCrossEntropy"),
    ),
)
