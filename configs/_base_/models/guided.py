# A frozen DINOv2-S, guided by geometry.
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(type="RGBDDataPreProcessor"),
    backbone=dict(
        type="GuidedEncoder",
        rgb=dict(
            type="PlainViT",
            name="vit_small_patch14_dinov2.lvd142m",
            pretrained=True,
            blocks=[6, 9, 12],
        ),
        depth_in_channels=6,
        channels=256,
        guide_channels=24,
        masking=0.3,
        fuse=dict(type="WeightedSum", rgb_weight=1.0, depth_weight=1.0),
    ),
    decode_head=dict(
        type="GuidedHead",
        in_channels=[24, 256, 9],
        num_classes=40,
        num_heads=4,
        # x and y; red, green and blue; and of GeometryDepth, log distance and the two angles.
        voting=dict(scales=[1.6, 1.6, 3.3, 3.3, 3.3, 0, 10, 0, 2.8, 2.8, 0], weight=4),
        loss_decode=[
            dict(type="ValidPixelCrossEntropy"),
            dict(type="PresentClassDice", loss_weight=1.5),
        ],
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)
