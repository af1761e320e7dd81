# DFormerv2-B.
_base_ = "./dformerv2_s.py"
model = dict(
    backbone=dict(
        channels=[80, 160, 320, 512],
        depths=[4, 8, 25, 8],
        num_heads=[5, 5, 10, 16],
        decay_ranges=[5, 5, 6, 6],
        layer_scale=True,
        drop_path_rate=0.2,
        pretrained="pretrained/DFormerv2_Base_pretrained.pth",
    ),
    decode_head=dict(in_channels=[160, 320, 512]),
)
