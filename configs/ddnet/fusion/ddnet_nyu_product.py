# Section 3.3: multiplication in place of the sum.
_base_ = "../../ddnet_nyu.py"
model = dict(backbone=dict(fuse=dict(_delete_=True, type="ProductFusion")))
