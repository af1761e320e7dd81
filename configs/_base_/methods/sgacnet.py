# SGACNet-R34-NBt1D (Zhang et al., IEEE Sensors Journal 2023), at the size in SPGNet's Table 6.
_base_ = "./esanet.py"
model = dict(
    backbone=dict(fuse=dict(type="PyramidExcitedSum")),
    decode_head=dict(light=True, widths=[128, 128, 128], blocks=1),
)
