# DFormerv2-S (Yin et al., CVPR 2025). It reads MinMaxDepth.
_base_ = "./adamw.py"
importer = "dformerv2"
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(type="RGBDDataPreProcessor", size=None),
    backbone=dict(
        type="DFormerv2",
        channels=[64, 128, 256, 512],
        depths=[3, 4, 18, 4],
        num_heads=[4, 4, 8, 16],
        decay_ranges=[4, 4, 6, 6],
        drop_path_rate=0.25,
        pretrained="pretrained/DFormerv2_Small_pretrained.pth",
    ),
    decode_head=dict(
        type="HamburgerHead",
        in_channels=[128, 256, 512],
        in_index=[1, 2, 3],
        channels=512,
        norm_cfg=dict(type="BN", eps=1e-3),
        num_classes=40,
    ),
    test_cfg=dict(mode="whole"),
)
