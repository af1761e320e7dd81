# SPGNet's Table 1. In `correct` and `fuse`, a list holds one value a scale.
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        depth_mean=[0.48],
        depth_std=[0.28],
        size=None,  # Training pads to the data set's crop_size.
    ),
    backbone=dict(
        type="ParallelEncoder",
        rgb=dict(type="TimmPyramid", name="pvt_v2_b2.in1k", pretrained=True),
        depth=dict(type="TimmPyramid", name="resnet34.a1_in1k", pretrained=True),
    ),
    neck=dict(
        type="FusionNeck",
        rgb_channels=[64, 128, 320, 512],
        depth_channels=[64, 128, 256, 512],
        correct=dict(type="CCM", num_heads=[1, 2, 4, 4], pool_ratio=[8, 4, 4, 2]),
        fuse=dict(type="DEF", num_heads=[1, 2, 4, 4], pool_ratio=[8, 4, 2, 1]),
    ),
    decode_head=dict(
        type="SPGNetHead",
        in_channels=[64, 128, 320, 512],
        channels=128,
        num_classes=40,
        loss_decode=dict(type="ValidPixelCrossEntropy"),
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)
