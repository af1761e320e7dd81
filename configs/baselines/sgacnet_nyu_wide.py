# SGACNet with the decoder that its authors' training command gives.
_base_ = "./sgacnet_nyu.py"
model = dict(decode_head=dict(widths=[128, 256, 512], blocks=3))
