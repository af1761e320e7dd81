# DFormerv2-L.
_base_ = "./dformerv2_b.py"
model = dict(
    backbone=dict(
        channels=[112, 224, 448, 640],
        num_heads=[7, 7, 14, 20],
        decay_ranges=[6, 6, 6, 6],
        drop_path_rate=0.3,
        pretrained="pretrained/DFormerv2_Large_pretrained.pth",
    ),
    decode_head=dict(in_channels=[224, 448, 640], channels=1024),
)
