# With the pyramid pooling module.
_base_ = "./ddnet_nyu_vgg_vgg.py"
model = dict(decode_head=dict(pool_scales=[1, 2, 3, 6]))
