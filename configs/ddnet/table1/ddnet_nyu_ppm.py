# The whole of section 3.2, which has no published score.
_base_ = "../../ddnet_nyu.py"
model = dict(decode_head=dict(pool_scales=[1, 2, 3, 6]))
