# Figure 5: DDN with weights, without the pyramid pooling module.
_base_ = "../../ddnet_scannet.py"
model = dict(decode_head=dict(pool_scales=None))
