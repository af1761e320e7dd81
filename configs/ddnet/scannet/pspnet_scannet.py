# Table 4: mmseg's PSPNet on a dilated ResNet-50, from colour alone.
_base_ = "../../ddnet_scannet.py"
model = dict(
    backbone=dict(
        _delete_=True,
        type="SingleEncoder",
        reads="rgb",
        backbone=dict(
            type="TimmPyramid",
            name="resnet50.a1_in1k",
            pretrained=True,
            out_indices=[4],
            output_stride=8,
        ),
    ),
    decode_head=dict(
        _delete_=True,
        type="PSPHead",
        in_channels=2048,
        channels=512,
        num_classes=20,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="ValidPixelCrossEntropy"),
    ),
)
